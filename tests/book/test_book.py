"""What a table is taken to mean, and the money that follows. Expected totals are plain pandas sums."""

import json

import numpy as np
import pandas as pd
import pytest

from claimdash import ClaimdashError, book_of, claims_of, headline, read
from claimdash.book import opening, statement
from claimdash.charts.exploring import totals
from claimdash.checks import findings
from claimdash.cli import main
from claimdash.cli.repeat import option_words
from claimdash.edits import Filter
from claimdash.exploring.pivot import Field, Measure, Pivot
from claimdash.leakage.inputs import left_out
from claimdash.project import file as project
from claimdash.project.project import Project
from claimdash.reading import Upload, from_frame


def csv(frame, name="claims.csv"):
    return Upload(name, frame.to_csv(index=False).encode())


def questions(table):
    return [each for each in findings(table) if each.answers]


def money(table):
    now = statement.standing(table)
    return now.paid, now.outstanding, now.incurred


def cents(*values):
    return tuple(value if value is None else round(float(value), 2) for value in values)


@pytest.fixture
def run(claims, rng):
    """A loss run."""
    frame = claims.head(300).drop(columns=["Outcome", "Age"]).rename(columns={"Cost": "Paid"})
    still_open = rng.random(300) < 0.25
    reserve = (still_open * rng.lognormal(7, 1, 300)).round(2)
    status = np.where(still_open, "Open", "Closed")
    return frame.assign(Status=status, Reserve=reserve, Incurred=(frame.Paid + reserve).round(2))


@pytest.fixture
def payments(run, rng):
    frame = run.loc[
        run.index.repeat(rng.integers(1, 5, 300)), ["Claim No", "Loss Date", "Branch"]
    ].reset_index(drop=True)
    turn = frame.groupby("Claim No").cumcount()
    frame["Payment Date"] = frame["Loss Date"] + pd.to_timedelta(
        30 + 40 * turn + rng.integers(0, 30, len(frame)), "D"
    )
    return frame.assign(Amount=rng.lognormal(6, 1, len(frame)).round(2))


@pytest.mark.parametrize(
    "names",
    [
        "DOL PTD O/S INC",
        "DATEOFLOSS TOTALPAID OSRESERVE TOTALINCURRED",
        "FECHA_SINIESTRO VLRPAGADO VLRRESERVA VLRINCURRIDO",
        "Schadendatum Zahlungen Rückstellung Schadenaufwand",
        "a b c d",
        "Loss Incurred Estimate Reserve",  # Names that mislead.
    ],
)
def test_meanings_under_any_names(run, names):
    old, new = ["Loss Date", "Paid", "Reserve", "Incurred"], names.split()
    table = from_frame(run.rename(columns=dict(zip(old, new, strict=True))))
    assert [book_of(table).meaning(name) for name in new] == ["loss_date", "paid", "outstanding", "incurred"]
    assert money(table) == cents(*run[old[1:]].sum()) and not questions(table)


def test_heads_are_added_and_their_total_is_not_added_again(run, rng):
    fees = (run.Paid * rng.random(300) / 3).round(2)
    heads = run.drop(columns=["Paid", "Incurred"]).assign(
        **{"Indemnity Paid": run.Paid - fees, "Expense Paid": fees}
    )
    for frame in (heads, heads.assign(Overall=run.Paid), heads.assign(**{"Paid This Month": fees})):
        assert money(from_frame(frame)) == cents(*run[["Paid", "Reserve", "Incurred"]].sum())


def test_two_columns_that_could_be_paid_are_asked_about(run, rng):
    frame = run[["Claim No", "Paid"]].assign(**{"Paid B": rng.lognormal(5, 1, 300).round(2)})
    (asked,) = questions(from_frame(frame))
    answered = [money(from_frame(frame, **answer.changes))[0] for answer in asked.answers]
    assert tuple(answered) == cents(
        frame.Paid.sum(), frame["Paid B"].sum(), frame.Paid.sum() + frame["Paid B"].sum()
    )


@pytest.mark.parametrize(
    "statuses", [("O", "C"), ("Re-Open", "Closed - pending recovery"), ("Z1", "Z2"), (1, 2), None]
)
def test_open_claims_by_words_letters_or_the_reserve(run, statuses):
    still_open = run.Status == "Open"
    frame = run.assign(Status=np.where(still_open, *statuses)) if statuses else run.drop(columns="Status")
    assert statement.standing(from_frame(frame)).open == still_open.sum()


