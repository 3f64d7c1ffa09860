"""The quick way through a piece of PGN as programs write it: a tag a line, and no tag in a comment.

It works on whole columns of bytes, and declines whatever it cannot be sure of.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from elokit.formats.chess.pgn_moves import BOTH_MOVED, count_half_moves, half_moves, is_site_rated
from elokit.model.arrays import Ints

Texts: TypeAlias = NDArray[np.bytes_]
Words: TypeAlias = NDArray[np.uint64]

_NEWLINE, _RETURN, _QUOTE, _OPEN, _CLOSE = b'\n\r"[]'
_TAG_OPENS = re.compile(rb'\[(\w{1,60})[ \t]{0,60}"')
_WIDEST = 256
_BEGINNING = 14  # Bytes of moves, which hold the line ends and 1. Nf3 d5.
_FIRST_BYTES = np.array([256**count - 1 for count in range(9)], "<u8")
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Piece(NamedTuple):
    """The whole games at the front of a text."""

    values: dict[str, Texts]  # By tag, for those that occur.
    lines: Ints  # Of each game, counted from 0.
    half_moves: NDArray[np.int8]  # Of each game, up to 2.
    used_bytes: int
    used_lines: int


def regular_piece(text: bytes, tags: Sequence[str], *, is_last: bool) -> Piece | None:
    """Unless the text is the file's last, its last game may be cut short, and is left."""
    padded = text + b"\n" + bytes(_WIDEST) if is_last else text
    end = len(text) + 1 if is_last else text.rfind(b"\n", 0, max(len(text) - _WIDEST, 0)) + 1
    data = np.frombuffer(padded, np.uint8, end)
    breaks = np.flatnonzero(data == _NEWLINE)
    starts = np.concatenate([[0], breaks + 1])[:-1]
    tag_lines = np.flatnonzero(data[starts] == _OPEN)
    starts, stops = starts[tag_lines], breaks[tag_lines]
    if b"\r" in text:
        stops -= data[stops - 1] == _RETURN
    if not len(starts) or np.count_nonzero(data == _QUOTE) != 2 * len(starts) or (stops - starts).max() > _WIDEST:
        return None
    if not ((data[stops - 1] == _CLOSE) & (data[stops - 2] == _QUOTE) & (data[starts + 1] >= ord("A"))).all():
        return None

    firsts = np.flatnonzero(np.diff(tag_lines, prepend=-2) > 1)  # Each game's first tag.
    if b"{" in text and _in_a_comment(text, [0, *stops[firsts[1:] - 1].tolist()], starts[firsts].tolist()):
        return None
    count, kept = (len(firsts), len(starts)) if is_last else (len(firsts) - 1, firsts[-1])
    game = np.repeat(np.arange(count), np.diff(firsts, append=len(starts))[:count])
    words = np.ndarray(len(padded) - 7, "<u8", padded, strides=1)  # The eight bytes from each position.
    values: dict[str, Texts] = {}
    for tag, rows, name_length in _by_name(padded, words, starts[:kept], tags):
        owners = game[rows]
        if not tag or tag in values or (owners[1:] == owners[:-1]).any():
            return None  # Games without moves may touch.
        if tag == "White" and len(rows) < count:
            return None  # One game's tags may have a gap.
        values[tag] = found = _cut(words, starts[rows] + name_length, stops[rows] - 2)
        if len(rows) < count:
            values[tag] = np.zeros(count, found.dtype)
            values[tag][owners] = found
    if "White" not in values:
        return None
    used = (len(text), len(breaks)) if is_last else (int(starts[kept]), int(tag_lines[kept]))
    last_tags, next_games = np.append(firsts[1:], len(starts)) - 1, np.append(starts[firsts[1:]], len(text))
    moved = _half_moves(text, words, stops[last_tags[:count]], next_games[:count])
    return Piece(values, tag_lines[firsts[:count]], moved, *used)


