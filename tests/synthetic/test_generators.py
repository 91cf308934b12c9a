from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from claimdash.synthetic import contest, motor_claims, write_contest
from claimdash.synthetic.samples import samples


@pytest.fixture(scope="module")
def motor():
    return motor_claims(20_000)


def test_motor_claims_have_the_studys_shape(motor):
    assert motor.shape == (20_000, 58)
    assert (motor.isna().mean() > 0.85).sum() == 47
    shares = motor["Claim Status"].value_counts(normalize=True).sort_index()
    assert shares.to_numpy() == pytest.approx([0.38, 0.11, 0.13, 0.013, 0.36], abs=0.015)
    assert motor["Claim Number"].is_unique and not motor["Policy Number"].is_unique


def test_the_ledger_adds_up(motor):
    assert np.allclose(motor["Claim Paid Gross"] - motor["Recoveries"].fillna(0), motor["Net of Recoveries"])
    parts = motor[["Net of Recoveries", "Claims Expense Paid", "Change in Outstanding"]]
    assert np.allclose(parts.sum(axis=1), motor["Claim Incurred"])


def test_no_single_column_settles_the_status(motor):
    for name in motor.loc[:, "Estimated Loss":"Claim Incurred"]:
        tree = DecisionTreeClassifier(max_depth=5).fit(motor[[name]], motor["Claim Status"])
        assert tree.score(motor[[name]], motor["Claim Status"]) < 0.8, name


def test_a_seed_repeats():
    assert motor_claims(300, seed=4).equals(motor_claims(300, seed=4))
    assert not motor_claims(300, seed=4).equals(motor_claims(300, seed=5))


def test_contest_has_the_contests_shape_and_true_means():
    frame, means = contest(300_000)
    assert frame.shape == (300_000, 35)
    assert (frame["Claim_Amount"] > 0).mean() == pytest.approx(0.0073, abs=0.0005)
    assert means.sum() == pytest.approx(frame["Claim_Amount"].sum(), rel=0.15)
    assert set(frame["Calendar_Year"]) == {2005, 2006, 2007}
    assert not frame.duplicated(["Household_ID", "Vehicle", "Calendar_Year"]).any()
    assert (frame["Cat2"] == "?").any()


def test_contest_is_written_in_pieces(tmp_path):
    write_contest(tmp_path / "contest.csv", rows=2_500, piece=1_000)
    frame = pd.read_csv(tmp_path / "contest.csv")
    assert frame["Row_ID"].tolist() == list(range(1, 2_501))
    assert frame["Household_ID"].is_monotonic_increasing


def test_the_samples_have_their_generators_rows_and_columns():
    folder = Path(__file__).parents[2] / "data"
    for name, text in samples().items():
        saved, drawn = (folder / name).read_text().splitlines(), text.splitlines()
        assert (saved[0], len(saved)) == (drawn[0], len(drawn))
