"""The server as its visitors see it, which behind a proxy is not where it listens."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Receive, Scope, Send

from elokit.model.errors import UsageError
from elokit.model.remedies import option

_URL = re.compile(r"https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w~-][\w.~-]*)*/?", re.ASCII | re.IGNORECASE)
_USUAL_PORTS = {"http": ":80", "https": ":443"}


class PublicUrl(NamedTuple):
    scheme: str
    host: str  # With its port, unless that is the usual one: as a browser names it in `Origin`.
    path: str  # Empty, or such as "/ladder".

    @classmethod
    def of(cls, url: str) -> PublicUrl:
        if not _URL.fullmatch(url):
            example = option(public_url="https://club.example/ladder")
            raise UsageError(f"{url!r:.80} is not a site's address. Give one such as {example}.")
        parts = urlsplit(url)
        return cls(parts.scheme, parts.netloc.lower().removesuffix(_USUAL_PORTS[parts.scheme]), parts.path.rstrip("/"))

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.path}"


class AtPublicUrl:
    """Makes each request look as the visitor sent it, so that no forwarded header has to be trusted.

    The proxy may pass the sub-path on or strip it.
    """

    def __init__(self, app: ASGIApp, url: PublicUrl) -> None:
        self.app, self.url = app, url

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            root = self.url.path
            missing = "" if f"{scope['path']}/".startswith(f"{root}/") else root
            headers = [(name, value) for name, value in scope["headers"] if name != b"host"]
            scope = {
                **scope,
                "scheme": self.url.scheme,
                "headers": [*headers, (b"host", self.url.host.encode())],
                "root_path": root,
                "path": missing + scope["path"],
                "raw_path": missing.encode() + scope["raw_path"],
            }
        await self.app(scope, receive, send)


class HeadAsGet:
    """Monitors and link previews ask with HEAD. They get GET's headers, and the web server leaves the body out."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.app({**scope, "method": "GET"} if scope.get("method") == "HEAD" else scope, receive, send)
