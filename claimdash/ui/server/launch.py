"""Starting the server, and what it does besides running the pages."""

import asyncio
import functools
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

import click
import streamlit as st
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp
from streamlit.web import cli

from claimdash.errors import ClaimdashError
from claimdash.export.cards import ASSETS
from claimdash.ui.server import guard, running
from claimdash.ui.server.guard import Guard, secret_for
from claimdash.ui.server.home import HOME
from claimdash.ui.server.internals import keep_uploads_in_memory
from claimdash.ui.workspace import WORKSPACES

keep_uploads_in_memory()
_is_the_usual_one = False  # Started with no options, as by a double click.


def launch(host: str, port: int | None, browser: bool, cluster: str | None) -> None:
    global _is_the_usual_one
    if _is_the_usual_one := browser and port is None and not cluster and guard.is_loopback(host):
        if url := running.link():
            print(f"claimdash is already running at {url}")
            webbrowser.open(url)
            return
        running.announce()
    _check_free(host, port or 0)
    if cluster:
        os.environ["CLAIMDASH_CLUSTER"] = cluster
    flags = [f"--server.address={host}"]
    flags += [] if browser else ["--server.headless=true"]
    flags += [] if port is None else [f"--server.port={port}"]
    if guard.SHARED_MACHINE and not os.environ.keys() & {
        "CLAIMDASH_SECRET",
        "STREAMLIT_SERVER_BASE_URL_PATH",
    }:
        # A cookie goes to every port of a host, so to other people's servers too, but not to other paths.
        flags += [f"--server.baseUrlPath={secrets.token_hex(12)}"]
    with suppress(click.Abort):  # Ctrl+C
        cli.main(["run", str(HOME / "app.py"), *flags], standalone_mode=False)


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise ClaimdashError(
            f"Cannot listen on {host}, port {port}: it is in use, or not this machine's. "
            "Try another --port or --host."
        ) from error


@functools.cache
def _secret() -> str | None:
    return secret_for(st.get_option("server.address"))


def _base() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def link(address: str | None, port: int, secret: str | None, scheme: str = "http") -> str:
    host = socket.gethostname() if address in (None, "", "0.0.0.0", "::") else str(address)
    host = f"[{host}]" if ":" in host else host
    return f"{scheme}://{host}:{port}{_base()}/" + (f"?secret={quote(secret)}" if secret else "")


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    url = link(st.get_option("server.address"), st.get_option("server.port"), _secret(), scheme)
    print(f"claimdash is running at {url}\nKeep this window open. Press Ctrl+C to stop.", flush=True)
    if _is_the_usual_one:
        running.announce(url)
    if not st.get_option("server.headless"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    tidying = asyncio.create_task(_tidy())
    yield
    tidying.cancel()
    WORKSPACES.cancel_training()


async def _tidy() -> None:
    while True:
        await asyncio.sleep(600)
        WORKSPACES.free_abandoned()


async def _asset(request: Request) -> Response:
    path = ASSETS.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    # Windows' registry can give the wrong type for a script, and gzip takes longer than sending Plotly.
    kind = "text/css" if path.suffix == ".css" else "text/javascript"
    return FileResponse(path, media_type=kind, headers={"Content-Encoding": "identity"})


def _guard(app: ASGIApp) -> Guard:
    return Guard(app, _secret(), _base())


ROUTES = [Route("/{base:path}assets/{name}", _asset)]
MIDDLEWARE = [Middleware(_guard)]
