"""The recipe for one comparison."""

import dataclasses
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

Task = Literal["classification", "regression"]
Validation = Literal["folds", "holdout", "time", "column"]
Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Study:
    """Everything that decides the predictions, apart from the claims. `plan_study` fills in the defaults."""

    target: str
    task: Task
    inputs: tuple[str, ...]
    models: tuple[str, ...]
    # Columns with the reason why each is out, and those that the user brought back despite one.
    left_out: Mapping[str, str] = field(default_factory=dict)
    kept: Mapping[str, str] = field(default_factory=dict)
    # Dates that give only their month, weekday and gaps, and not how recent they are.
    undated: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    missing_cutoff: float | None = None
    moment: Literal["review", "arrival"] = "review"
    later: tuple[str, ...] | None = None
    # Rows are used only if this date column is before this ISO date: recent periods may be immature.
    before: tuple[str, str] | None = None

    folds: int = 10
    holdout: float | None = None
    time: str | None = None
    fold_column: str | None = None
    group: str | None = None

    exposure: str | None = None
    estimate: str | None = None
    bands: tuple[float, ...] = ()
    # Training amounts are capped at this quantile of those above zero.
    cap: float | None = None

    published: bool = False
    top_inputs: int | None = None
    settings: Mapping[str, Settings] = field(default_factory=dict)
    trials: int = 0
    seed: int = 0

    @property
    def validation(self) -> Validation:
        return (
            "column" if self.fold_column else "time" if self.time else "holdout" if self.holdout else "folds"
        )

    def predicts_alike(self, other: "Study", model: str) -> bool:
        """Whether this model is bound to give the same predictions under both studies."""
        mine, theirs = (
            dataclasses.replace(study, models=(), settings={model: study.settings.get(model, {})})
            for study in (self, other)
        )
        return mine == theirs

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), ensure_ascii=False)

    @classmethod
    def from_json(cls, text: str) -> "Study":
        return msgspec.json.decode(text, type=cls)

    def command_words(self) -> list[str]:
        """The options of `claimdash compare` that repeat this study."""
        options: list[tuple[str, Any]] = [
            ("target", self.target),
            ("task", self.task),
            ("models", ",".join(self.models)),
            ("folds", self.folds),
            ("seed", self.seed),
            *(("drop", name) for name in self.dropped),
            *(("keep", name) for name in self.kept),
            ("missing-cutoff", self.missing_cutoff),
            ("moment", self.moment if self.moment != "review" else None),
            *(("later", name) for name in ([""] if self.later == () else self.later or ())),
            ("before", self.before and "=".join(self.before)),
            ("holdout", self.holdout),
            ("time", self.time),
            ("fold-column", self.fold_column),
            ("group", self.group or ""),
            ("estimate", self.estimate),
            ("bands", ",".join(map(repr, self.bands)) or None),
            ("top-inputs", self.top_inputs),
            *(("set", f"{m}.{n}={v}") for m, chosen in self.settings.items() for n, v in chosen.items()),
            ("trials", self.trials or None),
        ]
        if self.task == "regression":
            options += [("exposure", self.exposure or ""), ("cap", self.cap or 1)]
        words = [f"--{name}={value}" for name, value in options if value is not None]
        return words + ["--published"] * self.published
