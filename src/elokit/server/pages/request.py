"""One request for a page: who is asking, what they sent, and where the page's links lead."""

from __future__ import annotations

import hashlib
import hmac
import secrets
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData, ImmutableMultiDict

from elokit.league.queries.view import Summary
from elokit.league.writes.tokens import Holder
from elokit.model.errors import UnknownError, UsageError, listing
from elokit.model.names import fold
from elokit.report.cells import number_formats, rating_formats
from elokit.report.html import Frame, Link, Pager, pool_title, templates
from elokit.server.access import service_of
from elokit.server.pages.sending import Preview, SentForms
from elokit.server.remedies import for_page
from elokit.systems.base import RatingRules

T = TypeVar("T")
_LAST_PAGE = 1_000_000
_COOKIE_SECONDS = 90 * 86_400


class PageRequest:
    def __init__(self, http: Request) -> None:
        self.http, self.service = http, service_of(http)
        self.league = self.service.league
        self.form = FormData()
        self.sent_forms: SentForms = http.app.state.sent_forms
        self.token = self.cookie()

    @cached_property
    def holder(self) -> Holder | None:
        return self.service.holder(self.token)

    def may(self, role: str) -> bool:
        return self.holder is not None and self.holder.may(role)

    @property
    def by(self) -> str:
        return self.holder.name if self.holder else ""

    @property
    def csrf(self) -> str:
        """Only someone who holds the token can work this out, so no server has to remember it."""
        return self._signed("elokit form")

    def _signed(self, text: str) -> str:
        key, message = ((part or "").encode(errors="replace") for part in (self.token, text))
        return hmac.new(key, message, hashlib.sha256).hexdigest()

    @cached_property
    def summary(self) -> Summary:
        return self.league.summary()

    @cached_property
    def rules(self) -> RatingRules:
        return self.league.rules

    def cached(self, key: Hashable, make: Callable[[], T], also: Hashable = None) -> T:
        """`make()`, until the league or `also` changes."""
        value: T = self.http.app.state.page_cache.get(key, (self.summary.entries, also), make)
        return value

    # What was sent: the form of a POST, or else the query.

    @property
    def fields(self) -> ImmutableMultiDict[str, Any]:
        return self.form if self.http.method == "POST" else self.http.query_params

    def texts(self, name: str) -> list[str]:
        values = [value.strip() for value in self.fields.getlist(name) if isinstance(value, str)]
        if any("\0" in value for value in values):
            raise UsageError(f"{name} holds a character that is not text. Retype it.")
        return values

    def text(self, name: str) -> str:
        return next(iter(self.texts(name)), "")

    def whole(self, name: str, default: int, most: int) -> int:
        text = self.text(name) or str(default)
        if not (text.isascii() and text.isdigit() and len(text) < 10 and 1 <= int(text) <= most):
            raise UsageError(f"{name} is {text!r:.40}. Give a whole number from 1 to {most:,}.")
        return int(text)

    @cached_property
    def page(self) -> int:
        return self.whole("page", 1, _LAST_PAGE)

    @cached_property
    def pool(self) -> str:
        """The pool asked for; else this season's, the overall one or the first."""
        names = {fold(name): name for name in (self.summary.pool, *self.summary.pools)}
        if "pool" not in self.fields:
            usual = [name for name in (self.summary.pool, "") if fold(name) in map(fold, self.summary.pools)]
            return names[fold(usual[0])] if usual else next(iter(self.summary.pools), "")
        if fold(self.text("pool")) not in names:
            known = listing(filter(None, self.summary.pools), 20) or "none"
            raise UnknownError(f"there is no pool {self.text('pool')!r:.60}. This league's pools: {known}.")
        return names[fold(self.text("pool"))]

    # Forms that change something.

    @cached_property
    def once(self) -> str:
        """It goes out with this page's forms, to tell a form sent again from a like one filled in afresh."""
        return secrets.token_hex(8)

    @cached_property
    def form_key(self) -> str:
        """The same whenever one person sends one form with the same things in it."""
        sent = [(name, v if isinstance(v, str) else (v.filename, v.size)) for name, v in self.form.multi_items()]
        return self._signed(repr((self.http.url.path, sent)))[:32]

    def preview(self, *what: object, pressed: bool | None = None) -> Preview:
        """`what` is the change that was asked for, and whatever in the league it rests on, as plain values.

        The change may be made only if `is_confirmed`. The button is named `confirm`, unless `pressed` is given.
        """
        seal = self._signed(repr(what))[:32]
        pressed = self.http.method == "POST" and ("confirm" in self.form if pressed is None else pressed)
        is_from_script = "once" not in self.form and "seal" not in self.form  # It saw no preview, and means it.
        matches = is_from_script or self.text("seal") == seal
        return Preview(seal, pressed and matches, pressed and not matches)

    def saved(self, template: str = "done.html", **values: Any) -> RedirectResponse:
        """Tell what a form did on a page of its own, which can be reloaded without sending the form again."""
        self.sent_forms.keep_report(self._signed(self.form_key), template, values)
        return self.redirect("/saved", form=self.form_key)

    def saved_report(self) -> tuple[str, dict[str, Any]] | None:
        return self.sent_forms.report(self._signed(self.text("form")))

    # Cookies. Browsers share them between ports, and one machine may serve several leagues.

    def _cookie_name(self, name: str) -> str:
        parts = ["elokit", self.http.url.port, *self.url("/").split("/"), name]
        return "-".join(str(part) for part in parts if part)

    def cookie(self, name: str = "") -> str | None:
        """The one without a name holds the token."""
        return self.http.cookies.get(self._cookie_name(name))

    def set_cookie(self, response: Response, value: str | None, name: str = "") -> None:
        """None removes it."""
        response.set_cookie(
            self._cookie_name(name),
            value or "",
            0 if value is None else _COOKIE_SECONDS,
            path=self.url("/"),
            secure=self.http.url.scheme == "https",
            httponly=True,
            samesite="lax",
        )

    # Links and responses.

    def url(self, path: str, **query: Any) -> str:
        given = urlencode({name: value for name, value in query.items() if value is not None}, doseq=True)
        return f"{self.http.scope.get('root_path', '')}{quote(path)}{'?' if given else ''}{given}"

    def full_url(self, path: str, **query: Any) -> str:
        """For a link that leaves the site: in a QR code, a chat or an invitation."""
        return f"{self.http.url.scheme}://{self.http.url.netloc}{self.url(path, **query)}"

    def in_pool(self, pool: str) -> str | None:
        """A link need not name the only pool."""
        return pool if len(self.summary.pools) > 1 else None

    def pool_tabs(self, path: str, names: Sequence[str] | None = None, **query: Any) -> list[Link]:
        names = list(self.summary.pools) if names is None else names
        links = [Link(pool_title(n, self.rules), self.url(path, **query, pool=n), n == self.pool) for n in names]
        return links if len(links) > 1 else []

    def pager(self, path: str, has_more: bool, back: str = "Newer", on: str = "Older", **query: Any) -> Pager | None:
        if self.page == 1 and not has_more:
            return None
        return Pager(
            f"Page {self.page:,}",
            Link(back, self.url(path, **query, page=self.page - 1)) if self.page > 1 else None,
            Link(on, self.url(path, **query, page=self.page + 1)) if has_more else None,
        )

    def frame(self, pool: str | None = None, tabs: Sequence[Link] = ()) -> Frame:
        if self.summary.private and self.holder is None:
            return self.bare_frame()
        menu = {"/": "Standings", "/games": "Games", "/match": "Match", "/rules": "Rules"}
        menu |= {"/enter": "Enter"} if self.may("reporter") else {} if self.holder else {"/sign-in": "Sign in"}
        return Frame(
            title=self.summary.title or "League",
            home=self.url("/"),
            assets=self.url("/static/"),
            player=lambda name: self.url("/player", name=name, pool=None if pool is None else self.in_pool(pool)),
            game=lambda id: self.url(f"/games/{id}"),
            menu=[Link(text, self.url(path), self.url(path) == self.http.url.path) for path, text in menu.items()],
            tabs=tabs,
            formats=rating_formats(self.rules),
        )

    def bare_frame(self) -> Frame:
        """It says nothing of the league, and needs no database."""
        home, assets = self.url("/"), self.url("/static/")
        return Frame(title="League", home=home, assets=assets, player=lambda name: None, formats=number_formats())

    def show(self, template: str, frame: Frame | None = None, *, status: int = 200, **values: Any) -> HTMLResponse:
        page = templates(__package__).get_template(template)
        values["fault"] = for_page(values.get("fault", ""))
        text = page.render(values, frame=frame or self.frame(), request=self, layout="live.html")
        return HTMLResponse(text.encode(errors="replace"), status)

    def redirect(self, path: str, **query: Any) -> RedirectResponse:
        return RedirectResponse(self.url(path, **query), 303)
