"""Where app.py, the pages and the samples lie: in a checkout, or inside the installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]

# An editable install holds a copy too, which goes stale, so the checkout comes first.
HOME = _PACKAGE.parent if (_PACKAGE.parent / "pages" / "train.py").exists() else _PACKAGE / "dashboard"
SAMPLES = HOME / "data"
