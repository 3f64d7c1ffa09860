"""Where a league is: a file, or a PostgreSQL URL as libpq or SQLAlchemy would take it."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError

from elokit.model.errors import UsageError, require

_POSTGRES = re.compile(r"postgres(?:ql)?(?:\+\w+)?://(?P<place>(?:[^/]*@)?(?P<hosts>[^/?]*)[^?]*)\??(?P<query>.*)")
_ADVICE = "a league is a file, such as club.db, or a URL, such as postgresql://user@host/database."


class Place(NamedTuple):
    url: sa.URL
    arguments: dict[str, Any]  # For the driver, beside the URL.
    name: str  # For messages, so without a password.
    path: Path | None = None


def place_of(address: str | os.PathLike[str]) -> Place:
    text = os.fspath(address)
    if parts := _POSTGRES.fullmatch(text):
        return _in_postgres(parts)
    url = _parsed(text) if "://" in text else sa.URL.create("sqlite", database=text)
    if url.get_backend_name() != "sqlite" or not url.database or url.database == ":memory:":
        raise UsageError(_ADVICE)
    return Place(url, {}, str(Path(url.database)), Path(url.database))


def _parsed(text: str) -> sa.URL:
    try:
        return sa.make_url(text)
    except (ArgumentError, ValueError):
        raise UsageError(_ADVICE) from None


def _in_postgres(parts: re.Match[str]) -> Place:
    psycopg = require("psycopg", extra="postgres", purpose="A league in PostgreSQL")
    arguments: dict[str, Any] = {}
    if "," in parts["hosts"] or "%" in parts["hosts"]:  # Several hosts, or a socket's folder: only libpq reads those.
        try:
            arguments = psycopg.conninfo.conninfo_to_dict(f"postgresql://{parts['place']}")
        except psycopg.Error:
            raise UsageError(_ADVICE) from None
        url = sa.URL.create("postgresql").update_query_pairs(parse_qsl(parts["query"]))
        name = f"postgresql://{parts['hosts']}/{arguments.get('dbname', '')}"
    else:
        url = _parsed(parts.string)
        name = url.set(drivername="postgresql", query={}).render_as_string()
    if (threshold := url.query.get("prepare_threshold")) is not None:  # As in JDBC, 0 prepares nothing.
        if not re.fullmatch("[0-9]{1,9}|[Nn]one", str(threshold)):
            raise UsageError(f"prepare_threshold is {threshold!r:.40}. Give a whole number, or 0 to prepare nothing.")
        arguments["prepare_threshold"] = int(str(threshold).lower().replace("none", "0")) or None
    url = url.difference_update_query(["prepare_threshold"]).set(drivername="postgresql+psycopg")
    return Place(url, arguments | {"client_encoding": "utf8"}, name)
