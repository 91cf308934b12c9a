"""Are the new claims like those that the model learned from, and does it do as well on them as promised?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from claimdash.book import bands, statement
from claimdash.book.conditions import passing
from claimdash.book.values import draw
from claimdash.comparing.method import validation_words
from claimdash.comparing.scores import SCORES, fold_scores, score_of
from claimdash.comparing.verdict import verdict
from claimdash.deciding.worklist import tried_on
from claimdash.edits import in_words
from claimdash.explaining.factors import default_class
from claimdash.forecasting import settled
from claimdash.modelling import metrics
from claimdash.modelling.features.inputs import Input
from claimdash.modelling.run import Run
from claimdash.modelling.running.predictor import final_model, training_data
from claimdash.modelling.running.runner import latest_test
from claimdash.modelling.target import class_labels
from claimdash.overview.standing import Standing
from claimdash.predicting import novelty, ranges
from claimdash.predicting.scoring import NewClaims, needed, output_for, refit_findings
from claimdash.table import Finding, cached, worded
from claimdash.wording import counted, listing, tally

COMPARED_ROWS = 100_000
FEWEST_ROWS = 30
GROUPS = 10
LARGE_SHIFT = 0.15


@dataclass(frozen=True)
class Outcome:
    """The deciding score on new claims whose outcome is known, beside the one from testing."""

    key: str
    real: float
    promised: float
    promised_on: str
    rows: int
    trained_on: int  # Left out of `real`, because they are in the training file too.
    covered: float | None

    def __str__(self) -> str:
        score = SCORES[self.key]
        text = (
            f"{score.name} is {score.show(self.real)} on {tally(self.rows)} new claims with a known outcome, "
            f"against {score.show(self.promised)} promised ({self.promised_on})."
        )
        text += "" if self.covered is None else f" The range holds {self.covered:.0%} of them."
        return text + (
            f" Not counted: {tally(self.trained_on)} that it was trained on." if self.trained_on else ""
        )


@worded
def shifts(new: NewClaims, run: Run) -> pd.DataFrame:
    """For each input, largest first, the share of new claims that would have to change to match the old mix.

    This is the total variation distance over ten bands or the commonest values, less what chance alone gives.
    Dates are left out, since new claims are always later; the days between them are not.
    """
    data = training_data(run)
    old = run.table.frame[needed(run)].iloc[draw(data.sample.rows, COMPARED_ROWS)]
    recent = new.claims.frame[needed(run)].iloc[draw(len(new.claims), COMPARED_ROWS)]
    lines = []
    for each in data.inputs if len(recent) >= FEWEST_ROWS else ():
        if each.form in ("number", "days", "category") and run.table.kinds[each.columns[0]] != "text":
            lines.append((each.name, *_shift(each, each.values(old), each.values(recent))))
    frame = pd.DataFrame(lines, columns=["Input", "Difference", "Largest change"])
    return frame.sort_values("Difference", ascending=False, kind="stable", ignore_index=True)


def _shift(each: Input, old: np.ndarray, new: np.ndarray) -> tuple[float, str]:
    if each.form == "category":
        counts = np.bincount(old, minlength=len(each.levels) + 1)
        common = np.union1d(
            [0], np.argsort(-counts, kind="stable")[: min(2 * GROUPS, np.count_nonzero(counts))]
        )
        place = np.where(counts > 0, len(common), len(common) + 1)
        place[common] = np.arange(len(common))
        labels, codes = (
            ["blank", *each.levels[common[1:]], "rare values", "unseen values"],
            (place[old], place[new]),
        )
    else:
        known = np.sort(old[~np.isnan(old)])
        # A last limit above the old values makes larger ones count as a change.
        edges = np.union1d(bands.like_sized(known, GROUPS), np.floor(known[-1:]) + 1)
        labels = ["blank", *bands.labels(edges)]
        codes = (1 + bands.coded(old, edges), 1 + bands.coded(new, edges))
    before, now = (np.bincount(own, minlength=len(labels)) / len(own) for own in codes)
    by_chance = np.sqrt(2 / np.pi * before * (1 - before) * (1 / len(old) + 1 / len(new))).sum() / 2
    most = int(np.argmax(now - before))
    change = f"{labels[most]}: {before[most]:.0%} of claims then, {now[most]:.0%} now"
    return max(0.0, float(np.abs(now - before).sum() / 2 - by_chance)), change


def shifted(new: NewClaims, run: Run) -> list[str]:
    """The inputs that differ by more than a small file would by luck."""
    found = shifts(new, run)
    return list(found["Input"][found["Difference"] > max(LARGE_SHIFT, 1.5 / np.sqrt(len(new.claims)))])


@cached
def findings(new: NewClaims, run: Run, model: str) -> tuple[Finding, ...]:
    """All that the user should know before acting on these predictions, most serious first."""
    claims = new.claims
    found = [*refit_findings(run, model), *(each for each in claims.findings if each.code != "blank_marks")]
    found += statement.findings(new.sheet)
    if not verdict(run).has_skill:
        message = "No model clearly beat the baseline, so these predictions may be no better than chance."
        found.append(Finding("no_skill", "serious", message, "Don't act on them."))
    if moved := shifted(new, run):
        message = f"The new claims differ from the training file in {listing(moved)}."
        found.append(
            Finding(
                "drift", "warning", message, "Expect a worse score than promised, and train on recent claims."
            )
        )
    rules = [each for each in run.table.reading.options.filters if each.column in claims.kinds]
    if rules and (outside := ~passing(claims, rules)).any():
        kept = in_words(rules)
        message = f"The model was trained only where {kept}, which leaves out {counted(outside.sum())} here."
        found.append(
            Finding(
                "outside_filter",
                "warning",
                message,
                "They are predicted all the same.",
                rows=claims.origin[outside],
            )
        )
    found += _unseen(new, run) + _unexposed(new, run, model)
    return tuple(sorted(found, key=lambda each: ("serious", "warning", "note").index(each.severity)))


def _unseen(new: NewClaims, run: Run) -> list[Finding]:
    if not (novel := novelty.novel_rows(run, new.claims.frame)):
        return []
    rows, examples = (
        np.any(list(novel.values()), axis=0),
        list(novelty.described(run, new.claims.frame).values()),
    )
    message = f"Values that the model has never seen, in {counted(rows.sum())}. {' '.join(examples[:4])}"
    remedy = "They are predicted as well as may be. Check for a slip, or a new spelling."
    return [Finding("unseen_values", "note", message, remedy, rows=new.claims.origin[rows])]


def _unexposed(new: NewClaims, run: Run, model: str) -> list[Finding]:
    if not (rows := np.isnan(final_model(run, model).exposures(new.claims.frame))).any():
        return []
    message = (
        f"{run.plan.exposure} is blank or negative in {counted(rows.sum())}, so no amount is predicted there."
    )
    return [
        Finding("no_exposure", "warning", message, "Fill it in.", run.plan.exposure, new.claims.origin[rows])
    ]


def range_meaning(run: Run, model: str) -> str:
    text = f"The range aims to hold {ranges.COVERAGE:.0%} of true amounts. "
    text += f"It held {ranges.tested_coverage(run, model):.0%} of held-out claims"
    latest = latest_test(run, model)
    later = latest and ranges.later_coverage(run, latest, model)
    return text + ("." if later is None else f", and {later:.0%} in the latest period.")


@cached
def outcome(new: NewClaims, run: Run, model: str) -> Outcome | None:
    target, frame = run.target, new.claims.frame
    if target.name not in frame:
        return None
    weight = frame[run.plan.exposure].to_numpy() if run.plan.exposure else np.ones(len(frame))
    if run.study.question == "outcome":
        wanted = settled.has_outcome(Standing(new.claims, new.claims), target.name, run.study.outcome)
        own = default_class(run) or 0
        actual, known = np.where(wanted == 1, own, 1 - own), ~np.isnan(wanted)
    elif target.classes:
        actual = pd.Index(target.classes).get_indexer(class_labels(frame[target.name], run.plan.bands))
        known = actual >= 0
    else:
        actual = frame[target.name].to_numpy() / np.where(weight > 0, weight, np.nan)
        known = actual > 0 if target.power == 2 else actual >= (0 if target.power else -np.inf)
    repeated = known & _in_training(frame, run)
    known &= ~repeated
    if known.sum() < FEWEST_ROWS or (
        target.deciding == "roc_auc" and not metrics.testable(actual[known], target.scored)
    ):
        return None
    actual, weight = actual[known], weight[known]
    output = output_for(new, run, model)[known]
    covered = (
        None
        if target.classes
        else float(ranges.ranges(run, model).covers(output * weight, actual * weight).mean())
    )
    tested = tried_on(run, model)
    key = target.deciding if target.deciding in fold_scores(tested, model) else "accuracy"
    promised, basis = score_of(tested, model, key), validation_words(tested.plan, tested.fold_names)
    basis = f"the latest period, {tested.fold_names[-1]}" if tested.study.time else basis
    real = abs(target.signed_score(actual, output, weight))
    return Outcome(
        target.deciding, real, float(promised), basis, int(known.sum()), int(repeated.sum()), covered
    )


def _in_training(frame: pd.DataFrame, run: Run) -> np.ndarray:
    numbers = [name for name in run.table.columns("identifier") if name in frame]
    columns = list(dict.fromkeys([*numbers, *needed(run), run.target.name]))
    old = run.table.frame[columns].iloc[training_data(run).sample.rows]
    old, recent = (pd.util.hash_pandas_object(each, index=False) for each in (old, frame[columns]))
    repeated = recent.isin(old).to_numpy()
    # Without claim numbers, a few matches are look-alikes and not the same claims.
    return repeated & (bool(numbers) or repeated.mean() > 2 * old.duplicated(keep=False).mean())
