"""Seeded properties of scores, over random small books. CLAIMDASH_BOOKS asks for more of them."""

import os

import numpy as np
import pandas as pd
import pytest

from claimdash import verdict
from claimdash.comparing.scores import score_of
from claimdash.explaining.effects import effect
from claimdash.explaining.relativities import relativities
from tests.modelling.making import book, run_of

BOOKS = int(os.environ.get("CLAIMDASH_BOOKS", 6))
MODELS = ["linear", "forest"]


def skill(run, model):
    """In points of AUC or accuracy, or as the share of the deviance that is explained."""
    own, blind = score_of(run, model), score_of(run, "baseline")
    return own - blind if run.target.classes else 1 - own / blind


def numbered(frame, random):
    return frame.assign(**{"Unnamed: 0": random.permutation(len(frame)) + 1})


def renamed(frame, random):
    return frame.rename(columns={name: f"Field {chr(65 + at)}" for at, name in enumerate(frame.columns[:-1])})


def shuffled(frame, random):
    return frame.sample(frac=1, random_state=random)


def copied(frame, random):
    return numbered(shuffled(pd.concat([frame] * random.integers(2, 4)), random), random)


def with_money(frame, random):
    rows = len(frame)
    cost = frame["Cost"] if "Cost" in frame else random.lognormal(7, 1, rows) * (frame["Status"] == "Settled")
    share = np.where(random.random(rows) < 0.7, 1, random.random(rows) * (random.random(rows) < 0.5))
    reserve = cost * (1 - share) * random.lognormal(0, 0.3, rows)
    return frame.assign(Paid=(cost * share).round(2), Reserve=reserve.round(2))


@pytest.mark.parametrize("seed", range(BOOKS))
def test_changes_that_add_no_knowledge_move_no_score(seed):
    frame, target = book(seed)
    plain = run_of(frame, target, MODELS, folds=5)
    for change in (numbered, renamed, shuffled, copied, with_money):
        run = run_of(change(frame, np.random.default_rng(seed)), target, MODELS, folds=5)
        assert run.target.deciding == plain.target.deciding
        for model in MODELS:
            moved = skill(run, model) - skill(plain, model)
            # Other folds alone move a score by up to 0.04. Copies also make a forest's leaves too small.
            assert (-0.08 if change is copied else -0.05) < moved < 0.05, (change.__name__, model)


def test_a_random_target_seldom_wins_and_never_loses_by_far():
    runs = [run_of(*book(1000 + seed, 0), ["linear", "tree"], folds=5) for seed in range(10 * BOOKS)]
    assert np.mean([verdict(run).best != "baseline" for run in runs]) <= 0.05
    assert min(skill(run, model) for run in runs for model in run.trained) > -0.12
    assert abs(np.mean([skill(run, "linear") for run in runs])) < 0.015


@pytest.mark.parametrize("seed", range(BOOKS))
def test_a_planted_effect_is_found_at_its_true_size(seed):
    random = np.random.default_rng(seed)
    frame = pd.concat([book(2 * (8 * seed + part) + 1, 0)[0][["Cause", "Cost"]] for part in range(8)])
    size, team = random.uniform(1.3, 3), random.choice(["North", "South"], len(frame), p=[0.7, 0.3])
    frame = frame.assign(Team=team, Cost=(frame["Cost"] * np.where(team == "South", size, 1)).round(2))
    run = run_of(frame, "Cost", ["linear"])
    top = relativities(run).table.iloc[0]
    assert (top["Level"], top["Effect"]) == ("South", pytest.approx(size, rel=0.08))
    alone = effect(run, "linear", "Team", None).set_index("Level")["Alone"]
    assert alone["South"] / alone["North"] == pytest.approx(size, rel=0.1)
