"""The panel for each question about the open claims, or why the file cannot give it."""

from claimdash.book import past
from claimdash.errors import ClaimdashError
from claimdash.forecasting import closing, from_closed, from_history
from claimdash.forecasting.dated import dated
from claimdash.forecasting.panel import Stack, assembled
from claimdash.forecasting.valuations import valuations
from claimdash.overview.standing import Standing, can_add
from claimdash.table import Table, cached

USUAL_TESTS = 4


def _check(now: Standing) -> None:
    if now.money.open is None:
        raise ClaimdashError("No status, closing date or reserve shows which claims are open.")
    if not now.money.open.any():
        raise ClaimdashError("The file holds settled claims only, so there is no open claim to forecast.")
    if now.money.open.all() and not past.has_history(now.rows) and now.rows.reading.options.filters:
        raise ClaimdashError("The filter leaves only open claims, and it learns from closed ones. Remove it.")


@cached
def cost_stack(now: Standing, tests: int) -> Stack:
    _check(now)
    if not can_add(now.claims, now.book):
        raise ClaimdashError("Costs are not forecast across currencies. Filter on one currency.")
    if now.cost is None or (now.cost_name not in ("Incurred", "Paid") and not now.book.first("cost")):
        raise ClaimdashError("No column shows what has been paid or incurred.")
    if now.money.outstanding is not None and now.money.incurred is None:
        raise ClaimdashError(
            f'It is not clear whether "{now.cost_name}" includes the reserve. Correct what it '
            "means, to paid or incurred."
        )
    history = valuations(now)
    if history and from_history.drops_closed_claims(history):
        if now.money.open is not None and now.money.open.mean() > 0.5:
            raise ClaimdashError(
                "Claims leave these extracts when they close, so what they finally cost cannot be seen. "
                "Use extracts that keep the closed claims."
            )
    elif history and (found := from_history.stack(history, tests)):
        return found
    return from_closed.stack(now, dated(now), tests)


@cached
def closing_stack(now: Standing, tests: int) -> Stack:
    _check(now)
    history = valuations(now) if can_add(now.claims, now.book) else None
    return (history and closing.from_history(history, dated(now), tests)) or closing.from_dates(
        dated(now), tests
    )


@cached
def panel(now: Standing, question: str, tests: int) -> Table:
    stack = (cost_stack if question == "open_cost" else closing_stack)(now, tests)
    stale = past.todays_columns(now.rows) if stack.source is not now.claims else None
    return assembled(stack, now, question, stale)
