"""Bytes to text, for every format: whatever the encoding, readers get a stream of UTF-8."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO, Any

from elokit.model import limits
from elokit.model.errors import DataError, Problem, UsageError
from elokit.model.remedies import option

_PIECE = 2**20
_MOST_LINES_A_ROW = 1000
# With their ranks. Unlimited, the library misreads most Windows files; its own ranking misreads short ones.
_ENCODINGS = {"utf_32": 0, "utf_16": 1, "utf_8": 2, "cp1252": 3, "utf_16_le": 4, "utf_16_be": 4}
# What the library is shown, so that the size of a file makes no difference: its start, or its first line past ASCII.
_SAMPLE = re.compile(rb"(?s)\A(?=.{0,99}\0).{0,4096}|[\x80-\xff][^\r\n]*")


class Utf8Stream(io.RawIOBase):
    """A stream, decoded as it is read. It can go back only to its start. `notes` names any encoding but UTF-8."""

    def __init__(self, source: IO[bytes], name: str, encoding: str | None, notes: list[str]) -> None:
        try:
            "".encode(encoding or "utf-8").decode(encoding or "utf-8")
        except (LookupError, ValueError):
            raise UsageError(f"{encoding!r} is not an encoding. Name one such as utf-8, cp1251 or gbk.") from None
        self._source, self._name, self._encoding, self._notes = source, name, encoding, notes
        self.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if offset or whence != io.SEEK_SET:
            raise io.UnsupportedOperation("decoded text can only be read again from its start")
        self._source.seek(0)
        self._pieces, self._ready, self._position = filter(None, self._decoded()), memoryview(b""), 0
        return 0

    def readinto(self, buffer: Any) -> int:
        ready = self._ready or memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(ready))
        buffer[:size], self._ready = ready[:size], ready[size:]
        self._position += size
        return size

    def _decoded(self) -> Iterator[bytes]:
        decoder, is_last, lines = None, False, 0
        is_pipe = not self._source.seekable()
        while not is_last:
            start, piece = self._source.tell(), self._source.read(_PIECE)
            is_last = not piece
            if decoder is None and (self._encoding or not piece.isascii() or b"\0" in piece[:100]):
                piece += self._source.readline(_PIECE)
                self._encoding = self._encoding or self._guess(piece)
                decoder = codecs.getincrementaldecoder(self._encoding)()
            try:
                # A byte-order mark can also stand where files were joined.
                piece = decoder.decode(piece, is_last).replace("\ufeff", "").encode() if decoder else piece
            except UnicodeError as error:
                at = getattr(error, "start", 0)
                raise self._refusal(lines + piece.count(b"\n", 0, at) if is_pipe else self._lines(start + at)) from None
            lines += piece.count(b"\n") if is_pipe else 0
            yield piece.replace(b"\x1a", b"")  # Ctrl-Z ends files from DOS.

    def _guess(self, piece: bytes) -> str:
        from charset_normalizer import from_bytes

        sample = next(_SAMPLE.finditer(piece))[0]
        matches = from_bytes(sample, cp_isolation=list(_ENCODINGS), threshold=100, preemptive_behaviour=False)
        possible = [name for match in matches for name in match.could_be_from_charset]
        encoding = min(possible, key=lambda name: ("\0" in sample.decode(name), _ENCODINGS[name]), default="utf_8")
        if encoding != "utf_8":
            remedy = f" If names look wrong, save it as UTF-8, or give {option(encoding='NAME')}."
            self._notes.append(f"{self._name}: not UTF-8, so read as {_title(encoding)}.{remedy * ('cp' in encoding)}")
        return encoding

    def _lines(self, offset: int) -> int:
        self._source.seek(0)
        pieces = (self._source.read(min(_PIECE, offset - at)) for at in range(0, offset, _PIECE))
        return sum(piece.count(b"\n") for piece in pieces)

    def _refusal(self, lines_before: int) -> DataError:
        message = (
            f"this line is not {_title(self._encoding or '')} text. Retype it, save the whole file as UTF-8, "
            f"or name the file's encoding with {option(encoding='NAME')}."
        )
        return DataError(Problem(message, self._name, 1 + lines_before))


def rest_of_row(text: bytes, stream: IO[bytes], *, has_quoting: bool = True) -> bytes:
    """After `text`, which began with a row: the rest of its last line, and of a quoted cell that runs over several."""
    lines = [b"" if text.endswith(b"\n") else stream.readline(limits.LINE_LENGTH + 1)]
    quotes = lines[0].count(b'"') + (text.count(b'"') if b'"' in text else 0) if has_quoting else 0
    while quotes % 2 and len(lines) < _MOST_LINES_A_ROW and (line := stream.readline(limits.LINE_LENGTH + 1)):
        lines.append(line)
        quotes += line.count(b'"')
    return b"".join(lines)


def _title(encoding: str) -> str:
    return codecs.lookup(encoding).name.upper().replace("CP12", "Windows-12").removesuffix("-LE").removesuffix("-BE")