@pytest.mark.parametrize("order", ["oldest", "newest", "shuffled"])
def test_payments_flow_and_running_totals_do_not(payments, order):
    running = payments.groupby("Claim No")["Amount"].cumsum().round(2)
    first = ~payments["Claim No"].duplicated()
    frame = payments.assign(x=running, Branch=payments.Branch.where(first), **{"Sum Insured": 5000})
    frame = {"oldest": frame, "newest": frame[::-1], "shuffled": frame.sample(frac=1, random_state=0)}[order]
    claims = claims_of(from_frame(frame)).frame
    assert cents(*claims[["Amount", "x", "Sum Insured"]].sum()) == cents(
        *[payments.Amount.sum()] * 2, 300 * 5000
    )
    assert claims.Branch.notna().all()


def test_one_figure_on_each_payment_under_a_plain_name_is_asked_about(payments):
    frame = payments.assign(Amount=payments.groupby("Claim No")["Amount"].transform("first"))
    (asked,) = questions(from_frame(frame))
    totals = [statement.totals(from_frame(frame, **answer.changes))["Amount"] for answer in asked.answers]
    assert tuple(totals) == cents(frame.Amount.sum(), frame.drop_duplicates("Claim No").Amount.sum())


def test_reserves_in_a_ledger_of_entries_are_not_paid(payments, rng):
    frame = payments.assign(Type=rng.choice(["Payment", "Reserve change"], len(payments)))
    assert money(from_frame(frame))[0] == round(frame.Amount[frame.Type == "Payment"].sum(), 2)


def test_ledgers_that_overlap_count_each_payment_once(payments):
    early = payments[payments["Payment Date"] < "2020-06-01"]
    late = payments[payments["Payment Date"] >= "2020-01-01"]
    assert money(read(csv(early, "a.csv"), csv(late, "b.csv")))[0] == round(payments.Amount.sum(), 2)


@pytest.mark.parametrize("numbered", [True, False])
@pytest.mark.parametrize("newest_first", [True, False])
def test_extracts_of_the_same_claims_give_the_latest(run, numbered, newest_first):
    run = run if numbered else run.drop(columns="Claim No")
    before = run[run.Reported < "2021-06-01"].copy()
    before.loc[before.Status == "Open", ["Paid", "Incurred"]] -= 1
    files = [csv(before, "b.csv"), csv(run, "a.csv")]
    table = read(*files[:: -1 if newest_first else 1])
    assert (len(table), len(claims_of(table))) == (len(before) + 300, 300)
    assert money(table) == cents(*run[["Paid", "Reserve", "Incurred"]].sum())


def test_branches_that_both_number_from_one_are_different_claims(run):
    north, south = (part.assign(**{"Claim No": range(1, 151)}) for part in (run[:150], run[150:]))
    table = read(csv(north, "north.csv"), csv(south, "south.csv"))
    assert (statement.standing(table).claims, money(table)[0]) == (300, round(run.Paid.sum(), 2))


def test_the_source_file_is_never_the_claim_number(run):
    table = read(csv(run[:100], "a.csv"), csv(run[100:], "b.csv"), one_row="sum")
    assert (book_of(table).claim, len(table)) == ("Claim No", 300)


def test_one_row_needs_a_claim_number(payments):
    assert len(from_frame(payments.rename(columns={"Claim No": "Schadennummer"}), one_row="sum")) == 300
    with pytest.raises(ClaimdashError, match="claim number"):
        from_frame(payments[["Branch", "Amount"]], one_row="sum")


def test_the_preview_of_one_row_is_what_the_choice_gives(payments):
    rule = (Filter("Payment Date", high="2019-06-30"),)
    whole = opening.whole_table([csv(payments)], None, read(csv(payments), filters=rule).reading.options)
    for how, promised in opening.one_row_choices(whole).iterrows():
        table = read(csv(payments), filters=rule, one_row=how)
        assert (len(table), table.frame.Amount.sum()) == tuple(promised)


def test_a_join_never_multiplies_a_branch_s_figure(run):
    budgets = pd.DataFrame({"Branch": ["North", "South", "East"], "Sum Insured": [500, 700, 900]})
    table = read(csv(run), join=csv(budgets, "branches.csv"), on="Branch")
    assert statement.totals(table)["Sum Insured"] == 2100
    pivot = totals.table_of(table, Pivot((Field("Branch"),), None, (Measure("Total", "Sum Insured"),)))
    found = pivot.numbers.set_index("Branch")["Total Sum Insured"].to_dict()
    assert found == {"North": 500, "South": 700, "East": 900, "Total": 2100}


