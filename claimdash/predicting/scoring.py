"""New claims through a trained model: its prediction, how sure it is, why, and which claim to open first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from claimdash.book.collapse import one_row_each
from claimdash.book.opening import repeatable
from claimdash.book.understanding import book_of
from claimdash.deciding import worklist
from claimdash.decisions import Options
from claimdash.edits import Derive, Merge, Rename
from claimdash.errors import ClaimdashError
from claimdash.explaining import reasons
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import final_model, fold_model
from claimdash.predicting import lasting
from claimdash.predicting.ranges import ranges
from claimdash.reading import File, read
from claimdash.table import Finding, Table, cached
from claimdash.wording import counted, listing, number, styled, tally

PREDICTION, LOW, HIGH, RANK = "prediction", "range low", "range high", "worklist rank"
SAME_OUTPUT = 1e-3


@dataclass(frozen=True, eq=False)
class NewClaims:
    """`sheet` has every row of the files. `claims` is what the model sees, and `claim_of` links the two.

    They differ only where the training file's payments or snapshots were made into one row for each claim.
    `undecided` ones are the training file's own.
    """

    files: tuple[File, ...]
    sheet: Table
    claims: Table
    claim_of: np.ndarray
    undecided: bool = False


def needed(run: Run) -> list[str]:
    return [*run.plan.inputs, *filter(None, [run.plan.exposure])]


def every_row(table: Table) -> Options:
    """Reading options that give the training file's columns and values, and touch no single claim."""
    shaping = [each for each in table.reading.options.edits if isinstance(each, Derive | Merge | Rename)]
    return replace(repeatable(table), filters=(), one_row="all", edits=tuple(shaping))


def read_new(run: Run, sources: Sequence[File], join: File | None = None, **choices: Any) -> NewClaims:
    """Read with the training file's decisions. Its filter is not applied: every row is predicted."""
    sheet = read(*sources, join=join, like=run.table, options=every_row(run.table), **choices)
    if missing := [f'"{name}"' for name in needed(run) if name not in sheet.kinds]:
        joined = run.table.reading.joined
        remedy = (
            f"Join the new {joined} to it."
            if joined and not join
            else "Add what is missing, or train without it."
        )
        raise ClaimdashError(
            f"The model needs {listing(missing)}, which {sheet.name} lacks. {remedy}",
            "join" if joined and not join else None,
        )
    one_row = run.table.reading.options.one_row
    if one_row == "all" or book_of(sheet).claim is None:
        return NewClaims(tuple(sources), sheet, sheet, np.arange(len(sheet)))
    return NewClaims(tuple(sources), sheet, *one_row_each(sheet, one_row == "sum", every_row=True))


def chance_name(label: str) -> str:
    return f"probability {label}"


def described(run: Run, model: str, output: np.ndarray, frame: pd.DataFrame) -> pd.DataFrame:
    """A class and each class's probability, or an amount and its range. A claim with no exposure has none."""
    predictor = final_model(run, model)
    if not run.target.classes:
        amounts = output * predictor.exposures(frame)
        low, high = ranges(run, model).around(amounts)
        return pd.DataFrame({PREDICTION: amounts, LOW: low, HIGH: high})
    result = pd.DataFrame(output, columns=[chance_name(label) for label in run.target.classes], dtype=float)
    result.insert(0, PREDICTION, predictor.classes_[run.target.choose(output, predictor.cutoff)])
    return result


@cached
def output_for(new: NewClaims, run: Run, model: str) -> np.ndarray:
    return final_model(run, model).predict_proba(new.claims.frame)


@cached
def _shifts(new: NewClaims, run: Run, model: str) -> np.ndarray:
    return lasting.shifts(run, model, new.claims) if new.undecided else np.zeros(0)


