"""What a model comes to for the team, in claims and money."""

from dataclasses import dataclass

import numpy as np

from claimdash.book.understanding import book_of
from claimdash.comparing import amounts, backtest, confusion
from claimdash.comparing.intervals import average, wilson
from claimdash.comparing.scores import score_of
from claimdash.comparing.significance import p_value
from claimdash.comparing.verdict import LEVEL, verdict
from claimdash.deciding.worklist import Review, caught_words, savings, tried_on
from claimdash.edits import in_words
from claimdash.explaining.factors import outcome_words
from claimdash.modelling.run import Run
from claimdash.table import worded
from claimdash.wording import counted, number, restyled, rounded, tally

FIFTH = 20
NO_USE = "Nothing yet. It should not be used to decide or rank claims."


@dataclass(frozen=True)
class Answer:
    """What was found, how far it can be trusted, and what it would let the team do."""

    found: str
    sure: str = ""
    use: str = ""


@worded
def answer(run: Run, model: str, review: Review) -> Answer:
    """From the latest period where there is one, since random folds promise more than new claims give."""
    said = verdict(run)
    if run.study.is_forecast:
        return Answer(backtest.in_short(run, model))
    if not said.tested:
        return Answer(said.text)
    test = tried_on(run, model)
    if model not in said.skilled:
        which = f"{run.name(model)} is of no" if said.has_skill else "No model is of any"
        blind = "guessing" if run.target.classes else "giving every claim the average"
        what = outcome_words(run, review.label if len(run.target.classes) == 2 else None)
        return Answer(
            f"{which} use for predicting {what}: it does not clearly beat {blind}.",
            _basis(test, model),
            NO_USE,
        )
    if not run.target.classes:
        return _of_amounts(test, model)
    gain = score_of(test, model, "accuracy") - score_of(test, "baseline", "accuracy")
    ranks = run.target.deciding == "roc_auc" and (len(run.target.classes) == 2 or gain < 0.02)
    return _of_reviews(run, model, review) if ranks else _of_classes(run, test, model)


def _basis(test: Run, model: str) -> str:
    tested, where = counted(len(test.rows), test.table.noun), in_words(test.table.reading.options.filters)
    only = f"This is only of claims where {where}. " if where else ""
    if test.study.validation == "time":
        periods = restyled(test.fold_names[-1])
        return (
            f"{only}{test.name(model)} learned from earlier {test.table.nouns.lower()}, and was tested on "
            f"the {tested} of {periods}."
        )
    return (
        f"{only}{test.name(model)} was tested on {tested} that it had not seen. They are not "
        "later than those it "
        "learned from, so expect it to do somewhat worse on new ones."
    )


def _of_reviews(run: Run, model: str, review: Review) -> Answer:
    test, found = tried_on(run, model), savings(run, model, review)
    count, (caught, chance) = min(review.capacity, len(test.rows)), found.ways["Caught"].iloc[[0, -1]]
    lead = (
        f"Reviewing {counted(count, 'claim')} finds {caught_words(run, review, found)}, against "
        f"{tally(chance)} at random."
    )
    low, high = (count * share for share in wilson(caught, count))
    sure = f"{_basis(test, model)} On other claims like them, expect from {tally(low)} to {tally(high)}."
    if low <= chance:
        return Answer(lead, f"{sure} That is no clear gain on choosing at random.", NO_USE)
    use = (
        f"Review claims in the model's order. The first {count / len(test.rows):.0%} of them held "
        f"{tally(caught)} of the {tally(found.to_catch)} cases"
    )
    use += f", with {rounded(found.worth)} of {review.money}." if review.money and found.worth > 0 else "."
    if review.prices:
        saved = found.ways["Saved"].iloc[0]
        use += f" At your costs, those reviews {'save' if saved >= 0 else 'lose'} {rounded(abs(saved))}."
    return Answer(lead, sure, use)


def _of_classes(run: Run, test: Run, model: str) -> Answer:
    right, blind = (np.mean(test.predicted(each) == test.actual) for each in (model, "baseline"))
    usual = test.target.classes[np.bincount(test.predicted("baseline")).argmax()]
    latest = " of the latest period" if test.study.time else ""
    lead = (
        f"The model gets {test.target.name} right for {tally(100 * right)} in 100 claims{latest}, against "
        f'{tally(100 * blind)} for always saying "{usual}".'
    )
    low, high = wilson(right * len(test.rows), len(test.rows))
    sure = (
        f"{_basis(test, model)} On other claims like them, expect from {tally(100 * low)} to "
        f"{tally(100 * high)}."
    )
    if (mixed := score_of(run, model, "accuracy")) > high and test.study.time and not run.study.time:
        sure += f" It gets {tally(100 * mixed)} when old and new claims are mixed, but that flatters it."
    if low <= blind:
        return Answer(lead, f"{sure} That is no clear gain.", NO_USE)
    classes = confusion.per_class(test, model).iloc[test.target.scored]
    classes = classes.sort_values(["Recall", "Claims"], ascending=[True, False])
    worst, best = (
        f'{each["Recall"]:.0%} of "{each["Class"]}"' for each in (classes.iloc[0], classes.iloc[-1])
    )
    return Answer(
        lead,
        sure,
        "Sort new claims by how they are likely to end, for a handler to confirm. "
        f"{'Among the latest, it' if latest else 'It'} spots {best}, and {worst}.",
    )


def _of_amounts(test: Run, model: str) -> Answer:
    name, noun, actual = test.target.name, test.table.noun, test.actual * test.weight
    format = book_of(test.table).format_of(name)
    held = amounts.lorenz(test, model)[1][FIFTH]
    total = f"Its total came to {score_of(test, model, 'total_ratio'):.0%} of the true one."
    ranking = f"The fifth that it ranks highest hold {held:.0%} of {name}"
    if np.mean(actual == 0) > 0.5 and test.target.power:  # The average miss then favours predicting nothing.
        use = "Look first at those that it ranks highest. It says little about any single one."
        return Answer(
            f"{ranking}, against {FIFTH}% at random.",
            f"{_basis(test, model)} {total}",
            use if held > FIFTH / 100 else NO_USE,
        )
    rival = test.rival
    (own, low, high), (theirs, *_) = (
        average(np.abs(test.predicted(each) - actual), np.ones(len(actual)), False) for each in (model, rival)
    )
    miss, other, least, most = (number(float(f"{each:.3g}"), format) for each in (own, theirs, low, high))
    compared = test.name(rival) if rival == "estimate" else "the plain average"
    lead = f"The model is off by {miss} a {noun}, where {compared} is off by {other}."
    sure = f"{_basis(test, model)} On others like them, expect to be off by {least} to {most}. {total}"
    sure += f" The model starts from {compared}." if test.study.estimate in test.plan.inputs else ""
    if rival == "estimate" and (
        score_of(test, rival) <= score_of(test, model) or p_value(test, model, rival) >= LEVEL
    ):
        close = "once each miss is weighed against the claim's size, " if own < theirs else ""
        return Answer(lead, sure, f"Keep to {compared}: {close}the model does not clearly beat it.")
    use = (
        f"Send those that it ranks highest to senior handlers. {ranking}."
        if test.target.power
        else "Check first estimates against it."
    )
    return Answer(lead, sure, use)
