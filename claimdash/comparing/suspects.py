"""Inputs that a result rests on. Each may be fair, or may be filled in only after the outcome."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from claimdash.book.values import draw
from claimdash.modelling.features.coders import Binned
from claimdash.modelling.features.inputs import Input, derive
from claimdash.modelling.run import Run
from claimdash.table import worded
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
    discreet: str = ""  # For reports: in plain words, and with no word of free text.


@worded
def suspects(run: Run, model: str | None) -> tuple[Suspect, ...]:
    """With a model that has skill, also the input that supplies most of it."""
    places = _places(run)
    frame = run.table.frame[list(run.plan.inputs)].iloc[run.rows[places]]
    # A text's words are many inputs in one, so none of them is its mainstay.
    kinds = {name: "category" if kind == "text" else kind for name, kind in run.table.kinds.items()}
    levels = {
        each: _levels(each, frame) for each in derive(frame, kinds, run.plan.inputs, run.study.published)
    }
    weight = _weights(run, places)
    found = _signs(run, frame, run.actual[places], weight)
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


def _signs(run: Run, frame: pd.DataFrame, actual: np.ndarray, weight: np.ndarray) -> list[Suspect]:
    """A value that is nearly always right about a rare class, such as "Police charged" about fraud."""
    shares, found = np.bincount(actual, weight) / weight.sum() if run.target.classes else np.zeros(0), []
    rare_ones = np.flatnonzero((shares > 0) & (shares < RARE))
    for name in frame if len(rare_ones) else ():
        for seen, words in _signs_of(run, name, frame[name]):
            for rare in rare_ones:
                hits = seen.T @ (actual == rare).astype(float)
                purity = (seen.T @ (weight * (actual == rare))) / (seen.T @ weight).clip(1e-9)
                telling = (purity >= NEARLY_ALWAYS) & (hits >= max(FEWEST_SIGNS, np.sum(actual == rare) / 50))
                if telling.any():
                    sign = int(np.argmax(hits * telling))
                    said = (
                        f'{run.target.name} is "{run.target.classes[rare]}" for '
                        f"{purity[sign]:.0%} of claims, against {shares[rare]:.0%} overall."
                    )
                    discreet = (
                        f"Where {name} has one particular word, {said}"
                        if run.table.kinds[name] == "text"
                        else ""
                    )
                    suspect = Suspect(name, f"Where {name} {words(sign)}, {said}", discreet)
                    found.append((hits[sign] / np.sum(actual == rare), suspect))
    named = {suspect.column: suspect for _, suspect in sorted(found, key=lambda pair: pair[0])}
    return list(named.values())[::-1][:MOST_SIGNS]


def _signs_of(
    run: Run, name: str, cells: pd.Series
) -> Iterator[tuple[sparse.csr_array, Callable[[int], str]]]:
    """Matrices of rows by signs, each with the words for a sign: a value, a band of numbers, or a word."""
    kind = run.table.kinds[name]
    if kind == "text":
        for each in (each for each in derive(cells.to_frame(), {name: kind}, [name]) if each.form == "words"):
            yield each.values(cells.to_frame()), partial(_has_word, each)
    values = [pd.factorize(cells, use_na_sentinel=False)[0]] if kind in ("category", "number") else []
    values += [Binned(cells.to_numpy(), BANDS).codes(cells.to_numpy()) + 1] if kind == "number" else []
    for codes in values:
        seen = sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))
        yield seen, partial(_is_within, cells, codes)


def _has_word(words: Input, sign: int) -> str:
    return f'has "{words.levels[sign]}"'


def _is_within(cells: pd.Series, codes: np.ndarray, sign: int) -> str:
    own = cells[codes == sign].sort_values()
    return "is " + " to ".join(dict.fromkeys(map(cell, own.iloc[[0, -1]])))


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
        Suspect(
            best.columns[-1],
            f"{best.name} alone supplies {share} of the skill of {run.name(model)}.",
            f"{best.name} alone gives {share} of the result.",
        )
    ]
