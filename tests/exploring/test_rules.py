import json

import numpy as np
import pandas as pd
import pytest

from claimdash.cli import main
from claimdash.exploring.patterns.conditions import band_codes, bands
from claimdash.exploring.patterns.rules import MOST_CONDITIONS, find_rules
from claimdash.reading import from_frame


def planted(rows=6_000):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "Branch": rng.choice(["North", "South", "East", "West"], rows),
            "Cause": rng.choice(["Glass", "Theft", "Fire", "Flood"], rows),
            "Cover": rng.choice(["Full", "Basic"], rows),
            "Age": rng.integers(18, 80, rows),
            "Paid": rng.lognormal(7, 1, rows).round(2),
            "Reserve": rng.lognormal(7, 1, rows).round(2),
        }
    )
    denied = (frame["Branch"] == "East") & (frame["Cause"] == "Theft")
    frame["Outcome"] = np.where(rng.random(rows) < np.where(denied, 0.85, 0.15), "Denied", "Accepted")
    young = (frame["Age"] < 33) & (frame["Cover"] == "Basic")
    frame["Lawyer"] = np.where(rng.random(rows) < np.where(young, 0.7, 0.1), "Yes", "No")
    frame["Age Band"] = pd.cut(frame["Age"], [0, 30, 50, 99], labels=["Young", "Middle", "Old"]).astype(str)
    return frame.assign(Incurred=frame["Paid"] + frame["Reserve"], Office=frame["Branch"] + " office")


def named(rule):
    return {condition.column for condition in (*rule.when, rule.then)}


def test_planted_rules_are_found_and_definitions_are_not():
    rules = find_rules(from_frame(planted())).rules
    assert "When Branch is East and Cause is Theft, then Outcome is Denied" in [
        str(rule) for rule in rules[:4]
    ]
    assert {"Age", "Cover", "Lawyer"} in [named(rule) for rule in rules[:4]]
    for rule in rules:
        assert named(rule) & {"Outcome", "Lawyer"} and not named(rule) & {"Paid", "Reserve", "Incurred"}, str(
            rule
        )


def test_with_a_target_the_planted_rule_stands_alone():
    (rule,) = find_rules(from_frame(planted()), "Outcome").rules
    assert rule.confidence == pytest.approx(0.85, abs=0.05)


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_columns_give_no_rule(seed):
    rng = np.random.default_rng(seed)
    table = from_frame(planted().apply(lambda cells: rng.permutation(cells.to_numpy())))
    assert find_rules(table).rules == find_rules(table, "Outcome").rules == ()


def test_a_wide_file_is_searched_within_the_limit_and_keeps_what_matters_to_the_target():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(3_000, 150))).add_prefix("Noise ")
    found = find_rules(from_frame(noise.join(planted(3_000))), "Outcome")
    assert found.passed_over > 100 and len(found.searched) < MOST_CONDITIONS / 2
    assert "Cause" in named(found.rules[0])


def test_fraud_rules_involve_fault_and_policy_type_and_equal_a_plain_count(real_table, real_data):
    rules = find_rules(real_table("carclaims.csv"), "FraudFound").rules
    assert "Fault" in named(rules[0]) and named(rules[0]) & {"PolicyType", "BasePolicy"}
    frame = pd.read_csv(real_data / "carclaims.csv", keep_default_na=False)
    for rule in rules:
        met = frame
        for each in rule.when:
            cells = met[each.column]
            low, high = (each.low or -np.inf), (each.high or np.inf)
            met = met[cells == each.values[0] if each.values else (cells >= low) & (cells < high)]
        assert (rule.claims, rule.hits) == (len(met), (met["FraudFound"] == rule.then.values[0]).sum())


@pytest.mark.parametrize("seed", range(5))
def test_bands_hold_every_value_once(seed):
    rng = np.random.default_rng(seed)
    amounts = rng.lognormal(seed - 1, 2, 500) * (rng.random(500) < 0.2 * (seed + 1))
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10 * 5**seed, size=500), "D")
    frame = pd.DataFrame({"Paid": amounts, "Change": rng.normal(size=500).round(seed), "Date": dates})
    for name in frame:
        found = bands(frame[name], 6)
        assert (sum(band.holds(frame).astype(int) for band in found) == 1).all()
        assert band_codes(frame, found).max() < len(found)


def test_the_command_line_prints_all_three(tmp_path, capsys):
    planted(2_000).to_csv(tmp_path / "claims.csv", index=False)
    assert main(["patterns", str(tmp_path / "claims.csv"), "--target", "Outcome", "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert sum(group["claims"] for group in document["groups"]) == document["rows"] == 2_000
    assert document["rules"][0]["then"] == "Outcome is Denied"
    assert main(["patterns", str(tmp_path / "claims.csv")]) == 0
    assert "Outcome is Denied" in capsys.readouterr().out
    assert main(["patterns", str(tmp_path / "claims.csv"), "--target", "Nothing"]) == 2
