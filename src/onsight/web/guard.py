"""What every request passes before its body is read."""

import ipaddress
from urllib.parse import urlsplit

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from onsight.core.errors import OnsightError, PictureTooLargeError

MAX_BODY_BYTES = 32_000_000
MAX_OPEN_REQUESTS = 128
BUSY = {"Retry-After": "1"}
_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; form-action 'self'"
)


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def guarded_app(title: str, *, is_open: bool) -> FastAPI:
    """An app that `is_open` asks for no key, so it answers only this machine's own pages."""
    # The stock documentation pages load their scripts from another site.
    app = FastAPI(title=title, docs_url=None, redoc_url=None)
    app.add_middleware(_Guard, is_open=is_open)
    app.mount("/static", StaticFiles(packages=[("onsight.web", "static")]))
    for kind in (HTTPException, RequestValidationError, OnsightError):
        app.add_exception_handler(kind, _error_response)
    return app


def _error_response(request: Request | None, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    message = str(error)
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        message = f"Invalid request: {'.'.join(map(str, problem['loc'][:2]))}: {problem['msg']}"
    status = 413 if isinstance(error, PictureTooLargeError) else 400
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status)


class _Guard:
    def __init__(self, app: ASGIApp, is_open: bool) -> None:
        self._app, self._is_open, self._open_requests = app, is_open, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if refusal := self._refusal(Headers(scope=scope), scope["method"]):
            return await _error_response(None, refusal)(scope, receive, send)
        size, counts = 0, scope["method"] == "POST"

        async def receive_within_limit() -> Message:
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > MAX_BODY_BYTES:
                raise _too_large()
            return message

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = {"Content-Security-Policy": _POLICY, "X-Content-Type-Options": "nosniff"}
                MutableHeaders(scope=message).update(policy)
            await send(message)

        self._open_requests += counts
        try:
            return await self._app(scope, receive_within_limit, send_with_policy)
        finally:
            self._open_requests -= counts

    def _refusal(self, headers: Headers, method: str) -> HTTPException | None:
        host, origin = headers.get("host", "localhost"), headers.get("origin", "")
        # A web page elsewhere can make a browser call this port. Extensions have other schemes.
        addresses = [f"//{host}", *([origin] if origin.startswith(("http", "null")) else [])]
        if self._is_open and not all(map(_is_local, addresses)):
            return HTTPException(403, "With no API key, this server answers only at localhost.")
        if int(headers.get("content-length", "0")) > MAX_BODY_BYTES:
            return _too_large()
        if method == "POST" and self._open_requests >= MAX_OPEN_REQUESTS:
            return HTTPException(429, f"Over {MAX_OPEN_REQUESTS} requests are open.", BUSY)
        return None


def _is_local(address: str) -> bool:
    try:
        return is_loopback(urlsplit(address).hostname or "")
    except ValueError:
        return False


def _too_large() -> HTTPException:
    return HTTPException(413, f"The request is over {MAX_BODY_BYTES // 10**6} MB.")
