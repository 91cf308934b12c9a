"""Planted columns have names that mean nothing, so that only their values can tell."""

import numpy as np
import pandas as pd
import pytest

from claimdash.leakage.inputs import left_out
from claimdash.reading import from_frame


def giveaways(frame, target):
    return {name for name, why in left_out(from_frame(frame), target).items() if why.code == "giveaway"}


def noisy(rng, labels, share):
    return np.where(rng.random(len(labels)) < share, rng.permutation(labels), labels)


def money(rng, frame):
    return rng.lognormal(6, 1, len(frame)).round(2)


CLASS_GIVEAWAYS = {
    "a recoded copy": lambda f, rng: f.Outcome.map({"Paid": "a", "Declined": "b", "Withdrawn": "c"}),
    "a copy with slips": lambda f, rng: noisy(rng, f.Outcome.to_numpy(), 0.04),
    "many codes for each class": lambda f, rng: f.Outcome.str[0] + rng.integers(0, 60, len(f)).astype(str),
    "numeric codes": lambda f, rng: rng.integers(0, 15, len(f)) * 2 + (f.Outcome == "Paid"),
    "zero for one class": lambda f, rng: np.where(f.Outcome == "Declined", 0, money(rng, f)),
    "empty for one class": lambda f, rng: np.where(f.Outcome == "Declined", np.nan, money(rng, f)),
    "filled for the rare class": lambda f, rng: np.where(f.Outcome == "Withdrawn", money(rng, f), np.nan),
    "filled for most of the rare class": lambda f, rng: np.where(
        (f.Outcome == "Withdrawn") & (rng.random(len(f)) < 0.7), money(rng, f), 0
    ),
    "a value for most of the rare class": lambda f, rng: np.where(
        (f.Outcome == "Withdrawn") & (rng.random(len(f)) < 0.7), "c", rng.choice(["a", "b"], len(f))
    ),
    "a date for one class": lambda f, rng: f.Reported.where(f.Outcome == "Paid"),
    "a stand-in for one class": lambda f, rng: np.where(f.Outcome == "Declined", 1, money(rng, f)),
    "a range for the rare class": lambda f, rng: rng.normal(0, 1, len(f)) + 9 * (f.Outcome == "Withdrawn"),
    "a word in a note": lambda f, rng: [
        f"file {'refused' if outcome == 'Declined' else 'seen'} by desk {rng.integers(900)} on day "
        f"{rng.integers(9)}"
        for outcome in f.Outcome
    ],
}
FAIR_FOR_CLASSES = {
    "a strong category": lambda f, rng: noisy(rng, f.Outcome.to_numpy(), 0.25),
    "a strong score": lambda f, rng: rng.normal(0, 1, len(f)) + 2.5 * (f.Outcome == "Paid"),
    "a strong score for the rare class": lambda f, rng: (
        rng.normal(0, 1, len(f)) + 3 * (f.Outcome == "Withdrawn")
    ),
    "a sign that the rare class shares": lambda f, rng: (
        (f.Outcome == "Withdrawn") | (rng.random(len(f)) < 0.05)
    ),
    "one sure but small group": lambda f, rng: np.where(
        (f.Outcome == "Paid") & (rng.random(len(f)) < 0.4), "a", "b"
    ),
    "a thousand values": lambda f, rng: np.char.add("v ", rng.integers(0, 1000, len(f)).astype(str)),
}


@pytest.mark.parametrize("case", CLASS_GIVEAWAYS)
def test_a_column_that_reveals_a_class_is_left_out(claims, rng, case):
    assert giveaways(claims.assign(x=CLASS_GIVEAWAYS[case](claims, rng)), "Outcome") == {"x"}


@pytest.mark.parametrize("case", FAIR_FOR_CLASSES)
def test_a_fair_predictor_of_a_class_stays(claims, rng, case):
    assert giveaways(claims.assign(x=FAIR_FOR_CLASSES[case](claims, rng)), "Outcome") == set()


AMOUNT_GIVEAWAYS = {
    "another currency": lambda f, rng: (f.Cost * 1.17).round(2),
    "thousands": lambda f, rng: (f.Cost / 1000).round(1),
    "its logarithm": lambda f, rng: np.log(f.Cost),
    "less a deductible": lambda f, rng: (f.Cost - 500).clip(0),
    "a copy for most rows": lambda f, rng: np.where(rng.random(len(f)) < 0.85, f.Cost, money(rng, f)),
    "bands": lambda f, rng: pd.cut(f.Cost, [0, 500, 3000, np.inf], labels=["s", "m", "l"]).astype(str),
    "a large-loss flag": lambda f, rng: f.Cost > 15_000,
    "a rate": lambda f, rng: f.Cost / f.Age,
}


