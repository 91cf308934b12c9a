"""From predictions to decisions: can they be trusted, what is opened first, and what needs no review."""

import dataclasses

from claimdash import wording
from claimdash.book.understanding import book_of
from claimdash.charts.explaining import outcome_format, source
from claimdash.deciding.automation import automation, default_accuracy
from claimdash.deciding.calibration import calibration, worst_miss
from claimdash.deciding.worklist import (
    Prices,
    Review,
    Savings,
    caught_words,
    default_review,
    savings,
    tried_on,
    worklist,
)
from claimdash.explaining.factors import outcome_words
from claimdash.modelling.run import Run
from claimdash.plotting import draw, theme
from claimdash.plotting.chart import Chart, repeatable
from claimdash.wording import Format, number, tally


def charts(run: Run, model: str, review: Review, accuracy: float | None = None) -> list[Chart]:
    """For a report. Savings are there only once the user has given the values that they rest on."""
    if len(run.target.classes) > 2 and review == default_review(run):  # No one outcome is being hunted.
        decided = automation_charts(run, model, accuracy or default_accuracy(tried_on(run, model), model))
        return decided if len(decided) > 1 else [true_chances(run, model, review.label)]
    ways, curve = worklist_charts(run, model, review)
    shown = [ways, curve] if review.prices else [curve]
    return shown + ([true_chances(run, model, review.label)] if run.target.classes else [])


@repeatable
def true_chances(run: Run, model: str, label: int | None) -> Chart:
    bands, style = calibration(run, model, label), outcome_format(run)
    what = f"predictions of {run.target.name}" if label is None else f"chances of {outcome_words(run, label)}"
    within = bands["Predicted"].between(bands["Low"], bands["High"]).all()
    title = f"The {what} {'' if within else 'roughly '}match what happened"
    if (miss := worst_miss(bands)) is not None:
        said, happened = (wording.number(miss[name], style) for name in ("Predicted", "Actual"))
        title = f"The {what} are off in places: where the model said {said}, it came to {happened}"
    figure = draw.lines(
        bands,
        "Predicted",
        "Actual",
        format=style,
        x_format=style,
        interval=("Low", "High"),
        diagonal="A perfect match",
    )
    caption = f"{source(run, model)} Each point is a band of like predictions, with its 95% interval."
    formats: dict[str, Format] = {"Claims": "count", **dict.fromkeys(bands.columns[1:], style)}
    return Chart(f"calibration:{model}", title, caption, bands, figure, formats)


def _money(value: float) -> str:
    return wording.number(round(value), "money")


def _saves(value: float) -> str:
    return f"{'saves' if value >= 0 else 'loses'} {_money(abs(value))}"


def _prices(run: Run, review: Review, prices: Prices, found: Savings) -> str:
    worth = run.target.name if review.label is None else review.money or _money(prices.value)
    cap = f", capped at {_money(found.cap)}" if found.cap else ""
    return (
        f" They are ranked by expected saving. A review costs {number(prices.cost, 'money')} and recovers "
        f"{prices.recovered:.0%} of {worth}{cap}."
    )


@repeatable
def worklist_charts(run: Run, model: str, review: Review) -> tuple[Chart, Chart]:
    """The ways of choosing at the team's capacity, and the catches or the saving at every capacity."""
    run = tried_on(run, model)
    found, count = savings(run, model, review), min(review.capacity, len(run.rows))
    ours, *others = found.ways.itertuples()
    title = (
        f"Reviewing {wording.counted(count, 'claim')} finds {caught_words(run, review, found)}, "
        f"against {number(others[-1].Caught, 'count')} at random"
    )
    period = f" of {wording.restyled(run.fold_names[-1])}" if run.study.validation == "time" else ""
    caption = f"{source(run, model)} Chosen from the {wording.counted(len(run.rows), 'claim')}{period}."
    caption += (
        " The file shows only what was found: cases that nobody spotted count as misses."
        if review.label is not None
        else ""
    )
    formats: dict[str, Format] = {"Caught": "count"}
    if not review.prices:
        ways = Chart("worklist-ways", title, caption, found.ways, None, formats)
        return ways, _curve(found, count, title, caption, "Found", "count")

    caption += _prices(run, review, review.prices, found)
    rivals = "; ".join(f"{way.Chosen.lower()} {_saves(way.Saved)}" for way in others)
    title += f". That {_saves(ours.Saved)}. Choosing {rivals}"
    formats |= {"Saved": "money", "Low": "money", "High": "money"}
    ways = Chart(
        "worklist-ways", title, f"{caption} Low and High are a 95% interval.", found.ways, None, formats
    )
    title = "No claim is expected to repay its review"
    if found.worthwhile:
        title = (
            f"The top {tally(found.worthwhile)} are each expected to repay their review: "
            f"that {_saves(found.saved_if_worthwhile)}"
        )
    return ways, _curve(found, count, title, caption, "Saved, less the cost of reviews", "money")


