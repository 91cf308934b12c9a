"""The manual's commands and examples work as printed."""

import re
import shlex
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from claimdash import checks, final_model, plan_study, read, train
from claimdash.cli import main
from claimdash.comparing.significance import corrected_t_test
from claimdash.export import report
from claimdash.modelling.catalogue import MODELS
from claimdash.project.project import Project

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(
    r"^ *claimdash ((?:profile|overview|forecast|compare|predict|patterns) .*data/.*)$", re.MULTILINE
)


def text(page):
    return page.read_text(encoding="utf-8")


def run_examples(name):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text(ROOT / "docs" / name), re.DOTALL):
        exec(example, names)
    return names


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [page for page in PAGES if COMMAND.search(text(page))], ids=lambda p: p.name)
def test_commands(page):
    commands = COMMAND.findall(text(page))
    assert [main(shlex.split(command)) for command in commands] == [0] * len(commands)


def test_the_python_example(capsys):
    assert len(run_examples("command-line.md")["new"]) == 150
    assert "Gradient boosting" in capsys.readouterr().out


def test_a_model_a_check_and_a_chart_each_take_one_place(monkeypatch):
    monkeypatch.setitem(MODELS, "extra", None)  # So that the example's entry is taken out afterwards.
    names = run_examples("architecture.md")
    monkeypatch.setattr(checks, "CHECKS", (*checks.CHECKS, names["weekend_dates"]))
    table = read("data/synthetic-motor-claims.csv")
    run = train(table, plan_study(table, models=["extra"], folds=2))
    assert len(set(final_model(run, "extra").predict(table.frame))) > 2
    chart = names["claims_by"](table, "Branch")
    Path("report.xlsx").write_bytes(
        report.to_bytes(Project.of(table, [run]).reporting(added=(chart,)), ".xlsx")
    )
    written = zipfile.ZipFile("report.xlsx").read("xl/sharedStrings.xml").decode()
    assert all(words in written for words in ("Extra trees", "has weekends", "Central has the most claims"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in re.findall(r"\]\((?!https?:)([^)#]+)(#([^)]+))?\)", text(page)):
        assert (page.parent / target).exists(), target
        assert not anchor or re.search(rf"(?im)^#+ {anchor.replace('-', '.')}$", text(page.parent / target))


def test_the_worked_example_of_findings():
    page = text(ROOT / "docs" / "findings.md")
    Path("claims.csv").write_text(re.findall(r"```csv\n(.*?)```", page, re.DOTALL)[0])
    found = {each.code: each.rows["row"].tolist() for each in checks.findings(read("claims.csv"), None)}
    printed = re.findall(r"(?m)^\| ([\d, ]+) \| `(\w+)`", page)
    assert len(printed) == 4
    assert all(", ".join(map(str, found[code])) == rows for rows, code in printed)


def test_the_worked_example_of_methods():
    t, p = corrected_t_test(np.array([0.03, 0.01, 0.04, -0.01, 0.03]), 1 / 4)
    assert f"= {t:.2f}. With four degrees of freedom, p = {p:.2f}." in text(ROOT / "docs" / "methods.md")