@pytest.mark.parametrize("case", AMOUNT_GIVEAWAYS)
def test_a_column_made_from_the_amount_is_left_out(claims, rng, case):
    assert giveaways(claims.assign(x=AMOUNT_GIVEAWAYS[case](claims, rng)), "Cost") == {"x"}


@pytest.mark.parametrize("name", ["x", "Estimated Loss"])
def test_a_good_estimate_stays(claims, rng, name):
    estimate = (claims.Cost * rng.lognormal(0, 0.15, len(claims))).round(-1)
    estimate = np.where(rng.random(len(claims)) < 0.3, claims.Cost, estimate)
    assert giveaways(claims.assign(**{name: estimate}), "Cost") == set()


def test_the_parts_of_an_amount_and_their_parts_are_left_out(claims, rng):
    frame = claims.assign(a=money(rng, claims), b=money(rng, claims), d=money(rng, claims))
    frame = frame.assign(c=frame.a + frame.b, Cost=frame.a + frame.b + frame.d)
    assert giveaways(frame, "Cost") == {"a", "b", "c", "d"}


def test_a_giveaway_cannot_be_rebuilt_from_its_sum(claims, rng):
    frame = claims.assign(a=np.where(claims.Outcome == "Withdrawn", money(rng, claims), 0))
    frame = frame.assign(b=frame.a + frame.Cost)
    assert giveaways(frame, "Outcome") == {"a", "b"}
    assert len(giveaways(frame.drop(columns="a"), "Outcome") & {"b", "Cost"}) == 1


def test_an_empty_cell_that_splits_the_classes_in_two_is_a_giveaway(claims, rng):
    stage = rng.choice(list("abcd"), len(claims))
    frame = claims.assign(y=stage, x=np.where(np.isin(stage, ["a", "b"]), money(rng, claims), np.nan))
    assert giveaways(frame, "y") == {"x"}


def test_sampling_keeps_a_rare_class(rng):
    rare = np.zeros(200_000, bool)
    rare[rng.choice(len(rare), 12, replace=False)] = True
    frame = pd.DataFrame({"y": rare, "x": np.where(rare, 50.0, 0), "z": rng.random(len(rare))})
    assert giveaways(frame, "y") == {"x"}


@pytest.mark.parametrize("rows", [12, 40, 300])
def test_chance_flags_nothing(rng, rows):
    frame = pd.DataFrame({f"n{index}": rng.lognormal(5, 1, rows).round(2) for index in range(30)})
    for index in range(30):
        frame[f"c{index}"] = np.char.add("v ", rng.integers(0, 2 + index, rows).astype(str))
        frame[f"s{index}"] = np.where(rng.random(rows) < 0.05, 1.5, 0)
    assert [giveaways(frame, target) for target in ("c0", "c9", "s0", "n0")] == [set()] * 4


def test_many_rows_of_one_claim_do_not_make_its_details_giveaways(claims, rng):
    frame = claims.head(300).assign(Town=np.char.add("town ", rng.integers(0, 5000, 300).astype(str)))
    payments = frame.loc[frame.index.repeat(8)].assign(Cost=lambda rows: money(rng, rows))
    assert giveaways(payments, "Outcome") == set()


def test_the_cutoff_decides_which_columns_are_too_empty(claims, rng):
    table = from_frame(claims.assign(x=claims.Age.where(np.arange(len(claims)) % 10 < 6), same="a"))
    assert {name: why.code for name, why in left_out(table, "Outcome").items()} == {
        "Claim No": "identifier",
        "same": "constant",
    }
    assert left_out(table, "Outcome", missing_cutoff=0.3)["x"].code == "mostly_empty"


TSA = {"Claim Number": "identifier", "Close Amount": "giveaway"}
DATACAR = {"numclaims": "giveaway", "X_OBSTAT_": "constant"}


@pytest.mark.parametrize(
    ("file", "target", "expected"),
    [
        ("tsa-2007-2009.xls", "Disposition", TSA | {"Status": "giveaway"}),
        ("tsa-2007-2009.xls", "Status", TSA | {"Disposition": "giveaway"}),
        ("tsa-2014.xls", "Disposition", TSA),
        ("tsa-2015.xlsx", "Disposition", TSA),
        ("carclaims.csv", "FraudFound", {"PolicyNumber": "identifier"}),
        ("datacar.csv", "clm", DATACAR | {"claimcst0": "giveaway"}),
        ("datacar.csv", "claimcst0", DATACAR | {"clm": "giveaway"}),
        ("aus-injury.csv", "AggClaim", dict.fromkeys(["FinDate", "FinMth", "OpTime"], "hindsight")),
        (
            "anu-travel.csv",
            "Status",
            {"Last Trans Date": "hindsight", "Outstanding Reserve": "giveaway", "Incurred Loss": "giveaway"},
        ),
    ],
)
def test_real_files(real_table, file, target, expected):
    assert {
        name: why.code for name, why in left_out(real_table(file), target, missing_cutoff=1).items()
    } == expected
