import numpy as np
import pandas as pd
import pytest

from claimdash.book import identity, roles
from claimdash.book.understanding import book_of
from claimdash.checks import maturity
from claimdash.leakage.inputs import left_out
from claimdash.reading import from_frame
from claimdash.synthetic import contest


def days(values):
    return pd.to_timedelta(np.round(values), "D")


def unnamed(table):
    return from_frame(table.frame.set_axis([f"x{place}" for place in range(len(table.kinds))], axis=1))


@pytest.mark.parametrize(
    ("file", "target", "task", "time", "exposure"),
    [
        ("tsa-2014.xls", "Disposition", "classification", "Date Received", None),
        ("carclaims.csv", "FraudFound", "classification", "Year", None),
        ("anu-travel.csv", "Incurred Loss", "regression", "Reported Date", None),
        ("datacar.csv", "clm", "classification", None, None),
        ("aus-injury.csv", "AggClaim", "regression", "FinDate", None),
        ("fremtpl2-policies.csv.gz", "ClaimNb", "regression", None, "Exposure"),
    ],
)
def test_roles_in_real_files(real_table, file, target, task, time, exposure):
    table = real_table(file)
    assert roles.likely_target(table) == target
    assert roles.task_of(table, target) == task
    assert (roles.time_column(table, target), roles.exposure_column(table, target)) == (time, exposure)
    assert (identity.group_column(table), book_of(table).personal) == (None, [])


def test_values_alone_show_exposure_and_hindsight(real_table):
    assert roles.exposure_column(unnamed(real_table("datacar.csv")), "x4") == "x1"
    injuries = unnamed(real_table("aus-injury.csv"))
    assert set(book_of(injuries).known("end")) == {"x2", "x5", "x6"}
    assert roles.time_column(injuries, "x14") == "x2"


def test_the_contest_is_grouped_by_household_and_timed_by_calendar_year():
    table = from_frame(contest(20_000, 0)[0])
    assert roles.likely_target(table) == "Claim_Amount"
    assert (identity.group_column(table), roles.time_column(table, "Claim_Amount")) == (
        "Household_ID",
        "Calendar_Year",
    )
    assert set(left_out(table, "Claim_Amount", missing_cutoff=1)) == {"Row_ID", "Household_ID"}
    assert roles.time_column(unnamed(table), "x34") == "x3"


def test_blanks_and_placeholders_form_no_group(claims):
    policies = np.array([f"P{number // 3:05}" for number in range(len(claims))], dtype=object)
    policies[:300], policies[300:330] = "P99999", None
    table = from_frame(claims.assign(Policy=policies))
    assert identity.group_column(table) == "Policy"
    sizes = np.unique(identity.group_ids(table, "Policy"), return_counts=True)[1]
    assert (sizes.max(), np.sum(sizes == 1)) == (3, 330)


def test_duplicate_ids_agree_with_pandas(rng):
    frame = pd.DataFrame({"a": rng.choice([1.5, 2, np.nan], 200), "b": rng.choice(list("xyz"), 200)})
    frame["c"] = rng.integers(0, 12, 200)
    first = frame.reset_index().groupby(list("abc"), dropna=False)["index"].transform("min")
    assert identity.duplicate_ids(from_frame(frame)).tolist() == first.tolist()


@pytest.mark.parametrize(
    ("values", "task"),
    [
        ([1, 2, 3] * 20, "classification"),
        ([0, 1] * 30, "classification"),
        ([0] * 50 + [1] * 8 + [2, 3], "regression"),
        (np.arange(60) * 10.5, "regression"),
    ],
)
def test_codes_are_classes_and_counts_are_amounts(values, task):
    assert roles.task_of(from_frame(pd.DataFrame({"y": values})), "y") == task


@pytest.mark.parametrize("closing", ["Date Closed", "Date de clôture", "Abschlussdatum", "x"])
def test_a_closing_date_and_what_restates_it_are_hindsight(claims, rng, closing):
    end = claims.Reported + days(rng.exponential(60, len(claims)))
    frame = claims.assign(
        **{closing: end}, a=(end - claims.Reported).dt.days, b=end.dt.strftime("%Y week %W")
    )
    frame = frame.assign(c=claims["Loss Date"].dt.year, d=(claims.Reported - claims["Loss Date"]).dt.days)
    assert set(book_of(from_frame(frame)).known("end")) == {closing, "a", "b"}


def test_cover_birth_and_report_dates_are_no_hindsight(claims, rng):
    start = claims["Loss Date"] - days(rng.uniform(0, 340, len(claims)))
    dates = {"a": start - days(rng.uniform(7000, 28_000, len(claims))), "b": start, "c": claims["Loss Date"]}
    table = from_frame(
        pd.DataFrame(dates | {"d": claims.Reported, "e": start + days(365), "y": claims.Outcome})
    )
    assert book_of(table).known("end") == []
    assert roles.time_column(table, "y") == "d"


def test_personal_data_is_told_by_its_values(claims, rng):
    def joined(*parts):
        return [
            " ".join(words)
            for words in zip(*(rng.choice(part.split(), len(claims)) for part in parts), strict=True)
        ]

    numbers = rng.integers(1000, 9999, len(claims))
    frame = claims.assign(
        a=joined("Maria John Wei Abebe Fatima Ngozi Sven", "Okafor Silva Novak Tanaka Berg Rossi Haile"),
        b=[f"user{number}@example.org" for number in numbers],
        c=[f"+44 20 7946 {number}" for number in numbers],
        d=[f"{number} Mill Road" for number in numbers],
        Telefon=numbers + 25_000_000,
        part=joined("Front Rear Left Right Upper", "Door Bumper Mirror Wing Lamp Panel"),
        **{"Garage Name": joined("City Star Quick Royal", "Motors Repairs Autos")},
    )
    assert book_of(from_frame(frame)).personal == ["a", "b", "c", "d", "Telefon"]


def test_recent_periods_are_immature_only_where_they_are_less_decided(claims, rng):
    recent = claims.Reported >= "2021-07-01"
    blank = rng.random(len(claims)) < np.where(recent, 0.7, 0.1)
    table = from_frame(claims.assign(Outcome=claims.Outcome.mask(blank)))
    assert maturity.immature_from(table, "Outcome") == ("Reported", pd.Timestamp("2021-07-01"))
    evenly = from_frame(claims.assign(Outcome=claims.Outcome.mask(rng.permutation(blank))))
    assert maturity.findings(evenly, "Outcome") == ()


def test_a_file_of_settled_claims_is_noticed_and_so_are_open_ones(claims, rng):
    frame = claims.assign(Settled=claims.Reported + days(rng.exponential(300, len(claims))))
    still_open = frame.Settled > frame.Reported.max()

    def codes(frame):
        return {finding.code for finding in maturity.findings(from_frame(frame), "Cost")}

    assert codes(frame) == set()
    assert codes(frame[~still_open]) == {"settled_only"}
    assert codes(frame.assign(Settled=frame.Settled.mask(still_open))) == {"open_claims", "immature_periods"}
