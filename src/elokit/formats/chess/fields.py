"""How chess files spell text, titles and numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from elokit.model.errors import DataError, Problem

CHUNK = 2**20
_LONGEST_SHEET = 64 * CHUNK  # 9,999 players over 99 rounds take a sixth of this.
_OLD_TITLES = {"G": "GM", "M": "IM", "F": "FM", "C": "CM", "WG": "WGM", "WM": "WIM", "WF": "WFM", "WC": "WCM"}
_SEXES = {"m": "m", "w": "w", "f": "w"}
_NUMBER = re.compile(r"[0-9]{1,15}")


def chunks(stream: BinaryIO) -> Iterator[bytes]:
    return iter(partial(stream.read, CHUNK), b"")


def raw_lines(stream: BinaryIO, file: str) -> Iterator[bytes]:
    """Split on CR, LF and CRLF only, holding one piece at a time."""
    rest = b""
    for chunk in chunks(stream):
        *lines, rest = (rest + chunk).splitlines(keepends=True) or [b""]
        if len(rest) > CHUNK:
            raise DataError(Problem("a line is over a million characters long. Check the file.", file))
        yield from (line.rstrip(b"\r\n") for line in lines)
    yield rest.rstrip(b"\r\n")


def sheet_lines(stream: BinaryIO, file: str) -> list[str]:
    """Every line of a file that holds one event."""
    lines, size = [], 0
    for line in raw_lines(stream, file):
        lines.append(line.decode())
        if (size := size + len(line) + 64) > _LONGEST_SHEET:
            raise DataError(Problem("the file is too large to be one tournament. Give one event a file.", file))
    return lines


def padded_by_characters(line: str, field: slice) -> str:
    """The line with a field widened to its columns, where a program padded it by bytes."""
    width = field.stop - field.start
    text = line[field.start :].encode()[:width].decode(errors="ignore")
    return line[: field.start] + text.ljust(width) + line[field.start + len(text) :]


def whole(text: str) -> int | None:
    """A positive whole number. Blank, zero and anything else are none."""
    return (int(text.strip()) or None) if _NUMBER.fullmatch(text.strip()) else None


def title_of(text: str) -> str | None:
    """A FIDE playing title, in today's spelling."""
    title = text.strip().upper()
    return title if title in _OLD_TITLES.values() else _OLD_TITLES.get(title)


def sex_of(text: str) -> str | None:
    return _SEXES.get(text.strip().lower())


def federation_of(text: str) -> str | None:
    """A federation's code. What only stands in for a missing one is none."""
    code = text.strip().upper()
    if not any(map(str.isalpha, code)) or code in ("XXX", "UNK", "N/A", "NA", "UNKNOWN"):
        return None
    return {"NONE": "NON", "FIDE": "FID"}.get(code, code)


def fide_id_of(text: str) -> str | None:
    return str(number) if (number := whole(text)) else None


def birth_year_of(text: str) -> int | None:
    year = re.search(r"(?<![0-9])(1[89]|20)[0-9]{2}", text)
    return int(year[0]) if year else None
