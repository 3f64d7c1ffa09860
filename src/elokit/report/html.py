"""The templates that the static site and the server share, and what every page is given."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any, NamedTuple, TextIO

import jinja2

from elokit.model.errors import counted, listing
from elokit.model.reading import ReadOptions
from elokit.model.table import Table, as_columns
from elokit.report.cells import cell_text, number_formats
from elokit.report.grid import day_text, plain_grid, signed, trend
from elokit.report.telling import isolated
from elokit.systems.base import RatingRules
from elokit.systems.rules import Rules

ASSETS = {"style.css": "text/css", "site.js": "text/javascript", "icon.svg": "image/svg+xml"}


class Link(NamedTuple):
    text: str
    address: str
    is_current: bool = False


class Pager(NamedTuple):
    text: str
    back: Link | None
    on: Link | None


@dataclass(frozen=True, kw_only=True)
class Frame:
    """What surrounds a page, and where its links lead: files on a static site, routes on a server."""

    title: str
    home: str
    assets: str
    player: Callable[[str], str | None]
    shown: Callable[[str], str] = str  # What a player of this name is called on the page.
    game: Callable[[str], str] | None = None
    menu: Sequence[Link] = ()
    tabs: Sequence[Link] = ()
    formats: Mapping[str, str]
    names_pools: bool = False  # Whether its games may be from several.


def pool_title(name: str, rules: RatingRules) -> str:
    return name or ("No pool" if rules.pool_share() is None else "Overall")


def rating_text(rating: float | None, formats: Mapping[str, str]) -> str:
    return cell_text("rating", rating, formats) or "unrated"


def _settings_text(rules: Rules) -> str:
    """The rules file, less what is not for everyone's eyes: the host's own files and columns, and who is banned."""
    rules = rules.changed({"banned": ()}) if getattr(rules, "banned", ()) else rules
    return replace(rules, read=ReadOptions()).to_toml()


@functools.cache
def templates(*packages: str) -> jinja2.Environment:
    """Ours, and those of these packages. Whatever a template prints is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (*packages, "elokit.report")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        day=day_text,
        isolated=isolated,
        rating=rating_text,
        signed=signed,
        trend=trend,
        counted=counted,
        listing=listing,
        settings=_settings_text,
    )
    return environment


def render(template: str, **values: Any) -> str:
    return templates().get_template(template).render(values, layout="base.html")


@functools.cache
def asset(name: str) -> str:
    return (files("elokit.report") / "static" / name).read_text(encoding="utf-8")


def write_html(table: Table, out: TextIO, *, title: str) -> None:
    """One table as one page, with its style inside it."""
    grid = plain_grid(as_columns(table), number_formats(1))
    values = {"title": title, "grid": grid, "style": asset("style.css"), "script": asset("site.js")}
    out.writelines(templates().get_template("table.html").generate(values))
