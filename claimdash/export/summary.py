"""Page one: the answer, how sure it is, what drives it, what to read with it, and its use."""

from collections.abc import Sequence

import numpy as np

from claimdash.charts import forecasting
from claimdash.charts.explaining import outcome_format
from claimdash.charts.overview import pack
from claimdash.comparing import backtest
from claimdash.comparing.verdict import verdict
from claimdash.deciding.answer import answer
from claimdash.deciding.worklist import Review
from claimdash.explaining.effects import drivers, ends
from claimdash.explaining.factors import outcome_words
from claimdash.explaining.importance import clear_ones
from claimdash.export.document import Point
from claimdash.modelling.run import Run
from claimdash.overview.doubts import HELD
from claimdash.plotting.chart import Chart
from claimdash.predicting import forecast
from claimdash.table import Finding
from claimdash.wording import listing, number

SURE, DRIVERS, CAUTIONS, USE = "How sure we are", "What drives it", "Read with it", "What the team can do"
FEW_FINDINGS = 2
Summary = tuple[str, list[Point]]


def of_model(run: Run, model: str, review: Review, found: Sequence[Finding]) -> Summary:
    said = answer(run, model, review)
    points = {
        SURE: said.sure,
        DRIVERS: _drivers(run, model, review.label),
        CAUTIONS: " ".join([*verdict(run).cautions, _state_of_data(found)]),
        USE: said.use,
    }
    return said.found, _points(points)


def of_forecasts(forecasts: Sequence[tuple[Run, str]], found: Sequence[Finding]) -> Summary:
    """The one of cost comes first, where there is one."""
    run, model = forecasts[0]
    closing = [
        f"{forecast.closing_headline(forecast.predicted(*each))}."
        for each in forecasts
        if each[0].study.question == "closing"
    ]
    record, names = backtest.in_short(run, model), _clear_names(run, model)
    start = f"The forecast starts from each claim's age{' and reserve' if 'estimate' in run.models else ''}."
    causes = f"{start} What moves it most: {'; '.join(names)}." if names else start
    if run.study.question == "closing":
        use = "Plan the handlers' work, and chase the claims that are least likely to close."
        return closing[0], _points({SURE: record, DRIVERS: causes, CAUTIONS: _state_of_data(found), USE: use})
    costs = forecast.costs(run, model)
    range_, *cautions = forecast.notes(costs)
    review = "Review the claims at the top of the worklist. " if np.any(costs.expected > costs.booked) else ""
    points = {
        SURE: f"{range_} {record}",
        DRIVERS: causes,
        "When they will close": " ".join(closing),
        CAUTIONS: " ".join([*cautions, _state_of_data(found)]),
        USE: f"{review}{forecasting.shortfalls(run, model).title}.",
    }
    return f"{forecast.headline(costs)}.", _points(points)


def of_pack(parts: dict[str, list[Chart]], headings: dict[str, str], found: Sequence[Finding]) -> Summary:
    headline, said = pack.summary(parts, headings)
    return headline, _points(said | {CAUTIONS: _state_of_data(found)})


def of_data(headline: str, found: Sequence[Finding]) -> Summary:
    return headline, _points({CAUTIONS: _state_of_data(found)})


def _points(texts: dict[str, str]) -> list[Point]:
    return [Point(text.strip(), label) for label, text in texts.items() if text.strip()]


def _clear_names(run: Run, model: str) -> list[str]:
    return list(clear_ones(run, model)["Columns"][:3]) if verdict(run).has_skill else []


def _drivers(run: Run, model: str, label: int | None) -> str:
    if model not in verdict(run).skilled:
        return ""
    said = [_driver(run, model, names, label) for names in drivers(run, model, label)]
    return " ".join(said) or "No one column stands out."


def _driver(run: Run, model: str, names: Sequence[str], label: int | None) -> str:
    """With the outcome at its highest and lowest."""
    name, format = (
        names[0] + (f" (with {listing(names[1:], 3)})" if len(names) > 1 else ""),
        outcome_format(run),
    )
    if run.table.kinds.get(names[0]) == "text":
        return f"The words in {name}."
    if not (both := ends(run, model, names[0], label)):
        return f"{name}."
    places = 0 if format == "share" and both[0]["Actual"] > 0.05 else None
    high, low = (f"{number(each['Actual'], format, places)} where it is {each['Level']}" for each in both)
    what = "the average is" if label is None else f"{outcome_words(run, label)} runs at"
    return f"{name}: {what} {high}, and {low}."


def _state_of_data(found: Sequence[Finding]) -> str:
    if len(found) <= FEW_FINDINGS:
        return " ".join(each.for_reports for each in found) or "The checks on the data found nothing wrong."
    # What is kept out of the totals matters most to whoever reads them.
    first = [each for each in found if each.code == HELD][:FEW_FINDINGS] or found[:1]
    return (
        f"The checks on the data raised {len(found)} points. Among them: "
        f"{' '.join(each.for_reports for each in first)}"
    )
