"""The guard in front of a stand-in app. No socket is opened."""

import asyncio

import pytest

from claimdash.ui.server import guard
from claimdash.ui.server import launch as server
from claimdash.ui.server.guard import Guard, secret_for


def reaches_the_app(kind, secret=None, query="", **headers):
    reached = []

    async def app(scope, receive, send):
        reached.append(scope)

    async def send(message):
        pass

    scope = {"type": kind, "scheme": "http", "method": "GET", "path": "/", "server": ("127.0.0.1", 8501)}
    scope["query_string"] = query.encode()
    scope["headers"] = [(name.encode(), value.encode()) for name, value in headers.items()]
    asyncio.run(Guard(app, secret)(scope, None, send))
    return bool(reached)


@pytest.mark.parametrize("kind", ["http", "websocket"])
@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"host": "localhost:8501", "origin": "http://localhost:8501"}, True),
        ({"host": "[::1]:8501"}, True),
        ({"host": "localhost:8501", "origin": "http://other.invalid"}, False),
        ({"host": "localhost:8501", "origin": "http://localhost:9"}, False),
        ({"host": "localhost:8501", "origin": "null"}, False),
        ({"host": "other.invalid:8501", "origin": "http://other.invalid:8501"}, False),
        ({"host": "["}, False),
    ],
)
def test_only_the_dashboards_own_pages_get_through(kind, headers, allowed):
    assert reaches_the_app(kind, **headers) is allowed


@pytest.mark.parametrize("kind", ["http", "websocket"])
def test_with_a_secret_only_its_holders_get_through(kind):
    host = "claims.invalid:8501"
    assert reaches_the_app(kind, "right", host=host, cookie="claimdash-secret-8501=right")
    assert not reaches_the_app(kind, "right", host=host, cookie="claimdash-secret-8501=wrong")
    assert not reaches_the_app(kind, "right", "secret=wrong", host=host)
    assert not reaches_the_app(kind, "right", host="localhost:8501")


def test_every_address_beyond_loopback_gets_a_new_secret_in_its_link(monkeypatch):
    monkeypatch.delenv("CLAIMDASH_SECRET", raising=False)
    monkeypatch.setattr(guard, "SHARED_MACHINE", False)
    assert [secret_for(address) for address in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    secrets = {secret_for(address) for address in (None, "", "0.0.0.0", "::", "claims.invalid")}
    assert len(secrets) == 5
    assert min(map(len, secrets)) >= 32
    assert server.link("claims.invalid", 80, "abc") == "http://claims.invalid:80/?secret=abc"


def test_on_a_machine_that_others_may_share_loopback_needs_the_secret_too(monkeypatch):
    monkeypatch.delenv("CLAIMDASH_SECRET", raising=False)
    monkeypatch.setattr(guard, "SHARED_MACHINE", True)
    secret = secret_for("127.0.0.1")
    assert not reaches_the_app("websocket", secret, host="localhost:8501", cookie="claimdash=anyones")
    assert reaches_the_app(
        "websocket", secret, host="localhost:8501", cookie=f"claimdash-secret-8501={secret}"
    )