def _curve(found: Savings, capacity: int, title: str, caption: str, measure: str, style: Format) -> Chart:
    colours = {"By the model": theme.MAIN, "Largest first": theme.ACCENT, "At random": theme.MUTED}
    figure = draw.lines(
        found.curves.melt("Claims reviewed", var_name="Chosen", value_name=measure),
        "Claims reviewed",
        measure,
        series="Chosen",
        format=style,
        x_format="count",
        colours=colours,
        references=[draw.Reference(capacity, "Your capacity", "x")],
    )
    formats: dict[str, Format] = {"Claims reviewed": "count", **dict.fromkeys(colours, style)}
    return Chart("worklist-curve", title, caption, found.curves, figure, formats)


@repeatable
def first_to_open(run: Run, model: str, review: Review) -> Chart:
    """The top of the worklist, without the reasons, which take longer."""
    run = tried_on(run, model)
    listed = worklist(
        run, model, dataclasses.replace(review, capacity=min(review.capacity, 10)), with_reasons=False
    )
    named = (
        "Expected saving",
        "File",
        "Row in file",
        book_of(run.table).claim,
        review.money,
        run.target.name,
    )
    numbers = listed.loc[:, ~listed.columns.duplicated()]
    numbers = numbers[
        list(dict.fromkeys([*numbers.columns[:2], *(name for name in named if name in numbers)]))
    ]
    formats: dict[str, Format] = {numbers.columns[1]: outcome_format(run), "Expected saving": "money"}
    title = f"The first {len(numbers)} of the tested claims that it would have opened"
    return Chart("worklist-top", title, source(run, model), numbers, None, formats, claim_rows=True)


@repeatable
def automation_charts(run: Run, model: str, accuracy: float, limit: float = 0.0) -> list[Chart]:
    """The trade between share and accuracy; then, if any claim can be decided, what would slip through."""
    run = tried_on(run, model)
    found, asked = automation(run, model, accuracy, limit), f"{100 * accuracy:g}%"
    caption = f"{source(run, model)} The cut-off was chosen on {tally(found.chosen_on)} claims "
    caption += f"and checked on {tally(found.checked)} others."
    if not run.target.classes:
        caption += (
            f" A claim is rightly let through if {run.target.name} came to {wording.number(limit)} or less."
        )
    title, marks = (
        f"No cut-off can be relied on for {asked} accuracy: ask for less, or train on more claims",
        [draw.Reference(accuracy, f"Asked for: {asked}")],
    )
    if found.cutoff is not None and found.decided:
        share, right = found.decided / found.checked, found.right / found.decided
        cutoff = wording.number(found.cutoff, outcome_format(run))
        which = f"is at least {cutoff} sure" if run.target.classes else f"predicts {cutoff} or less"
        title = f"{wording.number(share, 'share')} of claims need no review: "
        title += f"where the model {which}, it was right for {wording.number(right, 'share')}"
        title += f", short of the {asked} asked for" if right < accuracy else ""
        marks.append(draw.Reference(share, "Cut-off", "x"))
    figure = draw.lines(
        found.curve, "Share decided", "Accuracy", format="share", x_format="share", references=marks
    )
    charts = [Chart("no-review", title, caption, found.curve, figure, dict.fromkeys(found.curve, "share"))]
    if found.decided:
        title = (
            f"{tally(found.decided - found.right)} of the {tally(found.decided)} unreviewed claims "
            "would be wrong"
        )
        charts.append(
            Chart(
                "no-review-outcomes",
                title,
                caption,
                found.outcomes,
                None,
                dict.fromkeys(found.outcomes.columns[1:], "count"),
            )
        )
    return charts
