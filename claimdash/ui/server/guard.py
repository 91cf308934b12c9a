"""Who may reach the dashboard, and what its pages may reach."""

import ipaddress
import os
import re
import secrets
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from claimdash.ui.workspace import COOKIE, WORKSPACES

KEPT = 400 * 24 * 3600  # The longest that browsers keep a cookie.
SHARED_MACHINE = os.name == "nt"  # It may be a terminal server, where anyone can open a loopback port.
# The browser itself refuses to load from, or send to, any other host.
POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'self'; form-action 'self'"
)


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def secret_for(address: str | None) -> str | None:
    """The secret that the link must hold: that in CLAIMDASH_SECRET, or a new one if others can get at us."""
    ours = is_loopback(address) and not SHARED_MACHINE
    return os.environ.get("CLAIMDASH_SECRET") or (None if ours else secrets.token_urlsafe(24))


class Guard:
    """Turns away other sites and strangers before Streamlit sees them, and gives each browser its cookie."""

    def __init__(self, app: ASGIApp, secret: str | None, base: str = "") -> None:
        self.app, self.secret, self.base = app, secret, base

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        answer = self._own_answer(request)
        key = request.cookies.get(COOKIE)
        if scope["type"] == "http":
            await (answer or self.app)(scope, receive, _with_headers(send, request))
        elif answer:
            await send({"type": "websocket.close", "code": 1008})
        elif key:
            with WORKSPACES.open_in_tab(key):
                await self.app(scope, receive, send)
        else:
            await self.app(scope, receive, send)

    def _own_answer(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "")
        origin = request.headers.get("origin")
        if origin is not None and origin not in (f"http://{host}", f"https://{host}"):
            return PlainTextResponse("claimdash does not answer other sites.", 403)
        if self.secret is None:
            # A site whose name has been pointed at this machine arrives under that name.
            if _names_this_machine(host):
                return None
            return PlainTextResponse("Open claimdash as localhost, or start it with --host.", 403)
        name = f"{COOKIE}-secret-{(request.scope.get('server') or ('', 0))[1]}"
        if _same(request.query_params.get("secret"), self.secret):
            response = RedirectResponse("./", 303)
            secure = request.scope["scheme"] == "https"
            response.set_cookie(name, self.secret, path=f"{self.base}/", httponly=True, secure=secure)
            return response
        if _same(request.cookies.get(name), self.secret):
            return None
        return PlainTextResponse("Open claimdash with the whole link that it printed when it started.", 403)


def _names_this_machine(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname)
    except ValueError:
        return False


def _same(given: str | None, secret: str) -> bool:
    return secrets.compare_digest((given or "").encode(), secret.encode())


def _with_headers(send: Send, request: HTTPConnection) -> Send:
    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers["Content-Security-Policy"] = POLICY
            headers["Referrer-Policy"] = "same-origin"
            if "/media/" in request.scope["path"]:
                headers["Cache-Control"] = (
                    "no-store"  # Downloads hold claims: keep them out of the disk cache.
                )
            # Another site's request comes without the cookie, and must not replace it.
            own = request.headers.get("sec-fetch-dest", "document") == "document"
            key = request.cookies.get(COOKIE, "")
            # Each visit renews it.
            if (
                own
                and request.scope["method"] == "GET"
                and (not key or re.fullmatch(r"[\w-]+", key, re.ASCII))
            ):
                cookie = (
                    f"{COOKIE}={key or secrets.token_urlsafe(32)}; Path=/; Max-Age={KEPT}; HttpOnly; "
                    "SameSite=Lax"
                )
                headers.append("Set-Cookie", cookie)
        await send(message)

    return send_with_headers
