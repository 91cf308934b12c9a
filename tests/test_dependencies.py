"""All that is imported is declared, and what is private to a library is used in one place, under a bound."""

import ast
import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from starlette.formparsers import MultiPartParser
from streamlit.runtime.scriptrunner import ScriptRunContext
from streamlit.runtime.uploaded_file_manager import UploadedFileManager

from claimdash.explaining import additive, boosted_trees, reasons
from tests.modelling.making import run_of, statuses

ROOT = Path(__file__).parents[1]
SOURCES = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("claimdash/**/*.py")]
REQUIRED = {
    re.split("[<>=]", line)[0].lower(): line for line in (ROOT / "requirements.txt").read_text().split()
}


def nodes(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def test_every_import_is_declared():
    modules = {
        name.split(".")[0]
        for path in SOURCES
        for node in nodes(path)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in (
            [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
        )
    }
    outside = modules - {*sys.stdlib_module_names, "claimdash", "distributed"}  # Dask is the cluster extra.
    owners = packages_distributions()
    assert [name for name in outside if REQUIRED.keys().isdisjoint(map(str.lower, owners[name]))] == []


def test_private_parts_are_used_in_one_place_and_have_upper_bounds():
    private = r"\._predictors|\._bin_mapper|\._baseline_prediction|streamlit\.runtime|spool_max_size"
    users = {path.name for path in SOURCES if re.search(private, path.read_text(encoding="utf-8"))}
    assert users == {"boosted_trees.py", "internals.py"}
    assert all("<" in REQUIRED[name] for name in ("scikit-learn", "streamlit", "starlette"))


def test_the_private_parts_of_the_server_are_still_there():
    assert "uploaded_file_mgr" in ScriptRunContext.__dataclass_fields__
    assert (
        "spool_max_size"
        in MultiPartParser.__init__.__code__.co_names + MultiPartParser.on_headers_finished.__code__.co_names
    )
    assert any(hasattr(each, "remove_file") for each in UploadedFileManager.__subclasses__())


@pytest.mark.parametrize("change", [None, "gone", "different"])
def test_reasons_survive_a_change_inside_scikit_learn(change, monkeypatch):
    if change == "gone":
        monkeypatch.setattr(additive, "Trees", lambda booster, *_: booster._no_longer_there)
    if change == "different":
        of = boosted_trees.Trees.of
        monkeypatch.setattr(boosted_trees.Trees, "of", lambda trees, X: 2 * of(trees, X))
    run = run_of(statuses(), "Status", ["boosting"])
    found = reasons.reasons(run, "boosting", run.table.frame.head(20))
    assert (reasons._terms(run, "boosting", None) is None) == bool(change)
    assert found.effects.abs().mean().idxmax() == "Size"
