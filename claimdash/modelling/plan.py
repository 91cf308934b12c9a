"""What a study comes to on one book: its defaults filled in, and the columns that are in and out."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from claimdash.forecasting import panel
from claimdash.modelling.catalogue import YARDSTICKS, model_name
from claimdash.modelling.study import Moment, Study, Task

MOST_INPUTS = 80


@dataclass(frozen=True)
class Plan:
    """With the claims, everything that decides the predictions."""

    study: Study
    target: str
    task: Task
    models: tuple[str, ...]
    moment: Moment
    folds: int
    group: str | None
    exposure: str | None
    cap: float | None
    bands: tuple[float, ...]
    before: tuple[str, str] | None = None

    inputs: tuple[str, ...] = ()
    # Columns with the reason why each is out, and those that the user brought back despite one.
    left_out: Mapping[str, str] = field(default_factory=dict)
    kept: Mapping[str, str] = field(default_factory=dict)
    # Inputs that are not known when a claim comes in. `snapshot` says why they are fair, if they are.
    running: tuple[str, ...] = ()
    snapshot: str = ""
    # Dates that give only their month, weekday and gaps, and not how recent they are.
    undated: tuple[str, ...] = ()
    # Amounts of the target that are set aside: a few refunds, or absurd ones.
    odd_amounts: tuple[float, ...] = ()
    # Whether the forest and the SVM are the standard ones, with no short cut.
    standard: bool = False

    def __hash__(self) -> int:
        return hash((self.study, self.inputs))

    def name(self, model: str) -> str:
        if self.study.is_forecast and model in YARDSTICKS:
            simple = {
                panel.CLOSES: "Kaplan-Meier",
                panel.TO_PAY: "Factor on the reserve" if self.study.estimate else "",
            }
            return (
                "Handlers' reserves" if model == "estimate" else simple.get(self.target) or "Average by age"
            )
        return str(self.study.estimate) if model == "estimate" else model_name(model, self.task)

    def pinned(self) -> Study:
        """The study with the defaults that it got here, so that it repeats on other claims."""
        asked = {each.name for each in fields(Study)}
        chosen = {name: value for name, value in vars(self).items() if name in asked}
        chosen["mature"] = False
        if self.study.is_forecast:  # The panel gives the rest.
            return replace(self.study, models=self.models, folds=self.folds, estimate=None)
        if self.study.validation not in ("folds", "time"):
            chosen["folds"] = None
        return replace(self.study, **chosen)

    def asking(self, **changes: Any) -> "Plan":
        """With changes to the study that move no column in or out."""
        own = {name: value for name, value in changes.items() if name in vars(self)}
        return replace(self, study=self.study.changed(**changes), **own)

    @property
    def top_inputs(self) -> int | None:
        """How many columns each fold keeps. In a very wide file most are noise, and cost time."""
        wide = len(self.inputs) > 1.5 * MOST_INPUTS and not self.study.published
        return self.study.top_inputs or (MOST_INPUTS if wide else None)

    def repeats(self, other: "Plan") -> bool:
        """Whether both come to the same, though one may leave to a default what the other spells out."""
        return replace(self, study=self.pinned()) == replace(other, study=other.pinned())

    def predicts_alike(self, other: "Plan", model: str) -> bool:
        """Whether this model is bound to give the same predictions under both plans."""
        mine, theirs = (
            plan.asking(models=(), settings={model: plan.study.settings.get(model, {})})
            for plan in (self, other)
        )
        return mine.repeats(theirs)
