import sys

import pytest

from tests.browser import driving


@pytest.fixture(scope="package")
def browser():
    pytest.importorskip("playwright")
    if not driving.find_browser():
        pytest.skip("Browser tests need Chromium, Chrome or Edge on the PATH")
    with driving.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server():
    command = [sys.executable, "-m", "tests.browser.watched", "--no-browser", "--port=0"]
    with driving.Server(command=command) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Makes visitors, each with a workspace of their own. A fault on any page fails the test."""
    visitors = []
    logged = len(server.log)

    def visit(dark=False, at=server):
        visitors.append(driving.Visitor(browser, at, dark))
        return visitors[-1]

    yield visit
    for visitor in visitors:
        visitor.context.close()
    assert "Traceback" not in server.log[logged:], server.log[logged:]


@pytest.fixture
def visitor(visit):
    """A new visitor, on the Data page."""
    return visit().open()


@pytest.fixture
def held(visit, tmp_path_factory):
    """A visitor, and the folder whose files hold up their training: see `held.py`."""
    folder = tmp_path_factory.mktemp("held")
    command = [sys.executable, "-m", "tests.browser.held", "--no-browser", "--port=0"]
    with driving.Server(command=command, env={"HELD": str(folder)}) as server:
        yield visit(at=server).open(), folder
        assert "Traceback" not in server.log, server.log
