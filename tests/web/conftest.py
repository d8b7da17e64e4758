"""Real servers on loopback, and a real browser."""

import shutil
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from onsight.web.api import create_app
from onsight.web.listening import reserve


def running(app, stack):
    reserved = stack.enter_context(reserve("127.0.0.1", 0))
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    thread = threading.Thread(target=server.run, args=[[reserved]], daemon=True)
    thread.start()
    stack.callback(thread.join)
    stack.callback(setattr, server, "should_exit", True)
    return f"http://127.0.0.1:{reserved.getsockname()[1]}/"


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda app: running(app, stack)


@pytest.fixture(scope="module")
def server(german, french):
    with ExitStack() as stack:
        yield running(create_app([german, french]), stack)


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def page(browser):
    """A phone's screen. A script error, or a request that leaves the server, fails the test."""
    page, faults = browser.new_page(viewport={"width": 380, "height": 800}), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    own = ("http://127.0.0.1:", "blob:", "data:", "file:")
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.close()
    assert not faults
