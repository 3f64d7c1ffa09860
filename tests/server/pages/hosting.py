"""One server and one phone for a file of tests, each of which gets a league of its own."""

import contextlib
import socket
import threading
from dataclasses import replace
from datetime import UTC, datetime

import uvicorn

from elokit.server.pages.cache import Cache
from tests.browser import fits

NOW = datetime(2026, 3, 4, 19, 30, tzinfo=UTC)  # A Wednesday.


@contextlib.contextmanager
def serving(app, host="127.0.0.1", **options):
    if app.state.service.league is None:  # Each test brings its own, so there is none to do chores for.
        options["lifespan"] = "off"
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", **options))
    with socket.create_server((host, 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://{host}:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def host(app, league):
    app.state.service, app.state.page_cache = replace(app.state.service, league=league), Cache()


def sign_in(page, league, role):
    origin = "/".join(page.url.split("/")[:3])
    cookie = {"name": f"elokit-{origin.rpartition(':')[2]}", "value": league.add_token(role, name=role), "url": origin}
    page.context.add_cookies([cookie])


def follow(page, role, name):
    """As a person would: a form's buttons wait out a double tap."""
    control = page.get_by_role(role, name=name).first
    control.evaluate("control => control.getAnimations().forEach(animation => animation.finish())")
    with page.expect_navigation():
        control.click()
    assert fits(page)


def seen(page, address=None):
    """The words that are in view."""
    if address:
        page.goto(address)
    text, is_fitting = page.evaluate(
        "[document.querySelector('main').innerText, document.documentElement.scrollWidth <= innerWidth]"
    )
    assert is_fitting
    return " ".join(text.split())