def _half_moves(text: bytes, words: Words, starts: Ints, stops: Ints) -> NDArray[np.int8]:
    """Games begin in few ways, so each beginning is looked at once. Only the games that it leaves open are read."""
    counts = np.full(len(starts), BOTH_MOVED, np.int8)
    if not len(starts) or is_site_rated(text):
        return counts
    beginnings, codes = distinct(_cut(words, starts, np.clip(stops, starts, starts + _BEGINNING)))
    counts = np.array(list(map(count_half_moves, beginnings)), np.int8)[codes]
    unsure = np.flatnonzero((counts < BOTH_MOVED) & (stops - starts > _BEGINNING))
    counts[unsure] = half_moves(text, starts[unsure].tolist(), stops[unsure].tolist())
    return counts


def _by_name(text: bytes, words: Words, starts: Ints, tags: Sequence[str]) -> Iterator[tuple[str, Ints, int]]:
    """Each of the tags that occurs, its rows, and where its value begins. An empty name is a line that is no tag."""
    openings = words[starts]
    stems = openings.astype("<u4")  # The bracket and three letters.
    for stem in dict.fromkeys(f'[{tag} "'[:4].encode() for tag in tags):
        rows = np.flatnonzero(stems == int.from_bytes(stem, "little"))
        while len(rows):
            if not (match := _TAG_OPENS.match(text, starts[rows[0]])):
                yield "", rows, 0
                return
            is_same = np.ones(len(rows), bool)
            for at in range(0, len(match[0]), 8):
                part, own = match[0][at : at + 8], words[starts[rows] + at] if at else openings[rows]
                is_same &= own & _FIRST_BYTES[len(part)] == int.from_bytes(part, "little")
            if match[1].decode() in tags:
                yield match[1].decode(), rows[is_same], len(match[0])
            rows = rows[~is_same]


def distinct(texts: Texts) -> tuple[list[bytes], Ints]:
    """The different texts, and each row's index among them. Hashing finds a twin; comparing confirms it."""
    width = -(-texts.itemsize // 8)
    columns = list(texts.astype(f"S{8 * width}", copy=False).view("<u8").reshape(-1, width).T.copy())
    if all((column == column[0]).all() for column in columns):
        return texts[:1].tolist(), np.zeros(len(texts), np.int32)
    twin, rows = np.empty(len(texts), np.intp), np.arange(len(texts))
    hashes = np.zeros(len(texts), np.uint64)
    while len(rows):
        for column in columns:
            hashes = (hashes ^ (hashes >> np.uint64(29)) ^ column) * _MIX
        bits = len(rows).bit_length()
        slots = (hashes >> np.uint64(64 - bits)).view(np.int64)
        table = np.empty(1 << bits, np.intp)
        table[slots] = np.arange(len(rows))
        holders = table[slots]
        twin[rows] = rows[holders]
        clashes = np.flatnonzero(np.logical_or.reduce([column != column[holders] for column in columns]))
        rows, hashes, columns = rows[clashes], hashes[clashes], [column[clashes] for column in columns]
    chosen = np.flatnonzero(twin == np.arange(len(texts)))
    codes = np.empty(len(texts), np.int32)
    codes[chosen] = np.arange(len(chosen))
    return texts[chosen].tolist(), codes[twin]


def _cut(words: Words, starts: Ints, stops: Ints) -> Texts:
    lengths = stops - starts
    shortest, width = lengths.min(), max(-(-int(lengths.max()) // 8), 1)
    cut = np.empty((len(starts), width), "<u8")
    for word in range(width):
        cut[:, word] = words[starts + 8 * word]
        if shortest < 8 * word + 8:
            cut[:, word] &= _FIRST_BYTES.take(lengths - 8 * word, mode="clip")
    return cut.view(f"S{8 * width}").ravel()


def _in_a_comment(text: bytes, starts: list[int], stops: list[int]) -> bool:
    """Whether any of these stretches of moves leaves a brace open."""
    opened, closed = (map(text.rfind, repeat(brace), starts, stops) for brace in b"{}")
    return any(map(int.__gt__, opened, closed))
