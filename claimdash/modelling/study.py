"""What the user asked for. Each field is also a keyword of `plan_study`, a flag and a key of a project."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from claimdash.errors import ClaimdashError

Task = Literal["classification", "regression"]
Moment = Literal["arrival", "review"]
Validation = Literal["folds", "holdout", "time", "column", "dates"]
Question = Literal["outcome", "new_cost", "open_cost", "closing"]
Settings = Mapping[str, Any]
Share = Annotated[float, Meta(gt=0, lt=1)]
Limit = Annotated[float, Meta(gt=-1e300, lt=1e300)]

MOST_FOLDS = 20
# Each of these takes the place of random folds, and of the others.
VALIDATIONS: dict[str, Validation] = {"holdout": "holdout", "time": "time", "fold_column": "column"}


def _option(form: str, help: str, default: Any = None) -> Any:
    return field(default_factory=lambda: default, metadata={"form": form, "help": help})


@dataclass(frozen=True)
class Study:
    """What is not given is chosen from the claims. Where the default is UNSET, None goes without."""

    target: str | None = _option("COL", "the column to predict")
    _: KW_ONLY
    question: Question | None = _option(
        "WHICH", "outcome, new_cost, open_cost or closing; or none, for any column"
    )
    outcome: Sequence[str] = _option(
        "VALUE", "for the question of the outcome, what to set against the rest", ()
    )
    task: Task | None = _option("TASK", "classification or regression, for a column of numbers")
    models: Sequence[str] | None = _option(
        "ID,ID",
        "any of forest, svm, boosting, linear, tree, neighbours, bayes, neural, two_stages and ensemble",
    )

    drop: Sequence[str] = _option("COL", "columns to leave out", ())
    keep: Sequence[str] = _option("COL", "columns to bring back, that would be left out", ())
    moment: Moment | None = _option("WHEN", "arrival, or review to use paid, reserves and later dates too")
    later: Sequence[str] | None = _option("COL", "more columns that are not known on arrival")
    missing_cutoff: Annotated[float, Meta(ge=0, le=1)] | None = _option(
        "SHARE", "from 0 to 1: columns emptier than this are left out"
    )
    before: tuple[str, str] | None = _option("COL=DATE", "a date column, and the first day to leave out")
    mature: bool = _option("", "leave out the periods that are too recent to be decided", False)

    folds: Annotated[int, Meta(ge=1, le=MOST_FOLDS)] | None = _option(
        "K", f"2 to {MOST_FOLDS}, by default 10; or how many later periods or past dates to test"
    )
    holdout: Share | None = _option("SHARE", "the share of the rows to test on, between 0 and 1")
    time: str | None = _option("COL", "a date or year: train on its earlier periods, and test on later ones")
    fold_column: str | None = _option("COL", "the file's own folds; a blank means training only")
    group: str | UnsetType | None = _option(
        "COL", "rows that share it stay in one fold; empty for none", UNSET
    )

    exposure: str | UnsetType | None = _option("COL", "the time at risk; empty for none", UNSET)
    estimate: str | None = _option("COL", "your own estimate, to stand on the leaderboard")
    cap: Share | UnsetType | None = _option("QUANTILE", "between 0 and 1: caps losses in training", UNSET)
    bands: Sequence[Limit] | Literal["thirds"] = _option("A,B", "limits that make classes, or thirds", ())

    published: bool = _option("", "the status study's recipe and inputs", False)
    top_inputs: Annotated[int, Meta(ge=1)] | None = _option(
        "N", "how many inputs to keep, by information gain"
    )
    settings: Mapping[str, Settings] = _option("ID.NAME=VALUE", "a model's setting, such as svm.C=3", {})
    trials: Annotated[int, Meta(ge=0)] = _option("N", "how many settings to try for a model, in each fold", 0)
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = _option(
        "N", "a whole number from 0 to two thousand million", 0
    )

    def __post_init__(self) -> None:
        for each in fields(self):
            if (value := getattr(self, each.name)) is not UNSET:
                try:
                    typed = msgspec.convert(msgspec.to_builtins(value, enc_hook=_plain), each.type)
                    if each.name == "before" and typed:
                        typed = typed[0], datetime.date.fromisoformat(typed[1]).isoformat()
                except (TypeError, ValueError, msgspec.ValidationError):
                    what = each.name.replace("_", " ").capitalize()
                    raise ClaimdashError(
                        f"{what} cannot be {value!r}. Give {each.metadata['help']}."
                    ) from None
                object.__setattr__(self, each.name, tuple(typed) if isinstance(typed, list) else typed)
        if sum(getattr(self, name) is not None for name in VALIDATIONS) > 1:
            raise ClaimdashError("Test in only one way: on a hold-out, on later periods or by a fold column.")

    def __hash__(self) -> int:
        return hash(self.to_json())

    @property
    def is_forecast(self) -> bool:
        """Whether its folds are past dates."""
        return self.validation == "dates"

    @property
    def validation(self) -> Validation:
        if self.question in ("open_cost", "closing"):
            return "dates"
        return next((kind for name, kind in VALIDATIONS.items() if getattr(self, name) is not None), "folds")

    def changed(self, **changes: Any) -> "Study":
        """Another way to test replaces this one, and columns are moved in or out, not listed afresh.

        What suited only the old target, or is no part of the published recipe, goes back to its default.
        """
        unsuited: tuple[str, ...] = ()
        if changes.get("target", self.target) != self.target or {"task", "bands"} & changes.keys():
            unsuited += ("outcome", "task", "bands", "exposure", "estimate", "cap", "settings")
        if changes.get("published"):
            unsuited += ("models", "moment", "top_inputs", "settings", "trials")
        changes = {name: getattr(Study(), name) for name in unsuited} | changes
        if VALIDATIONS.keys() & changes.keys():
            changes = dict.fromkeys([*VALIDATIONS, "folds"]) | changes
        elif "folds" in changes:
            changes = {"holdout": None, "fold_column": None} | changes
        moved = {*changes.get("drop", ()), *changes.get("keep", ())}
        for name in ("drop", "keep"):
            changes[name] = (
                *(each for each in getattr(self, name) if each not in moved),
                *changes.get(name, ()),
            )
        return replace(self, **changes)

    def given(self) -> dict[str, Any]:
        """The fields that are not at their defaults."""
        return {name: value for name, value in vars(self).items() if value != getattr(Study(), name)}

    def to_json(self) -> str:
        return msgspec.json.encode(self.given(), order="deterministic").decode()


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values."""
    if not hasattr(value, "tolist"):
        raise TypeError(value)
    return value.tolist()
