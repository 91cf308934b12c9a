"""A study is declared once, and every way in checks it."""

import inspect
import json
import zipfile
from dataclasses import fields

import msgspec
import numpy as np
import pytest

from claimdash import ClaimdashError, Study, plan_study, train
from claimdash.cli import main
from claimdash.project import file as project
from claimdash.reading import from_frame
from tests.modelling.making import statuses


def test_plan_study_shows_every_option_by_name():
    parameters = inspect.signature(plan_study).parameters
    assert list(parameters) == ["table", *(each.name for each in fields(Study))]
    assert (parameters["seed"].default, parameters["drop"].default) == (0, ())
    with pytest.raises(TypeError, match="fols"):
        plan_study(from_frame(statuses()), "Status", fols=3)


@pytest.mark.parametrize(
    "option",
    [
        {"moment": "arival"},
        {"task": "classes"},
        {"folds": "3"},
        {"folds": 2.5},
        {"folds": 21},
        {"drop": "Branch"},
        {"models": "linear"},
        {"holdout": 20},
        {"bands": "halves"},
        {"bands": [float("nan")]},
        {"before": ("Loss Date", "July")},
        {"published": "no"},
        {"settings": {"svm": 3}},
        {"seed": object()},
    ],
    ids=lambda option: next(iter(option)),
)
def test_a_mistyped_value_is_an_error(option):
    with pytest.raises(ClaimdashError, match=f"(?i){next(iter(option))} cannot be"):
        Study("Status", **option)


def test_a_study_is_hashable_and_turns_into_json_and_back():
    study = Study(
        "Cost", drop=["A"], folds=np.int64(3), group=None, settings={"svm": {"C": 3.0, "width": 2.0}}
    )
    same = Study("Cost", drop=("A",), folds=3, group=None, settings={"svm": {"width": 2.0, "C": 3.0}})
    assert len({study, same, Study("Cost")}) == 2
    assert msgspec.json.decode(study.to_json(), type=Study) == study
    assert train(from_frame(statuses()), Study("Status", models=["tree"], folds=2)).trained == ["tree"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    statuses(300).to_csv(folder / "claims.csv", index=False)
    words = ["--target", "Status", "--models", "tree", "--time", "Loss Date", "--drop", "Branch"]
    assert main(["compare", str(folder / "claims.csv"), *words, "--save", str(folder / "p.claimdash")]) == 0
    return str(folder / "claims.csv"), str(folder / "p.claimdash")


@pytest.mark.parametrize(
    ("words", "validation", "left_out"),
    [
        (["--drop", "Cause"], "time", {"Cause", "Branch"}),
        (["--keep", "Branch"], "time", set()),
        (["--holdout", "0.3"], "holdout", {"Branch"}),
        (["--target", "Size"], "time", {"Branch", "Status"}),
    ],
)
def test_options_change_a_saved_study(saved, tmp_path, words, validation, left_out):
    assert (
        main(["compare", saved[0], "--like", saved[1], *words, "--save", str(tmp_path / "q.claimdash")]) == 0
    )
    plan = project.load(tmp_path / "q.claimdash").run.plan
    assert (plan.study.validation, set(plan.left_out)) == (validation, left_out)


@pytest.mark.parametrize(
    "edit",
    [
        lambda run: run["plan"].update(models=["magic"]),
        lambda run: run["plan"].update(exposure="Nope"),
        lambda run: run["plan"].update(task="regression"),
        lambda run: run["plan"]["study"].update(moment="arival"),
        lambda run: run["plan"]["study"].update(time="Nope"),
        lambda run: run["target"].update(deciding="luck"),
        lambda run: run["target"].update(rare=7),
        lambda run: run["target"].update(classes=["Paid"]),
        lambda run: run.update(fold_names=["1", "2", "3"]),
        lambda run: run["results"]["tree"].update(blends=[{"forest": 1}]),
        lambda run: run["results"]["tree"].update(settings=[{"wings": 2}]),
    ],
)
def test_a_project_edited_by_hand_gets_one_message(saved, tmp_path, capsys, edit):
    with zipfile.ZipFile(saved[1]) as old, zipfile.ZipFile(tmp_path / "p", "w") as new:
        manifest = json.loads(old.read(project.MANIFEST))
        edit(manifest["runs"][0])
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == project.MANIFEST else old.read(name))
    assert main(["predict", str(tmp_path / "p"), saved[0], "--out", str(tmp_path / "o.csv")]) == 2
    assert "is damaged" in capsys.readouterr().err
