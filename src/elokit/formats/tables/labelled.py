"""Text in which every value follows its label: `Winner: Ann, Loser: Bob`, `winner=Ann`, or a line for each."""

from __future__ import annotations

import re
from collections.abc import Iterable

from elokit.formats.tables.grid import Request, filled, gathered
from elokit.formats.tables.table import TextTable, quoted
from elokit.model.errors import Problem

_LABEL = re.compile(r"(?:^[-* ]*|[,;|\t] *)([^\W\d][\w ]{0,24}?) ?(?::(?= |$)|=)| ([^\W\d]\w{0,24})=")
_MOST_LABELS = 200


def _fields(line: str) -> list[tuple[str, str]]:
    before, *parts = _LABEL.split(line.strip())
    labels = [spaced or plain for spaced, plain in zip(parts[::3], parts[1::3], strict=True)]
    return [] if before else list(zip(labels, (value.strip(' "') for value in parts[2::3]), strict=True))


def is_labelled(first: list[str], request: Request) -> bool:
    """Whether nearly every line is so written, and most of the labels are known headers that come again."""
    lines = [_fields(line[:2000]) for line in first if filled([line]) and not line.startswith("#")]
    labels = [label for fields in lines for label, _ in fields]
    is_known = request.known_in(labels) >= max(2, len(set(labels)) / 2) and len(labels) >= 2 * len(set(labels))
    return is_known and sum(map(bool, lines)) > 0.7 * len(lines)


def read_labelled(name: str, lines: Iterable[str]) -> TextTable:
    """A game ends where a label comes again, or at an empty line."""
    games: list[tuple[int, dict[str, str]]] = []
    others, has_ended, labels = [], True, dict[str, None]()
    for number, line in enumerate(lines, start=1):
        if not (fields := _fields(line)):
            has_ended = True
            others += [(number, line)] * bool(filled([line]) and not line.startswith("#"))
        for label, value in fields:
            if has_ended or label in games[-1][1]:
                games.append((number, {}))
            games[-1][1][label], has_ended = value, False
            labels.setdefault(label)
    header = list(labels)[:_MOST_LABELS]
    rows = ((number, [game.get(label, "") for label in header]) for number, game in games)
    table = gathered(name, header, rows, range(len(header)))
    players = {value for _, game in games for value in game.values() if value.isalpha()}
    for number, line in others:
        if players.intersection(line.split()):
            message = f"{quoted(line)} is not written as the other results are. Retype it, or begin it with #."
            table.problems.append(Problem(message, name, number))
    return table
