import functools
import os
import secrets
from pathlib import Path

import pytest

SLOW = (
    "tests/browser/",
    "tests/book/test_written.py",
    "tests/modelling/test_cluster.py",
    "tests/modelling/test_real_files.py",
    "tests/project/test_walks.py",
    "tests/test_any_study.py",
)


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("CLAIMDASH_REAL_DATA")
    if not folder:
        pytest.skip("Set CLAIMDASH_REAL_DATA to the folder of public claim files")
    return Path(folder)


@pytest.fixture(scope="session")
def real_table(real_data):
    """Reads a public claim file by name, once for all tests."""
    from claimdash.reading import read

    return functools.cache(lambda name: read(real_data / name))


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test writes to the user's own folder."""
    folder = tmp_path_factory.getbasetemp() / "homes" / secrets.token_hex(8)
    monkeypatch.setenv("CLAIMDASH_HOME", str(folder))
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(SLOW):
            item.add_marker(pytest.mark.slow)
