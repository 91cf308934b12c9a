"""Small books at the seams between one part and another."""

import io

import pandas as pd
import pytest

from claimdash import book_of, headline, month_end, plan_study, read, train
from claimdash.book import periods
from claimdash.cli.sources import _filters
from claimdash.edits import Filter, Merge
from claimdash.modelling.study import Study
from claimdash.overview.losses import exceptions
from claimdash.overview.standing import standing
from claimdash.predicting import drift, scoring
from claimdash.project import renaming
from claimdash.project.outline import Outline
from claimdash.project.project import Project
from claimdash.reading import Upload
from claimdash.synthetic import history
from claimdash.wording import NumberStyle, printing
from tests.predicting.claims import as_file, as_table, claims

RESERVES = pd.DataFrame(
    {"Claim No": list("ABCD"), "Status": ["In Progress"] * 2 + ["Closed"] * 2, "Reserve": [500, 0, 0, 0]}
)


def test_open_claims_with_no_reserve_are_found_without_any_other_amount():
    found = exceptions(standing(as_table(RESERVES, open_statuses=("in_progress",))))
    assert found["Open with no reserve"].tolist() == [False, True, False, False]


def test_a_sheet_is_read_under_any_spelling_that_is_accepted():
    with pd.ExcelWriter(data := io.BytesIO()) as book:
        RESERVES[:2].to_excel(book, sheet_name="Open Claims", index=False)
        RESERVES[2:].to_excel(book, sheet_name="Closed", index=False)
    assert len(read(Upload("a.xlsx", data.getvalue()), sheets=("Open_Claims", "Closed"))) == 4


def test_the_currency_keeps_its_capitals():
    with printing(NumberStyle(currency="ETB")):
        assert "ETB" in headline(as_table(RESERVES))


def test_a_ledger_is_as_at_its_last_transaction_whatever_its_title_says():
    rows = [f"C{n % 4},2025-12-{10 + n},{100 + n}" for n in range(12)] + ["C1,2026-01-10,50"]
    text = "\n".join(["Payments as at 31 Dec 2025", "Claim No,Transaction Date,Payment", *rows])
    table = read(Upload("a.csv", text.encode()))
    assert (str(book_of(table).as_at), month_end(table)["paid"]) == ("2026-01-10", 1316)


@pytest.mark.parametrize(
    ("label", "months"), [("Q4 2025", 3), ("2025 H1", 6), ("Jun-25", 1), ("202506", 1), ("2025", 12)]
)
def test_a_lone_period_of_premium_has_its_own_length(label, months):
    assert periods.months_in(label) == months


def test_new_notes_are_no_drift():
    def noted(seed):
        frame = claims(400, seed)
        return frame.assign(
            Notes=[f"The {cause} was seen by witness {seed}-{n}" for n, cause in enumerate(frame["Cause"])]
        )

    table = as_table(noted(1))
    run = train(table, plan_study(table, "Status", models=["linear"], folds=2))
    assert "Notes" in run.plan.inputs
    assert drift.shifted(scoring.read_new(run, [as_file(noted(2))]), run) == []


def test_a_study_follows_its_outcome_to_a_new_name():
    step, study = (
        Merge("Status", ("Driver's fault",), "Refused"),
        Study("Status", question="outcome", outcome=("Driver's fault",)),
    )
    assert list(renaming.rewritten(study, renaming.of_values(step)).outcome) == ["Refused"]
    assert str(step) == 'In Status, read "Driver\'s fault" as "Refused"'


def test_filters_combine_on_the_command_line_as_on_the_page():
    assert _filters(["Cause~=theft", "Cause~=motor", "Team=A", "Team=B"]) == (
        Filter("Cause", ("theft",), test="contains"),
        Filter("Cause", ("motor",), test="contains"),
        Filter("Team", ("A", "B")),
    )


@pytest.mark.parametrize(
    ("kept", "name"), [("Paid", "Settled to Date"), ("Paid", "Indemnity"), ("Incurred", "Total Cost")]
)
def test_a_lone_cost_beside_a_reserve_is_told_by_its_values(kept, name):
    frame = history.extract(history.transactions(5, 600), "2025-12-31")
    lone = frame.rename(columns={kept: name}).drop(columns=["Paid", "Incurred"], errors="ignore")
    found = month_end(as_table(lone))
    assert [found["paid"], found["incurred"]] == pytest.approx(frame[["Paid", "Incurred"]].sum().tolist())


def test_continuing_without_one_of_the_extracts_says_so():
    ledger = history.transactions(5, 200)
    files = [
        as_file(history.extract(ledger, day).assign(**{"As At": day}), f"{day}.csv")
        for day in ("2025-10-31", "2025-11-30")
    ]
    assert "without 2025-10-31.csv" in Outline.of(Project.opened(files)).continued(files[1:]).skipped[0]
