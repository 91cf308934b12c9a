"""What each part of the product draws. A new chart needs `draw` and `chart.Chart`."""

from claimdash.plotting import draw

__all__ = ["draw"]
