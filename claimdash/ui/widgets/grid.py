"""The size of Streamlit's data grid."""


def grid_height(rows: int, most: int) -> int:
    """In pixels, with no empty rows below."""
    return min(most, 35 * rows + 38)
