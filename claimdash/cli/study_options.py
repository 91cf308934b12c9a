"""The options that describe a study. `Study.command_words` writes them."""

import argparse
import ast
import contextlib
import datetime
from typing import Any

from claimdash.errors import ClaimdashError

AS_GIVEN = (
    "target", "task", "folds", "seed", "drop", "keep", "holdout", "time", "fold_column", "estimate",
    "missing_cutoff", "moment", "top_inputs", "trials", "published",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the study").add_argument
    add("--target", metavar="COL", help="the column to predict")
    add(
        "--models",
        metavar="ID,ID",
        help="forest, svm, boosting, linear, tree, neighbours, bayes, neural, two_stages, ensemble",
    )
    add("--drop", metavar="COL", action="append", help="leave a column out")
    add("--keep", metavar="COL", action="append", help="bring back a column that was left out")
    add("--seed", type=int, metavar="N")
    add = parser.add_argument_group("validation").add_argument
    add(
        "--folds", type=int, metavar="K", help="2 to 20, by default 10; with --time, how many periods to test"
    )
    add("--holdout", type=float, metavar="SHARE", help="test on this share of the rows, such as 0.2")
    add("--time", metavar="COL", help="train on earlier periods of this date or year, and test on later ones")
    add("--fold-column", metavar="COL", help="take the folds from the file; a blank means training only")
    add("--group", metavar="COL", help="keep rows that share this in one fold; empty for none")
    add = parser.add_argument_group("amounts").add_argument
    add("--exposure", metavar="COL", help="the time at risk; empty for none")
    add("--estimate", metavar="COL", help="your own estimate, to stand on the leaderboard")
    add("--cap", type=float, metavar="QUANTILE", help="cap losses in training, such as 0.99; 1 for no cap")
    add("--bands", metavar="A,B", help="turn the amount into classes at these limits, or at thirds")
    add = parser.add_argument_group("expert").add_argument
    add("--task", choices=["classification", "regression"], help="treat a number as classes or as an amount")
    add(
        "--moment", choices=["review", "arrival"], help="arrival leaves out figures that are known only later"
    )
    add("--later", metavar="COL", action="append", help="a column that is not known on arrival")
    add("--before", metavar="COL=DATE", help="leave out immature periods, from this date on")
    add("--missing-cutoff", type=float, metavar="SHARE", help="leave out columns emptier than this")
    add("--top-inputs", type=int, metavar="N", help="keep the inputs with most information gain")
    add("--set", metavar="ID.NAME=VALUE", action="append", help="a model's setting, such as svm.C=3")
    add("--trials", type=int, metavar="N", help="try this many settings a model, inside each fold")
    add("--published", action="store_true", default=None, help="the status study's recipe")


def choices(options: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `plan_study` that were given."""
    given = {name: value for name, value in vars(options).items() if value is not None}
    if sum(name in given for name in ("holdout", "time", "fold_column")) > 1:
        raise ClaimdashError("Give only one of --holdout, --time and --fold-column.")
    found = {name: given[name] for name in AS_GIVEN if name in given}
    found |= {name: given[name] or None for name in ("group", "exposure") if name in given}
    parsers = {
        "models": lambda text: [model.strip() for model in text.split(",") if model.strip()],
        "later": lambda names: tuple(filter(None, names)),
        "cap": lambda cap: None if cap == 1 else cap,
        "bands": lambda text: text if text == "thirds" else tuple(map(float, text.split(","))),
        "before": _before,
        "set": _settings,
    }
    for name, parse in parsers.items():
        if name in given:
            try:
                found["settings" if name == "set" else name] = parse(given[name])
            except ValueError:
                raise ClaimdashError(f"--{name} was not understood. See claimdash compare --help.") from None
    return found


def _before(text: str) -> tuple[str, str]:
    name, date = text.rsplit("=", 1)
    return name, datetime.date.fromisoformat(date).isoformat()


def _settings(texts: list[str]) -> dict[str, dict[str, Any]]:
    settings: dict[str, dict[str, Any]] = {}
    for text in texts:
        setting, value = text.split("=")
        model, name = setting.split(".")
        with contextlib.suppress(ValueError, SyntaxError):
            value = ast.literal_eval(value)
        settings.setdefault(model, {})[name] = value
    return settings
