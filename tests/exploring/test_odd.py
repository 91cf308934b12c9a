import numpy as np
import pandas as pd
import pytest

from claimdash.exploring.patterns.odd import find_odd_claims
from claimdash.reading import from_frame
from claimdash.synthetic.motor import accidents


@pytest.fixture
def claims():
    return accidents(np.random.default_rng(0), 6_000).rename(columns={"Cost": "Paid"}).round({"Paid": 2})


def reasons(frame):
    return find_odd_claims(from_frame(frame)).set_index("position")["reason"]


def test_planted_odd_claims_are_in_the_top_two_per_cent(claims):
    glass = claims[claims["Cause"] == "Windscreen"].sample(40, random_state=0).index
    dear, late, uncovered, old = glass[:15], glass[15:25], glass[25:33], glass[33:]
    claims.loc[dear, "Paid"] *= 14
    claims.loc[late, "Loss Date"] -= pd.Timedelta(days=600)
    claims.loc[uncovered, "Cover"] = "Third party"
    claims.loc[old, "Driver Age"] = 140
    found = reasons(claims)
    assert len(found) <= 0.02 * len(claims)
    assert glass.isin(found.index).mean() >= 0.9
    assert (claims.loc[dear, "Paid"] < claims["Paid"].quantile(0.97)).all(), "odd only beside their peers"
    assert found.reindex(dear).dropna().str.contains("times the usual .* where Cause is Windscreen").all()
    assert found.reindex(late).dropna().str.contains("days after Loss Date").all()


def test_a_loss_claimed_twice_is_found_without_naming_the_claimant(claims):
    again = claims.iloc[[10, 20]].assign(**{"Claim Number": ["CL-900001", "CL-900002"]})
    again["Loss Date"] += pd.to_timedelta([0, 1], "D")
    found = reasons(pd.concat([claims, again], ignore_index=True))
    twins = found[found.str.contains("under another Claim Number")]
    assert set(twins.index) == {10, 20, 6_000, 6_001}
    assert "nearly" in twins[20] and "nearly" not in twins[10]
    assert not found.str.contains(r"Insured \d").any()


def test_plain_data_has_few_odd_claims():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"Paid": rng.lognormal(7, 1, 5_000), "Age": rng.normal(45, 9, 5_000)})
    assert len(reasons(frame)) < 10


def test_the_claim_of_three_trillion_is_among_the_first(real_table):
    table = real_table("tsa-2007-2009.xls")
    assert table.frame["Claim Amount"].idxmax() in find_odd_claims(table)["position"].head(3).tolist()
