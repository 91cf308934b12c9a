"""Inputs that a result rests on. Each may be fair, or may be filled in only after the outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.book.values import draw
from claimdash.modelling.features.coders import Binned
from claimdash.modelling.features.inputs import Input, derive
from claimdash.modelling.run import Run
from claimdash.table import cached
from claimdash.wording import cell

MOST_ROWS = 20_000
MOST_OF_THE_SKILL = 0.5
NEARLY_ALWAYS = 0.9
RARE = 0.3
FEWEST_SIGNS = 10
MOST_SIGNS = 2
BANDS = 20


@dataclass(frozen=True)
class Suspect:
    column: str
    why: str


@cached
def suspects(run: Run, model: str | None) -> tuple[Suspect, ...]:
    """With a model that has skill, also the input that supplies most of it."""
    places = _places(run)
    frame = run.table.frame[list(run.plan.inputs)].iloc[run.rows[places]]
    # A model's words are many inputs in one, and the check for give-aways reads those.
    kinds = {name: "category" if kind == "text" else kind for name, kind in run.table.kinds.items()}
    levels = {
        each: _levels(each, frame) for each in derive(frame, kinds, run.plan.inputs, run.study.published)
    }
    weight = _weights(run, places)
    found = _signs(run, frame, levels, run.actual[places], weight)
    if model and len(run.plan.inputs) > 1:
        found += _mainstay(run, model, levels, places, weight)
    first = {each.column: each for each in found[::-1]}
    return tuple(each for each in found if first[each.column] is each)


def _places(run: Run) -> np.ndarray:
    """Up to so many of each class, or of the claims with and without a cost."""
    kinds = _kinds(run)
    each = max(MOST_ROWS // (kinds.max() + 1), 500)
    return np.concatenate([draw(np.flatnonzero(kinds == kind), each) for kind in np.unique(kinds)])


def _kinds(run: Run) -> np.ndarray:
    return run.actual if run.target.classes else (run.actual != 0).astype(int)


def _weights(run: Run, places: np.ndarray) -> np.ndarray:
    kinds = _kinds(run)
    return run.weight[places] * (np.bincount(kinds) / np.bincount(kinds[places]).clip(1))[kinds[places]]


def _levels(each: Input, frame: pd.DataFrame) -> np.ndarray:
    values = each.values(frame)
    return values.astype(int) if each.is_category else Binned(values, BANDS).codes(values) + 1


def _signs(
    run: Run, frame: pd.DataFrame, levels: dict[Input, np.ndarray], actual: np.ndarray, weight: np.ndarray
) -> list[Suspect]:
    """A value that is nearly always right about a rare class, such as "Police charged" about fraud."""
    shares, found = np.bincount(actual, weight) / weight.sum() if run.target.classes else np.zeros(0), []
    for each, codes in levels.items():
        for rare in (
            np.flatnonzero((shares > 0) & (shares < RARE)) if each.form in ("category", "number") else ()
        ):
            hits = np.bincount(codes, actual == rare)
            purity = np.bincount(codes, weight * (actual == rare)) / np.bincount(codes, weight).clip(1e-9)
            telling = (purity >= NEARLY_ALWAYS) & (hits >= max(FEWEST_SIGNS, hits.sum() / 50))
            if telling.any():
                level = np.argmax(hits * telling)
                cells = frame[each.name][codes == level]
                ends = cells.iloc[:1] if each.is_category else [cells.min(), cells.max()]
                value = " to ".join(dict.fromkeys(map(cell, ends)))
                why = (
                    f'Where {each.name} is {value}, {run.target.name} is "{run.target.classes[rare]}" for '
                    f"{purity[level]:.0%} of claims, against {shares[rare]:.0%} overall."
                )
                found.append((hits[level] / hits.sum(), Suspect(each.name, why)))
    return [suspect for _, suspect in sorted(found, key=lambda pair: -pair[0])[:MOST_SIGNS]]


def _mainstay(
    run: Run, model: str, levels: dict[Input, np.ndarray], places: np.ndarray, weight: np.ndarray
) -> list[Suspect]:
    """Skill is how predictions vary with the outcome. An input supplies what its levels' means keep."""
    said, actual = run.output(model)[places], run.actual[places]
    if run.target.classes:
        happened = np.eye(said.shape[1])[actual]
    else:
        limit = np.quantile(np.abs(actual[actual != 0]), 0.99)
        said, happened = (
            (np.log(said) if run.target.power else said)[:, None],
            actual.clip(-limit, limit)[:, None],
        )
    said, happened = (each - np.average(each, axis=0, weights=weight) for each in (said, happened))
    weighted = said * weight[:, None]
    skill, shares = np.sum(weighted * happened), {}
    for each, codes in levels.items() if skill > 0 else ():
        # From the level's other claims, or a column of unique values would seem to say everything.
        others = np.column_stack([np.bincount(codes, column)[codes] for column in weighted.T]) - weighted
        means = others / np.maximum(np.bincount(codes, weight)[codes] - weight, 1e-6)[:, None]
        shares[each] = np.sum(means * happened * weight[:, None]) / skill
    best = max(shares, key=shares.__getitem__, default=None)
    if best is None or shares[best] <= MOST_OF_THE_SKILL:
        return []
    share = "nearly all" if shares[best] > 0.95 else f"about {round(shares[best] * 20) / 20:.0%}"
    return [
        Suspect(best.columns[-1], f"{best.name} alone supplies {share} of the skill of {run.name(model)}.")
    ]
