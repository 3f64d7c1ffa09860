"""Finds the tags of each game in a PGN stream, a piece at a time. Moves are stepped over, never kept."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from elokit.formats.chess import fields
from elokit.formats.chess.pgn_bulk import Piece, Texts, distinct, regular_piece
from elokit.model.arrays import Ints, Labels
from elokit.model.errors import DataError, Problem

TAGS = (
    *("Event", "Date", "Round", "White", "Black", "Result", "UTCDate", "UTCTime", "WhiteElo", "BlackElo"),
    *("TimeControl", "Termination", "Variant", "EventDate", "Section", "WhiteTitle", "BlackTitle"),
    *("WhiteFideId", "BlackFideId", "WhiteFed", "BlackFed"),
)
_GAMES_CODED_AT_ONCE = 2**17
_LONGEST_GAME = 16 * fields.CHUNK
_LONGEST_VALUE = 1024  # Bytes. A name that is cut to this is still refused as too long.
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
    tags: dict[str, Labels]  # A column for each of TAGS but UTCTime, empty where a game lacks it.
    seconds: Ints  # UTCTime, or 0.
    lines: Ints


def scan(stream: BinaryIO, file: str) -> Scan:
    parts, waiting, games = [], [], 0
    for piece in _pieces(stream, file):
        waiting.append(piece)
        if (games := games + len(piece.lines)) > _GAMES_CODED_AT_ONCE:
            parts.append(_coded(waiting))
            waiting, games = [], 0
    if waiting and not parts:
        return _coded(waiting)
    parts += [_coded(waiting)] if waiting else []
    if not parts:
        raise DataError(Problem('the file has no PGN tags, such as [White "Ann"]. Check that it is a PGN.', file))
    tags = {tag: Labels.joined([part.tags[tag] for part in parts]) for tag in parts[0].tags}
    return Scan(tags, np.concatenate([p.seconds for p in parts]), np.concatenate([p.lines for p in parts]))


def _coded(pieces: list[Piece]) -> Scan:
    lines = np.concatenate([piece.lines for piece in pieces]).astype(np.int32)
    tags, seconds = {}, np.zeros(len(lines), np.int32)
    for tag in TAGS:
        if not any(tag in piece.values for piece in pieces):
            tags[tag] = Labels.repeated("", len(lines))
            continue
        texts = np.concatenate([piece.values.get(tag, np.zeros(len(piece.lines), "S8")) for piece in pieces])
        if tag == "UTCTime":
            seconds = _seconds(texts)
        else:
            values, codes = distinct(texts)
            tags[tag] = Labels(codes, _decoded(values))
    tags.pop("UTCTime", None)
    return Scan(tags, seconds, lines)


def _seconds(times: Texts) -> NDArray[np.int32]:
    """Since midnight, for each HH:MM:SS."""
    digits = times.astype("S8").view(np.uint8).reshape(-1, 8).T[[0, 1, 3, 4, 6, 7]] - np.uint8(ord("0"))
    hours, minutes, seconds = 10 * digits[::2].astype(np.int32) + digits[1::2]
    is_time = (digits < 10).all(axis=0) & (hours < 24) & (minutes < 60) & (seconds < 60)
    return np.where(is_time, 3600 * hours + 60 * minutes + seconds, 0)


def _decoded(values: list[bytes]) -> list[str]:
    joined = b"\n".join(values)
    texts = joined.decode(errors="ignore").split("\n")  # A long value may have been cut inside a character.
    return [_ESCAPE.sub(r"\1", text.strip()) for text in texts] if b"\\" in joined else list(map(str.strip, texts))


def _pieces(stream: BinaryIO, file: str) -> Iterator[Piece]:
    chunks = fields.chunks(stream)
    text, line, following = b"", 1, next(chunks, None)
    while following is not None:
        text, following = text + following, next(chunks, None)
        if b"\n" not in text:
            text = text.replace(b"\r", b"\n")
        is_last = following is None
        piece = regular_piece(text, TAGS, is_last=is_last) or _any_piece(text, file, line, is_last=is_last)
        if len(piece.lines):
            yield piece._replace(lines=piece.lines + line)
        text, line = text[piece.used_bytes :], line + piece.used_lines
        if len(text) > _LONGEST_GAME:
            raise DataError(Problem("this game never ends. Look for a { that is not closed.", file, line))


def _any_piece(text: bytes, file: str, first_line: int, *, is_last: bool) -> Piece:
    """As `regular_piece`, but a game at a time, and for any PGN."""
    end = len(text) if is_last else text.rfind(b"\n") + 1
    games, lines, line, used = [], [], first_line, 0
    at = _next_tag(text, 0, end, file, line, is_last=is_last)
    while at >= 0:
        line, used = line + text.count(b"\n", used, at), at
        tags = _GAME_TAGS.match(text, at, end)
        if tags is None:
            tag = text[at : at + 60].splitlines()[0].decode(errors="ignore")
            raise DataError(Problem(f'the tag {tag!r} is not closed. Write it as [Name "value"].', file, line))
        at = _next_tag(text, tags.end(), end, file, line, is_last=is_last)
        if at >= 0 or is_last:
            games.append(tags.groups(b""))
            lines.append(line - first_line)
    values = {
        tag: np.array(column, f"S{min(max(map(len, column)), _LONGEST_VALUE)}")
        for tag, column in zip(TAGS, zip(*games, strict=True), strict=False)
        if any(column)
    }
    return Piece(values, np.array(lines, np.intp), used, line - first_line)


def _next_tag(text: bytes, start: int, end: int, file: str, line: int, *, is_last: bool) -> int:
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
        is_runaway = b"{" in found[1:] or (is_last and not found.endswith(b"}"))
        if found.startswith(b"{") and is_runaway and _GAME_BEGINS.search(found):
            message = "a comment in this game is not closed, and hides the games after it. Add the missing }."
            raise DataError(Problem(message, file, line))
    return -1
