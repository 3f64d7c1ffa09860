"""Finds the tags of each game in a PGN stream, a piece at a time. Moves are stepped over, never kept."""

from __future__ import annotations

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from typing import BinaryIO, NamedTuple

import numpy as np

from elokit.formats.chess import fields
from elokit.model.arrays import Ints, Labels
from elokit.model.errors import DataError, Problem

TAGS = (
    *("Event", "Date", "Round", "White", "Black", "Result", "UTCDate", "UTCTime", "WhiteElo", "BlackElo"),
    *("TimeControl", "Termination", "Variant", "EventDate", "Section", "WhiteTitle", "BlackTitle"),
    *("WhiteFideId", "BlackFideId", "WhiteFed", "BlackFed"),
)
_LONGEST_GAME = 16 * fields.CHUNK
_VALUE = r'[ \t]*"(%s[^"\n]*(?:"[^\n]*?)??)"[ \t]*\](?!")'


def _tags_pattern() -> re.Pattern[bytes]:
    """One game's tags, in any order, with a group for each of TAGS. It stops at a name that comes again."""
    wanted = [f"{tag}(?({group})(?!)){_VALUE % ''}" for group, tag in enumerate(TAGS, start=1)]
    other = rf"(?!(?:{'|'.join(TAGS)})\b)\w+{_VALUE % '?:'}"
    return re.compile(rf"(?:\[[ \t]*(?:{'|'.join([*wanted, other])})\s*(?:[;%][^\n]*\s*)*)+".encode())


_GAME_TAGS = _tags_pattern()
_TAG_OPENS = re.compile(rb'\[[ \t]*\w+[ \t]*"')
_COMMENT_OR_TAG = re.compile(rb"\{[^}]*\}?|;[^\n]*|^%[^\n]*|" + _TAG_OPENS.pattern, re.MULTILINE)
_GAME_BEGINS = re.compile(rb'\n[ \t]*\[(Event|White|Result) "')
_ESCAPE = re.compile(r'\\(["\\])')


class Scan(NamedTuple):
    tags: dict[str, Labels]  # A column for each of TAGS, empty where a game lacks it.
    lines: Ints


def scan(stream: BinaryIO, file: str) -> Scan:
    seen: list[dict[bytes | None, int]] = [defaultdict(count().__next__) for _ in TAGS]
    codes = [array("i") for _ in TAGS]
    lines = array("i")
    for games, first_lines in _batches(stream, file):
        lines.extend(first_lines)
        for column, values, known in zip(codes, zip(*games, strict=True), seen, strict=False):
            if values.count(values[0]) == len(values):
                column.extend(array("i", [known[values[0]]]) * len(values))
            else:
                column.fromlist(list(map(known.__getitem__, values)))
    tags = {
        tag: Labels(np.array(column, np.int32), [_text(value) for value in known])
        for tag, column, known in zip(TAGS, codes, seen, strict=True)
    }
    return Scan(tags, np.array(lines, np.int32))


def _text(value: bytes | None) -> str:
    text = fields.decoded(value).strip() if value else ""
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


def _batches(stream: BinaryIO, file: str) -> Iterator[tuple[list[tuple[bytes | None, ...]], list[int]]]:
    """The tags of each piece's games, and their lines. A piece's last game may be cut short, so it waits."""
    pieces = fields.chunks(stream)
    text, line, is_last = b"", 1, False
    while not is_last:
        piece = next(pieces, None)
        is_last = piece is None
        text += piece or b""
        if b"\n" not in text:
            text = text.replace(b"\r", b"\n")
        end = len(text) if is_last else text.rfind(b"\n") + 1
        games, lines, counted_to = [], [], 0
        at = _next_tag(text, 0, end, file, line)
        while at >= 0:
            line += text.count(b"\n", counted_to, at)
            counted_to = at
            tags = _GAME_TAGS.match(text, at, end)
            if tags is None:
                tag = fields.decoded(text[at : at + 60].splitlines()[0])
                raise DataError(Problem(f'the tag {tag!r} is not closed. Write it as [Name "value"].', file, line))
            at = _next_tag(text, tags.end(), end, file, line)
            if at >= 0 or is_last:
                games.append(tags.groups())
                lines.append(line)
        text = text[counted_to:]
        if len(text) > _LONGEST_GAME:
            raise DataError(Problem("this game never ends. Look for a { that is not closed.", file, line))
        yield games, lines


def _next_tag(text: bytes, start: int, end: int, file: str, line: int) -> int:
    """Where the first tag outside a comment begins; -1 if there is none."""
    tag = _TAG_OPENS.search(text, start, end)
    if tag is None:
        return -1
    at = tag.start()
    if at == start or (text[at - 1] == 10 and text.rfind(b"{", start, at) <= text.rfind(b"}", start, at)):
        return at  # It begins a line, and every comment before it is closed.
    for token in _COMMENT_OR_TAG.finditer(text, start, end):
        found = token[0]
        if found.startswith(b"["):
            return token.start()
        is_runaway = b"{" in found[1:] or (end == len(text) and not found.endswith(b"}"))
        if found.startswith(b"{") and is_runaway and _GAME_BEGINS.search(found):
            message = "a comment in this game is not closed, and hides the games after it. Add the missing }."
            raise DataError(Problem(message, file, line))
    return -1