def test_payments_are_charted_in_their_own_periods(payments):
    pivot = Pivot((Field("Payment Date", "Year"),), None, (Measure("Total", "Amount"),))
    chart = totals.chart_of(from_frame(payments), pivot)
    expected = payments.groupby(payments["Payment Date"].dt.year).Amount.sum()
    assert chart.numbers["Total Amount"].tolist() == pytest.approx(expected.tolist())


def test_choices_about_a_joined_file_go_with_it(run):
    covers = csv(run[["Claim No"]].assign(Cover="Full", Limit=5), "covers.csv")
    project = Project.opened(
        [csv(run)], covers, kinds={"Limit": "category"}, filters=(Filter("Cover", ("Full",)),)
    )
    alone = project.with_files([csv(run)], None)
    assert len(alone.table) == 300 and not (alone.filters or alone.sources.options.kinds)


def test_a_name_alone_makes_no_column_personal_or_hindsight(claims, rng):
    frame = claims.assign(**{"Surgery Name": rng.choice(["Knee", "Hip", "Spine"], 3000)})
    frame["Final Premium"] = rng.lognormal(6, 0.5, 3000).round(2)
    assert set(left_out(from_frame(frame), "Outcome")) == {"Claim No"}


def test_corrections_are_the_same_in_python_on_the_command_line_and_in_a_project(run, tmp_path, capsys):
    run.to_csv(path := tmp_path / "claims.csv", index=False)
    table = read(
        path,
        means={"reserve": "estimate", "Incurred": "none"},
        open_statuses=("closed",),
        filters=(Filter("Branch", ("East",)),),
    )
    east = run[run.Branch == "East"]
    assert money(table) == cents(east.Paid.sum(), None, None)
    assert statement.standing(table).open == (east.Status == "Closed").sum()
    assert main(["profile", str(path), *option_words(table.reading.options), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["meanings"] == book_of(table).meanings
    assert book_of(project.load(Upload("p", project.to_bytes(Project.of(table)))).table) == book_of(table)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"means": {"Paid": "payed"}}, "not a meaning"),
        ({"means": {"Nope": "paid"}}, "no column"),
        ({"means": {"Branch": "paid"}}, "read as category"),
        ({"combines": {"Paid": "sum"}}, "combines"),
        ({"open_statuses": ("Opn",)}, "no status"),
        ({"mean": {}}, "no reading option"),
    ],
)
def test_a_wrong_correction_is_refused(run, choices, cause):
    with pytest.raises(ClaimdashError, match=cause):
        from_frame(run, **choices)


@pytest.mark.parametrize(
    "command",
    [["profile", "--json"], ["patterns"], ["compare", "--target=Branch", "--models=linear", "--folds=2"]],
)
def test_every_subcommand_tells_what_changed_the_money(run, tmp_path, capsys, command):
    path = tmp_path / "claims.csv"
    path.write_text(run.to_csv(index=False) + f"Total,,,,{run.Paid.sum() + 9:.2f},,,\n")
    assert main([command[0], str(path), *command[1:]]) == 0
    errors = capsys.readouterr().err
    assert "1 total row" in errors and "but its rows add up to" in errors


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (
            "synthetic-lossrun-december.xlsx",
            "7,181 claims as at 31 Dec 2026, 378 open. "
            "Paid 42,747,902, outstanding 5,729,603, incurred 48,477,504.",
        ),
        (
            "lossrx-snapshots.csv.gz",
            "6,092 claims as at 31 Dec 2019, 327 open. "
            "Paid 52,897,073, outstanding 10,857,058, incurred 63,754,131.",
        ),
        (
            "lossdb-wc-snapshots.csv.gz",
            "3,621 claims as at 30 Jun 2013, 331 open. "
            "Paid 18,243,144, outstanding 6,739,525, incurred 24,982,670.",
        ),
    ],
)
def test_real_books(real_table, file, said):
    assert headline(real_table(file)) == said and not questions(real_table(file))


def test_real_transactions_and_extracts(real_data):
    until = (Filter("Transaction Date", high="2019-12-31"),)
    now = statement.standing(read(real_data / "splice-transactions.csv.gz", filters=until))
    assert (now.claims, now.open, now.paid, now.outstanding) == (3461, 820, 644_926_367.87, 252_617_691.40)
    both = read(*(real_data / f"synthetic-lossrun-{month}.xlsx" for month in ("december", "november")))
    assert money(both)[1:] == (5_729_602.77, 48_477_504.31)
