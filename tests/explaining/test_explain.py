import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from claimdash.explaining import segments
from claimdash.explaining.effects import effect
from claimdash.explaining.importance import importance
from claimdash.explaining.tree_rules import tree_rules


@pytest.mark.parametrize("target", ["Fraud", "Cost"])
@pytest.mark.parametrize("model", ["boosting", "linear"])
def test_importance_finds_planted_effects_and_gives_noise_nothing(runs, target, model):
    found = importance(runs[target], model).set_index("Columns")
    assert set(found.index[:2]) == {"Cause", "Age and Licence Years"}
    assert (found["Lowest"][:2] > 0).all()
    assert found["Loss"][2:].abs().max() < 0.1 * found["Loss"].iloc[1]


def test_an_effect_stands_beside_a_plain_average(runs, claims):
    found = effect(runs["Cost"], "boosting", "Cause", None).set_index("Level")
    totals = claims.groupby("Cause")[["Cost", "Exposure"]].sum()
    assert found["Actual"].to_dict() == pytest.approx((totals["Cost"] / totals["Exposure"]).to_dict())
    assert found["Alone"]["Theft"] / found["Alone"]["Glass"] == pytest.approx(np.e, rel=0.1)
    noise = effect(runs["Cost"], "boosting", "Noise", None)["Alone"]
    assert noise.max() / noise.min() < 1.1


def test_the_planted_weak_segment_is_found_and_no_other(runs, claims):
    run = runs["Status"]
    found = segments.weakest(run, "boosting")
    assert found[["Column", "Level"]].to_numpy().tolist() == [["Branch", "West"]]
    right = (run.predicted("boosting") == run.actual)[claims["Branch"] == "West"]
    assert (found["Claims"][0], found["Score"][0]) == (len(right), pytest.approx(right.mean()))
    assert segments.weakest(runs["Cost"], "boosting").empty


def test_a_segments_auc_is_scikit_learns(runs, claims):
    run, north = runs["Fraud"], claims["Branch"] == "North"
    level = segments.by_column(run, "linear", "Branch").set_index("Level").loc["North"]
    assert level["Score"] == pytest.approx(roc_auc_score(run.actual[north], run.output("linear")[north, 1]))
    assert level["Low"] < level["Score"] < level["High"]


def meeting(frame, clause):
    """Reads a rule's clause as a person would."""
    name, said = clause.split(" is ", 1)
    cells = frame[name]
    if not pd.api.types.is_numeric_dtype(cells):
        named = cells.isin(re.split(r"not |none of |, | or ", said))
        return ~named if said.startswith(("not ", "none of ")) else named
    figures = [float(figure.replace(",", "")) for figure in re.findall(r"-?[\d,.]+", said)]
    if "under" in said:
        return (cells < figures[-1]) & (cells >= figures[0] if len(figures) > 1 else True)
    return cells >= figures[0] if "or more" in said else cells == figures[0]


@pytest.mark.parametrize("target", ["Status", "Cost"])
def test_tree_rules_pick_out_the_claims_that_they_count(runs, claims, target):
    rules = tree_rules(runs[target])
    assert len(rules) > 3
    for rule in rules.itertuples():
        met = np.all([meeting(claims, clause) for clause in rule.When.split("; and ")], axis=0)
        assert met.sum() == pytest.approx(rule.Claims, abs=2), rule.When
