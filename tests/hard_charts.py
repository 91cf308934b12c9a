"""Charts at the edge of what must stay readable, and one of each ordinary kind."""

import numpy as np
import pandas as pd

from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart

LONG = "Third-party property damage, settled after a second review {:02}"
SCRIPTS = ["የመኪና አደጋ ካሳ ጥያቄ ተቀባይነት አግኝቷል", "理赔申请已批准并且全额支付给被保险人", "Closed"]
MODELS = {f"{name.capitalize()} model": theme.model_colour(name) for name in ("baseline", *theme.MODELS)}


def grid(**levels):
    frame = pd.MultiIndex.from_product(levels.values(), names=levels).to_frame(index=False)
    share = np.random.default_rng(0).uniform(0.5, 0.95, len(frame))
    return frame.assign(Share=share, Low=share - 0.05, High=share + 0.03, Claims=(share**9 * 30000).round())


def hard_charts():
    thirty = [LONG.format(number) for number in range(30)]
    few = ["Approve in Full", "Deny", "Settle"]
    cut = [draw.Reference(0.6, "Baseline")]
    folds = {"series": "Model", "format": "share", "colours": MODELS, "references": cut}
    matrix = ("Actual", "Predicted", "Claims")
    months = pd.date_range("2020-01-01", periods=40, freq="MS")
    recipes = {
        "two-folds": (grid(Fold=[1, 2], Model=list(MODELS)[:3]), draw.bars, ("Fold", "Share"), folds),
        "twenty-folds": (grid(Fold=range(1, 21), Model=MODELS), draw.bars, ("Fold", "Share"), folds),
        "thirty-bars": (grid(Status=thirty), draw.bars, ("Status", "Claims"), {"format": "money"}),
        "stacked": (
            grid(Status=SCRIPTS, Outcome=few),
            draw.bars,
            ("Status", "Claims"),
            {"series": "Outcome", "stacked": True, "horizontal": True},
        ),
        "thirty-series": (
            grid(Year=range(2010, 2020), Outcome=thirty),
            draw.bars,
            ("Year", "Claims"),
            {"series": "Outcome", "stacked": True},
        ),
        "line-over": (
            grid(Band=[f"{low},000 to {low + 1},000" for low in range(1, 31)]),
            draw.bars,
            ("Band", "Claims"),
            {"touching": True, "line": "Share", "line_format": "share"},
        ),
        "dots": (
            grid(Model=MODELS),
            draw.dots,
            ("Model", "Share"),
            {"interval": ("Low", "High"), "colours": MODELS, "format": "score", "references": cut},
        ),
        "band": (
            grid(Month=months),
            draw.lines,
            ("Month", "Share"),
            {
                "interval": ("Low", "High"),
                "format": "share",
                "references": [draw.Reference(months[30], "Immature from here", "x")],
            },
        ),
        "curves": (
            grid(Model=MODELS, Rate=[0.0, 0.5, 1.0]),
            draw.lines,
            ("Rate", "Claims"),
            {"series": "Model", "colours": MODELS},
        ),
        "matrices": (
            grid(Model=list(MODELS)[:2], Actual=few, Predicted=few),
            draw.heatmaps,
            matrix,
            {"panel": "Model"},
        ),
        "ten-matrices": (
            grid(Model=MODELS, Actual=SCRIPTS, Predicted=SCRIPTS),
            draw.heatmaps,
            matrix,
            {"panel": "Model"},
        ),
        "thirty-classes": (
            grid(Actual=thirty, Predicted=thirty).eval("Claims = Claims // 40"),
            draw.heatmaps,
            matrix,
            {},
        ),
    }
    title = "Gradient boosting is best: it gets 76.9% of claims right, against 74.3% for always guessing"
    charts = [
        Chart(key, title, "synthetic.csv, 44,262 rows; ten folds.", frame, build(frame, *columns, **options))
        for key, (frame, build, columns, options) in recipes.items()
    ]
    formats = {"Share": "share", "Claims": "money"}
    return [
        *charts,
        Chart("table", title, "synthetic.csv", grid(Status=SCRIPTS, Year=[2014, 2015]), None, formats),
    ]
