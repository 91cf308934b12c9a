"""One claim typed into a form. What is left open is averaged over the past claims most like it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from claimdash.book.chronology import usual_order
from claimdash.book.values import draw, numbers
from claimdash.explaining import reasons
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import final_model, training_data
from claimdash.predicting import novelty, scoring
from claimdash.reading import from_frame
from claimdash.wording import are_years

POOL = 20_000
FEWEST_ALIKE, MOST_ALIKE = 100, 600
MOST_REASONS = 3


@dataclass(frozen=True, eq=False)
class Answer:
    """`result` is a row of `scoring.described`. `cautions` name values that the model cannot vouch for."""

    result: pd.Series
    reasons: list[str]
    averaged_over: list[str]
    cautions: list[str]


def typed_claim(run: Run, values: Mapping[str, Any]) -> pd.DataFrame:
    """Through the same reading as a file's row."""
    frame = pd.DataFrame({name: [values.get(name)] for name in scoring.needed(run)})
    options = replace(scoring.every_row(run.table), edits=())  # The form asks for the inputs themselves.
    return from_frame(
        frame, like=replace(run.table, reading=replace(run.table.reading, options=options))
    ).frame


def answer(run: Run, model: str, values: Mapping[str, Any]) -> Answer:
    """`values` has the columns that were filled in, with None for one that is known to be blank.

    With no exposure given, an amount is for one unit of it.
    """
    exposure = run.plan.exposure
    claim = typed_claim(run, {**({exposure: 1} if exposure else {}), **values})
    given = [name for name in run.plan.inputs if name in values]
    cautions = [*novelty.described(run, claim).values(), *_out_of_order(run, claim)]
    output = _average(run, model, claim, given)
    result = scoring.described(run, model, output[None], claim).iloc[0]
    if len(given) == len(run.plan.inputs):
        return Answer(
            result, list(filter(None, reasons.reasons(run, model, claim).words().iloc[0])), [], cautions
        )
    label = (output.argmax() if run.target.rare is None else run.target.rare) if run.target.classes else ()
    scale = claim[exposure].iloc[0] if exposure else 1
    effects = {
        name: scale
        * (output - _average(run, model, claim, [other for other in given if other != name]))[label]
        for name in given
    }
    said = [
        f"{reasons.fact(name, claim[name].iloc[0], are_years(claim[name]))} "
        f"({reasons.size(effects[name], bool(run.target.classes))})"
        for name in sorted(effects, key=lambda name: -abs(effects[name]))[:MOST_REASONS]
        if abs(effects[name]) > 0.005 * abs(scale * output[label])
    ]
    return Answer(result, said, [name for name in run.plan.inputs if name not in given], cautions)


def _average(run: Run, model: str, claim: pd.DataFrame, given: list[str]) -> np.ndarray:
    past = run.table.frame[scoring.needed(run)].iloc[draw(training_data(run).sample.rows, POOL)]
    distance = sum((_distance(run, past[name], claim[name]) for name in given), np.zeros(len(past)))
    order = np.argsort(distance, kind="stable")
    count = np.count_nonzero(distance <= distance[order[:FEWEST_ALIKE][-1]])
    alike = past.iloc[order[: min(count, MOST_ALIKE)]].reset_index(drop=True)
    filled = alike.assign(**{name: claim[name].repeat(len(alike)).array for name in given})
    dates = [name for name in run.plan.inputs if run.table.kinds[name] == "date"]
    # The other dates move with a given one, so that the days between them stay usual.
    if moved := next((name for name in dates if name in given and claim[name].notna().all()), None):
        filled = filled.assign(
            **{n: alike[n] + (filled[moved] - alike[moved]) for n in dates if n not in given}
        )
    weights = alike[run.plan.exposure] if run.plan.exposure else None
    return np.asarray(np.average(final_model(run, model).predict_proba(filled), axis=0, weights=weights))


def _distance(run: Run, past: pd.Series, own: pd.Series) -> np.ndarray:
    """From 0 to 1: another label, or the share of claims that lie between two numbers."""
    if own.isna().all():
        return past.notna().to_numpy(float)
    if run.table.kinds[str(past.name)] not in ("number", "date"):
        return (~past.isin([own.iloc[0]])).to_numpy(float)
    ranks = pd.Series(np.append(numbers(past), numbers(own))).rank(pct=True).to_numpy()
    return np.nan_to_num(np.abs(ranks[:-1] - ranks[-1]), nan=1)


def _out_of_order(run: Run, claim: pd.DataFrame) -> Iterator[str]:
    for earlier, later in usual_order(run.table):
        if {earlier, later} <= set(claim) and (claim[later] < claim[earlier]).any():
            yield f"{later} is before {earlier}, which it follows in the training file."
