"""What the Upload form asks for. Until its fields have been shown for a sheet, they add to what is remembered of it."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import Any

from elokit.league.methods import imports
from elokit.league.sheets.memory import sheet_called
from elokit.league.sheets.plan import Terms
from elokit.model.errors import UsageError
from elokit.model.reading import ReadOptions
from elokit.server.pages.request import PageRequest

ROLE_NAMES = {
    "": "Work it out",
    "date": "Date",
    "game": "Game",
    "winner": "Winner",
    "loser": "Loser",
    "a": "First side",
    "b": "Second side",
    "score_a": "First side's score",
    "score_b": "Second side's score",
    "result": "Result",
    "player": "Player",
    "side": "Team",
    "score": "Score",
    "place": "Place",
    "event": "Event",
    "pool": "Pool",
}
_TEXTS = ("dates", "dnf", "encoding", "team_separator")
_TICKS = ("lower_wins", "no_header", "skip_bad")
_LISTS = ("sheet", "where")
_FIELDS = (*_TEXTS, *_TICKS, *_LISTS, "column")  # Not `alias`, which could name a file on the server.


class UploadForm:
    def __init__(self, request: PageRequest, name: str, *, is_new_file: bool) -> None:
        self.request = request
        self.sheets, self.latest = imports.remembered(request.league)
        shown_for = request.text("shown_for")
        known = sheet_called(self.sheets, ("" if is_new_file else request.text("source_name")) or name)
        self.sheet = known.name
        is_for_another = is_new_file and shown_for not in ("", self.sheet)
        given, pool = ({}, "") if is_for_another else (self._given(), request.text("pool"))
        if shown_for == self.sheet:
            self.options, self.pool = {k: v for k, v in known.options.items() if k not in _FIELDS} | given, pool
        else:
            self.options, self.pool = known.options | given, pool or known.pool
        self.is_pressed = "confirm" in request.fields and not is_new_file
        ids = (
            [] if is_new_file else [key.removeprefix("prefer:") for key in request.fields if key.startswith("prefer:")]
        )
        self.choices = {id: request.text(f"prefer:{id}") for id in ids}
        is_unseen = self.is_pressed and "seal" not in request.fields  # A script saw no preview, so it removes nothing.
        only_add = "only_add" in request.fields or is_unseen or not request.may("admin")
        self.terms = Terms(prefer=self.choices, confirm=True, only_add=only_add, append="append" in request.fields)

    def text(self, name: str) -> str:
        """An option as its field shows it."""
        value = self.options.get(name, "")
        lines = [f"{role}={header}" for role, header in value.items()] if isinstance(value, dict) else value
        return lines if isinstance(lines, str) else "\n".join(lines)

    def _given(self) -> dict[str, Any]:
        """The fields, then the columns' menus, then the reading whose button was pressed."""
        request = self.request
        options: dict[str, Any] = {name: request.text(name) for name in _TEXTS}
        options |= {name: name in request.fields for name in _TICKS} | {name: self._lines(name) for name in _LISTS}
        pairs = [line.partition("=") for line in self._lines("column")]
        menus = defaultdict(list)
        for number, role in enumerate(request.texts("role"), start=1):
            menus[role].append(str(number))
        chosen = self._candidate()
        by_menu = {} if chosen else {role: ",".join(numbers) for role, numbers in menus.items() if role}
        columns = {role.strip(): header.strip() for role, _, header in pairs} | by_menu | chosen.pop("column", {})
        return {name: value for name, value in (options | chosen | {"column": columns}).items() if value}

    def _lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.request.text(name).splitlines() if line.strip()]

    def _candidate(self) -> dict[str, Any]:
        try:
            options = json.loads(self.request.text("reading") or "{}")
            chosen = {name: options[name] for name in _FIELDS if name in options}
            ReadOptions(**chosen)
        except (ValueError, TypeError, RecursionError):
            raise UsageError("that is not one of the readings that were offered. Go back and choose again.") from None
        return chosen
