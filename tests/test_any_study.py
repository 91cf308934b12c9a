"""Random small tables and studies, through the whole product. Each ends in a result or our own error."""

import json
import os

import numpy as np
import pandas as pd
import pytest

from claimdash.charts.comparing import amounts, classes, scores
from claimdash.cli import main
from claimdash.comparing.scores import score_keys
from claimdash.modelling.catalogue import MODELS
from claimdash.project import file as project

SEEDS = range(int(os.environ.get("CLAIMDASH_STUDIES", 24)))


def random_table(random):
    rows = int(random.choice([12, 25, 40, 90, 250], p=[0.05, 0.15, 0.2, 0.3, 0.3]))

    def labels(names):
        shares = random.dirichlet(np.full(len(names), random.choice([0.4, 5])))
        return random.choice(names, rows, p=shares)

    def dates():
        days = random.integers(random.choice([1, 40, 2000]), size=rows)
        return (pd.Timestamp("2019-01-01") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d")

    money = (random.lognormal(6, random.choice([0.5, 3]), rows)).round(2)
    columns = {
        "Status": labels(["Open", "Closed", "=1+1", "<b>Re-open</b>"][: random.integers(2, 5)]),
        "Paid": money * (random.random(rows) < random.choice([0.05, 0.5, 1])),
        "Movement": random.normal(0, 1000, rows).round(2),
        "Claim Count": random.poisson(random.choice([0.1, 2]), rows),
        "Exposure": random.choice([0, 0.25, 0.5, 1], rows, p=[0.04, 0.3, 0.3, 0.36]),
        "Policy Number": [f"P{number:04}" for number in random.integers(rows, size=rows)],
        "Loss Date": dates(),
        "Report Date": dates(),
        "Year": random.integers(2019, random.integers(2020, 2024), rows),
        "Model": labels(list("ABCDEFGH")),
        "Description": [
            " ".join(random.choice(["lost", "bag", "ring", "理赔", "wet"], 5)) for _ in range(rows)
        ],
        "Fold": 7,
    }
    kept = [name for name in columns if random.random() < 0.75 or name in ("Status", "Paid")]
    frame = pd.DataFrame(columns)[kept].astype(object)
    return frame.mask(
        random.random(frame.shape)
        < random.choice([0, 0, 0.05, 0.4, 0.95], frame.shape[1], p=[0.4, 0.3, 0.15, 0.1, 0.05])
    )


def random_study(random, frame):
    target = random.choice([name for name in ("Status", "Paid", "Movement", "Claim Count") if name in frame])
    task = "classification" if target == "Status" or random.random() < 0.15 else "regression"
    suitable = [model for model, entry in MODELS.items() if task in entry.tasks]
    words = ["--target", target, "--models", ",".join(random.choice(suitable, 3)), "--task", task]
    words += ["--bands", "thirds"] * (task == "classification" and target != "Status")
    tests = [
        ["--folds", "2"],
        ["--folds", "5"],
        ["--holdout", "0.2"],
        ["--time", "Loss Date"],
        ["--time", "Year", "--folds", "2"],
    ]
    extras = [
        ["--published"],
        ["--top-inputs", "1"],
        ["--trials", "2"],
        ["--moment", "review"],
        ["--keep", "Policy Number"],
    ]
    extras += [["--group", "Model"], ["--missing-cutoff", "1"]]
    extras += [["--cap", "0.5"], ["--estimate", "Movement"]] * (task == "regression")
    absent = {"Loss Date", "Year", "Policy Number", "Model", "Movement"} - (set(frame) - {target})
    tests, extras = ([each for each in options if absent.isdisjoint(each)] for options in (tests, extras))
    return (
        words
        + tests[random.integers(len(tests))]
        + [word for extra in extras if random.random() < 0.12 for word in extra]
    )


def every_chart(run):
    shown = [scores.by_fold(run, key, zoomed=True) for key in score_keys(run)] + [
        scores.set_ups(run, [run, run])
    ]
    for model in [model for model in run.trained if model != "ensemble"][:1]:
        shown.append(scores.learning_curve(run, model))
        if run.target.classes:
            shown += [classes.matrices(run, (model,), 0, True), classes.curves(run, 0, "precision")]
        else:
            shown += [amounts.actual_against_expected(run, model, name) for name in run.plan.inputs]
    return shown + [amounts.relativities(run)] if "linear" in run.models and not run.target.classes else shown


def test_nearly_every_study_gives_a_result_and_the_rest_a_clear_error(tmp_path, capsys):
    refused = {seed: why for seed in SEEDS if (why := refusal(seed, tmp_path, capsys))}
    assert len(refused) <= len(SEEDS) / 8, refused


def refusal(seed, tmp_path, capsys):
    random = np.random.default_rng(seed)
    frame = random_table(random)
    file, saved, page, out = (str(tmp_path / name) for name in ("c.csv", "p.claimdash", "r.html", "o.csv"))
    frame.to_csv(file, index=False)
    assert main(["profile", file]) == 0
    capsys.readouterr()
    reports = ["--report", page, "--report", str(tmp_path / "r.xlsx")]
    study = random_study(random, frame)
    status = main(["compare", file, *study, "--json", "--save", saved, *reports])
    printed = capsys.readouterr()
    if status:
        assert status == 2 and printed.err.splitlines()[-1].startswith("claimdash: ")
        # Under 20 outcomes, a refusal is the promise.
        return printed.err.splitlines()[-1] if frame[study[1]].count() >= 20 else None
    summary = json.loads(printed.out, parse_constant=pytest.fail)
    assert [model["error"] for model in summary["models"] if model["error"]] == []
    run = project.load(saved).runs[0]
    for text in [summary["verdict"]["text"], *(chart.title for chart in every_chart(run))]:
        assert not {"nan", "nan%", "inf"} & set(text.replace(",", " ").replace(".", " ").split()), text
    if run.trained:
        assert main(["predict", saved, file, "--out", out]) == 0
        exposed = run.table.frame[run.plan.exposure].count() if run.plan.exposure else len(run.table)
        assert pd.read_csv(out)["prediction"].count() == exposed
    return None
