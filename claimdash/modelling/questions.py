"""What a study can ask of a book, and the table that each question learns from."""

from dataclasses import dataclass, replace

from claimdash.book import roles
from claimdash.book.collapse import claims_of
from claimdash.errors import ClaimdashError
from claimdash.forecasting import open_claims, settled
from claimdash.modelling.study import Question, Study
from claimdash.overview.doubts import vetted
from claimdash.overview.standing import Standing
from claimdash.table import Table, cached
from claimdash.vocabulary import terms


@dataclass(frozen=True)
class Asked:
    short: str
    learns: str


QUESTIONS: dict[Question, Asked] = {
    "outcome": Asked(
        "How will it end?", "It learns from the decided claims, and answers for the undecided ones."
    ),
    "new_cost": Asked(
        "What will a new claim cost?",
        "It learns from final costs, allowing for claims still open or missing.",
    ),
    "open_cost": Asked(
        "What will open claims cost?",
        "It goes back to past dates, forecasts, and compares with what followed.",
    ),
    "closing": Asked(
        "When will they close?", "It goes back to past dates, and sees which claims closed within 12 months."
    ),
}


@cached
def whole_book(rows: Table) -> Standing:
    table = vetted(rows)
    return Standing(table, claims_of(table), gross=True)


def spelled_out(table: Table, study: Study) -> Study:
    """With the usual column and outcome, if the question needs them."""
    if study.question != "outcome":
        return replace(study, target=None) if study.question else study
    if table.question:
        return study
    if not (name := study.target or next(iter(outcome_columns(table)), None)):
        raise ClaimdashError("No column shows how claims ended. Name one, with a few outcomes that repeat.")
    table.require(name)
    return replace(
        study, target=name, outcome=study.outcome or settled.usual_outcome(whole_book(table), name)
    )


def subject(table: Table, study: Study) -> Table:
    """The table itself for any column, or if it has been made for the question already."""
    if study.question is None or table.question:
        return table
    now = whole_book(table)
    if study.question == "new_cost":
        return settled.by_final_cost(now)
    if study.question != "outcome":
        return open_claims.panel(now, study.question, study.folds or open_claims.USUAL_TESTS)
    study = spelled_out(table, study)
    return settled.by_outcome(now, str(study.target), tuple(study.outcome))


@cached
def outcome_columns(rows: Table) -> list[str]:
    """Those that say how a claim ended, in which decided claims differ. A fraud or a decision comes first."""
    now = whole_book(rows)
    named = [
        *now.book.having("fraud")[::-1],
        *now.book.having("decision")[::-1],
        *now.book.having("status", "stage"),
    ]
    return [
        name
        for name in named
        if name in roles.possible_targets(now.claims) and settled.usual_outcome(now, name)
    ]


@cached
def why_not(rows: Table, question: Question) -> str:
    """Empty if the book can answer it."""
    try:
        stacks = {"open_cost": open_claims.cost_stack, "closing": open_claims.closing_stack}
        if question in stacks:
            stacks[question](whole_book(rows), open_claims.USUAL_TESTS)
        else:
            subject(rows, Study(question=question))
    except ClaimdashError as error:
        return str(error)
    return ""


@cached
def likeliest(rows: Table) -> Question | None:
    """A fraud or decision; else the open claims' cost; else a refused status; else a claim's cost."""
    now, columns = whole_book(rows), outcome_columns(rows)
    if columns and now.book.meaning(columns[0]) in ("fraud", "decision"):
        return "outcome"
    if not why_not(rows, "open_cost"):
        return "open_cost"
    if columns and any(text in terms.REFUSED for text in settled.usual_outcome(now, columns[0])):
        return "outcome"
    some_open = now.money.open is not None and now.money.open.any()
    return "new_cost" if some_open and not columns and not why_not(rows, "new_cost") else None