@cached
def scored(
    new: NewClaims, run: Run, model: str, review: worklist.Review, all_reasons: bool = False
) -> pd.DataFrame:
    """The columns to add to the user's sheet. Slow models give reasons for the top of the worklist only."""
    frame, output = new.claims.frame, output_for(new, run, model)
    shifts = _shifts(new, run, model)
    result = described(run, model, lasting.shifted(output, shifts) if shifts.any() else output, frame)
    if review.money and review.money not in frame:
        review = replace(review, money=None, prices=None)
    wanted = PREDICTION if review.label is None else chance_name(run.target.classes[review.label])
    order = np.argsort(-worklist.priority(run, review, result[wanted].to_numpy(), frame), kind="stable")
    some = slice(None) if all_reasons or model in reasons.QUICK_MODELS else order[: reasons.SLOW_CLAIMS]
    words = (
        reasons.reasons(run, model, frame.iloc[some], output=output[some]).words().rename(columns=str.lower)
    )
    result = result.join(words.reindex(frame.index, fill_value=""))
    result[RANK] = np.argsort(order) + 1
    return result.iloc[new.claim_of].reset_index(drop=True)


@styled
def summary(new: NewClaims, run: Run, model: str, result: pd.DataFrame) -> str:
    claims = result.drop_duplicates(RANK)[PREDICTION]
    start = f"{run.name(model)} on the {counted(len(claims), 'claim')} of {new.sheet.name}: "
    if not run.target.classes:
        lacking = (
            f", without {tally(claims.isna().sum())} that have no {run.plan.exposure}"
            if claims.hasnans
            else ""
        )
        return f"{start}{run.target.name} is predicted to total {number(claims.sum(), 'money')}{lacking}."
    return (
        start + listing([f"{tally(count)} {label}" for label, count in claims.value_counts().items()]) + "."
    )


def first_to_open(new: NewClaims, result: pd.DataFrame, count: int) -> pd.DataFrame:
    """The top of the worklist, with each claim's row and number."""
    top = result[RANK].drop_duplicates().nsmallest(count).index
    numbers = [name for name in new.sheet.columns("identifier") if name not in result][:1]
    return pd.concat(
        [
            result.loc[top, RANK],
            new.sheet.origin.loc[top, "row"].rename("row in file"),
            new.sheet.frame.loc[top, numbers].astype("str"),
            result.loc[top].drop(columns=RANK),
        ],
        axis=1,
    )


@styled
def legend(new: NewClaims, run: Run, model: str, review: worklist.Review) -> list[str]:
    """How to read the added columns."""
    if review.label is None:
        ranked = f"predicted {run.target.name}"
    else:
        times = f" times {review.money}" if review.prices and review.money in new.claims.kinds else ""
        ranked = f"chance of {run.target.classes[review.label]}{times}"
    said = [f"Rank 1 has the highest {ranked}.", *reading_the_answer(run, model)]
    aged = "Each chance also allows for how long the claim has been open."
    return [*said, aged] if _shifts(new, run, model).any() else said


def reading_the_answer(run: Run, model: str) -> list[str]:
    target, cutoff = run.target, final_model(run, model).cutoff
    if not target.classes:
        return ["Reasons show what moves the amount from that of a usual claim."]
    if target.rare is None or cutoff is None:
        return ["Reasons show what moves the chance of the predicted outcome."]
    rare = target.classes[target.rare]
    return [
        f"{rare} is rare, so it is predicted from a chance of {number(cutoff, 'share')} up.",
        "Reasons show what moves that chance.",
    ]


@cached
def refit_findings(run: Run, model: str) -> tuple[Finding, ...]:
    """A project holds the recipe, not the model. Does it still give the predictions that were saved?"""
    if any(result.fits for result in run.results.values()):
        return ()
    held_out = run.fold_rows()[0][:5_000]
    again = fold_model(run, model, 0).predict_proba(run.table.frame.iloc[run.rows[held_out]])
    saved = run.output(model)[held_out]
    changed = ~np.isclose(again, saved, SAME_OUTPUT, SAME_OUTPUT * np.abs(saved).mean())
    if not changed.any():
        return ()
    share = changed.reshape(len(saved), -1).any(axis=1).mean()
    message = (
        f"{run.name(model)} was fitted again from its recipe, and its predictions differ from the saved "
        f"ones for {share:.0%} of the claims checked. The software has changed since the project was saved."
    )
    return (
        Finding("refit_differs", "warning", message, "Train again, so that the scores describe this model."),
    )
