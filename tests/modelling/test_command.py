import io
import json
from dataclasses import replace

import pandas as pd
import pytest

from claimdash import plan_study, read
from claimdash.cli import main, study_options
from claimdash.project import file as project
from tests.modelling.making import claims


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "claims.csv"
    path.write_text(
        "Motor claims\n\n" + claims(300).assign(Years=0.5).to_csv(index=False), "utf-8", newline=""
    )
    return str(path)


def test_json_and_predictions_agree_with_the_file(file, tmp_path, capsys):
    out = tmp_path / "out.csv"
    options = ["--target", "Status", "--models", "tree", "--folds", "3", "--json", "--predictions", str(out)]
    assert main(["compare", file, *options]) == 0
    printed, lines = json.loads(capsys.readouterr().out), pd.read_csv(out)
    assert {"task", "rows", "inputs", "left_out", "models", "verdict", "findings"} <= set(printed)
    assert list(lines) == ["row", "fold", "actual", "baseline", "tree"]
    assert (
        lines["row"].tolist() == list(range(4, 304))
        and lines["actual"].tolist() == claims(300)["Status"].tolist()
    )
    right = (lines["tree"] == lines["actual"]).groupby(lines["fold"]).mean()
    assert [fold["accuracy"] for fold in printed["models"][1]["folds"]] == pytest.approx(right.tolist())
    assert printed["models"][1]["scores"]["accuracy"] == pytest.approx(right.mean())


@pytest.mark.parametrize(
    "choices",
    [
        {
            "target": "Status",
            "drop": ["Branch"],
            "keep": ["Years"],
            "holdout": 0.3,
            "seed": 4,
            "published": True,
        },
        {
            "target": "Status",
            "moment": "arrival",
            "later": ("Branch",),
            "before": ("Loss Date", "2023-01-01"),
            "folds": 2,
        },
        {
            "target": "Cost",
            "exposure": "Years",
            "estimate": "Size",
            "cap": 0.9,
            "time": "Loss Date",
            "trials": 2,
        },
        {
            "target": "Cost",
            "bands": "thirds",
            "top_inputs": 2,
            "settings": {"tree": {"criterion": "entropy"}},
        },
    ],
)
def test_a_studys_command_line_repeats_it(file, tmp_path, choices):
    study, saved = plan_study(read(file), models=["tree"], **choices), str(tmp_path / "p.claimdash")
    assert main(["compare", file, *study_options.words(study.pinned()), "--save", saved]) == 0
    assert project.load(saved).runs[0].plan == replace(study, study=study.pinned())
    assert main(["compare", file, "--like", saved, "--save", saved]) == 0
    assert project.load(saved).runs[0].plan == replace(study, study=study.pinned())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--target"),
        (["--target", "Nope"], 'no column "Nope"'),
        (["--target", "Status", "--models", "magic"], "forest"),
        (["--target", "Cost", "--bands", "a,b"], "--bands"),
        (["--target", "Status", "--time", "Loss Date", "--holdout", "0.2"], "only one way"),
        (["--target", "Status", "--predictions", "{file}"], "input files"),
        (["--target", "Status", "--save", "{file}/no/p.claimdash"], "folder"),
    ],
)
def test_bad_input_gets_one_message(file, options, message, capsys):
    assert main(["compare", file, *(option.format(file=file) for option in options)]) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1 and not printed.out


def test_an_output_that_cannot_carry_a_name_still_gets_the_table(tmp_path, monkeypatch):
    claims(50).rename(columns={"Size": "理赔"}).to_csv(tmp_path / "claims.csv", index=False)
    monkeypatch.setattr("sys.stdout", output := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["profile", str(tmp_path / "claims.csv")]) == 0
    assert b"\\u7406" in output.buffer.getvalue()
