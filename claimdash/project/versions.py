"""The versions of the software that decides results."""

from importlib.metadata import version

# Stated here, because a checkout that is run with `streamlit run` has no installed version to ask.
VERSION = "0.1.0"
LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "pyarrow")


def versions() -> dict[str, str]:
    return {"claimdash": VERSION} | {name: version(name) for name in LIBRARIES}
