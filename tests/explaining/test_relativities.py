"""The rating table, against statsmodels."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from claimdash.charts.comparing.amounts import relativities as relativities_chart
from claimdash.explaining.relativities import relativities
from claimdash.export import report
from claimdash.project.project import Project
from tests.modelling.making import run_of

LOG = sm.families.links.Log()


@pytest.fixture(scope="module")
def frame():
    random, rows = np.random.default_rng(4), 4000
    team = random.choice(["A", "B", "C"], rows, p=[0.2, 0.5, 0.3])
    injury = random.choice(["Cut", "Back", "Head"], rows, p=[0.8, 0.14, 0.06])
    first = (random.lognormal(7, 1, rows) * np.where(injury == "Head", 3, 1)).round(2)
    age, years = random.integers(18, 80, rows), random.uniform(0.2, 1, rows).round(2)
    risk = (
        np.where(team == "C", 1.5, 1) * np.where(injury == "Head", 4, 1) * 1.005**age * (first / 1000) ** 0.6
    )
    columns = {"Team": team, "Injury": injury, "Estimate": first, "Age": age, "Years": years}
    return pd.DataFrame(columns), risk, random


@pytest.mark.parametrize(
    ("family", "outcome"),
    [
        (
            sm.families.Gamma(LOG),
            lambda risk, years, random: 500 * risk * random.gamma(2, size=len(risk)) + 1,
        ),
        (sm.families.Poisson(LOG), lambda risk, years, random: random.poisson(0.1 * risk * years)),
        (
            sm.families.Tweedie(LOG, 1.5),
            lambda risk, years, random: random.gamma(random.poisson(0.1 * risk * years), 900),
        ),
    ],
    ids=["gamma", "Poisson", "Tweedie"],
)
def test_relativities_and_intervals_equal_statsmodels(frame, family, outcome):
    frame, risk, random = frame
    frame = frame.assign(Outcome=np.round(outcome(risk, frame["Years"], random), 2))
    exposed = frame["Outcome"].min() == 0
    run = run_of(
        frame, "Outcome", ["linear"], task="regression", exposure="Years" if exposed else None, drop=["Years"]
    )
    weights = frame["Years"] if exposed else np.ones(len(frame))
    formula = "rate ~ C(Team, Treatment('B')) + C(Injury, Treatment('Cut')) + np.log2(Estimate) + I(Age / 10)"
    fitted = smf.glm(
        formula, frame.assign(rate=frame["Outcome"] / weights), family=family, var_weights=weights
    )
    fitted = fitted.fit(scale="X2")
    expected = np.exp(pd.concat([fitted.params, fitted.conf_int()], axis=1)).to_numpy()[1:]
    table = relativities(run).table
    ours = table.set_index("Level").loc[["A", "C", "Back", "Head", "Twice as much", "10 more"]]
    assert ours[["Effect", "Low", "High"]].to_numpy() == pytest.approx(expected, rel=1e-3)
    assert ours.loc["C", "Claims"] == (frame["Team"] == "C").sum()
    assert table["Level"][0] == "Head" and {"B (base)", "Cut (base)"} <= set(table["Level"])


def test_a_repeated_column_and_a_level_with_no_loss_spoil_nothing(frame, tmp_path):
    frame, risk, random = frame
    cost = (500 * risk * random.gamma(2, size=len(risk))).round(2) * (frame["Injury"] != "Back")
    run = run_of(
        frame.assign(Office=frame["Team"] + " house", Cost=cost),
        "Cost",
        ["linear"],
        exposure=None,
        keep=["Injury"],
    )
    effects = relativities(run).table.set_index("Level")["Effect"]
    assert (
        np.isnan(effects["C house"])
        and effects["Back"] < 0.001
        and effects["C"] == pytest.approx(1.5, rel=0.1)
    )
    (tmp_path / "r.xlsx").write_bytes(
        report.to_bytes(Project.of(run.table, [run]).reporting(added=(relativities_chart(run),)), ".xlsx")
    )
    assert any(
        name.startswith("The largest clear")
        for name in openpyxl.load_workbook(tmp_path / "r.xlsx").sheetnames
    )
