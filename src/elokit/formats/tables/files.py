"""Opening whatever names a file: paths, standard input and uploads, packed or not."""

from __future__ import annotations

import io
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

from elokit.formats.tables.text import Utf8Stream
from elokit.model import limits
from elokit.model.errors import DataError, Problem, did_you_mean

_HEAD_BYTES = 64 * 1024
DAMAGED = "the file is damaged or cut short. Copy or save it again."
_PIECE = 2**20
ZIP = b"PK\x03\x04"
WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")
OTHER_KINDS = {
    b"%PDF": "a PDF",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format": "a database",
    b"BZh9": "packed with bzip2",
    b"\xfd7zXZ": "packed with xz",
}
GZIP = b"\x1f\x8b"
# pzstd begins with a skippable frame, which has one of 16 marks (RFC 8878, 3.1.2).
ZSTD = (b"\x28\xb5\x2f\xfd", *(bytes([0x50 + kind]) + b"\x2a\x4d\x18" for kind in range(16)))
ZSTD_WINDOW = 2**31  # That of `zstd --long=31`. Memory is used only as far as the file unpacks.


@dataclass(frozen=True)
class File:
    """An unpacked stream at its start, to which it can go back. Text comes as UTF-8."""

    name: str
    stream: BinaryIO
    head: bytes
    size: int
    inner_name: str  # The name of what was packed.
    notes: list[str] = field(default_factory=list)  # On the encoding. Complete once the stream has been read.

    @property
    def is_parquet(self) -> bool:
        return self.head.startswith(b"PAR1") and b"\0" in self.head

    def error(self, message: str, line: int | None = None) -> DataError:
        return DataError(Problem(message, self.name, line))


def is_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) or hasattr(type(source), "read")


@contextmanager
def opened(source: Any, encoding: str | None = None) -> Iterator[File]:
    """A path, "-" or an open file, unpacked and decoded. `encoding` overrides the guess."""
    with unpacked(source) as file:
        if file.head.startswith((*WORKBOOKS, *OTHER_KINDS)) or file.is_parquet:
            yield file
        else:
            encoding = "utf-8" if isinstance(source, io.TextIOBase) else encoding
            text = io.BufferedReader(Utf8Stream(file.stream, file.name, encoding, file.notes))
            yield replace(file, stream=text, head=_head(text))


@contextmanager
def unpacked(source: Any) -> Iterator[File]:
    """As `opened`, but the bytes are left as they are."""
    with ExitStack() as stack:
        name, stream = named_stream(source, stack)
        inner_name = re.sub(r"(?i)\.(gz|zstd?)$", "", name)
        try:
            if not stream.seekable() or stream.tell():
                stream = _spooled(stream, stack)
            if (magic := _head(stream)).startswith((GZIP, *ZSTD)):
                stream = _decompressed(name, stream, magic, stack)
            elif magic.startswith(ZIP):
                inner_name, stream = _only_member(name, stream, stack) or (name, stream)
            size = stream.seek(0, os.SEEK_END)
        except OSError as error:
            raise DataError(Problem(f"cannot be read: {error.strerror or error}.", name)) from error
        yield File(name, cast(BinaryIO, stream), _head(stream), size, inner_name)


def check_unpacked_size(name: str, unpacked: int, packed: int) -> None:
    """For what is unpacked whole."""
    check_packing_ratio(name, unpacked, packed, limits.UNPACKED_BYTES)


def check_packing_ratio(name: str, unpacked: int, packed: int, ceiling: float = float("inf")) -> None:
    most = min(ceiling, max(limits.ALWAYS_UNPACKED_BYTES, packed * limits.PACKING_RATIO))
    if unpacked > most:
        message = f"unpacks to more than {most / 2**20:,.0f} MB, the limit for a file of its size."
        raise DataError(Problem(f"{message} If it does hold results, unpack it or save it as CSV.", name))


def named_stream(source: Any, stack: ExitStack) -> tuple[str, IO[bytes]]:
    if isinstance(source, str) and source == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise DataError("nothing is piped to standard input. Pipe the results in, or name a file.")
        return "standard input", sys.stdin.buffer
    if not isinstance(source, str | os.PathLike):
        name = getattr(source, "name", None)
        if isinstance(source.read(0), str):
            source = io.BytesIO(source.read().encode("utf-8", "replace"))
        return (name if isinstance(name, str) and name else "the file"), source
    name, path = os.fsdecode(source), Path(source)
    try:
        return name, stack.enter_context(path.open("rb"))
    except FileNotFoundError:
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*")))
        message = f"there is no such file.{hint or ' Check its name and folder.'}"
    except IsADirectoryError:
        message = f"this is a folder. Name the files in it, as in {path / '*.csv'}."
    except (OSError, ValueError) as error:
        message = f"cannot be opened: {getattr(error, 'strerror', error)}."
    raise DataError(Problem(message, name[:200]))


def _head(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    head = stream.read(_HEAD_BYTES)
    stream.seek(0)
    return head


def _scratch(stack: ExitStack) -> IO[bytes]:
    import tempfile

    return stack.enter_context(tempfile.SpooledTemporaryFile(32 * _PIECE))


def _spooled(stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    copy = _scratch(stack)
    shutil.copyfileobj(stream, copy, _PIECE)
    return copy


def _only_member(name: str, stream: IO[bytes], stack: ExitStack) -> tuple[str, IO[bytes]] | None:
    """The one file in a zip archive. A workbook has several."""
    import zipfile

    packed = stream.seek(0, os.SEEK_END)
    try:
        with zipfile.ZipFile(stream) as archive:
            members = [m for m in archive.infolist() if not m.filename.endswith("/") and "__MACOSX" not in m.filename]
            if len(members) != 1:
                return None
            check_unpacked_size(name, members[0].file_size, packed)
            with archive.open(members[0]) as member:
                return members[0].filename, _spooled(member, stack)
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, RuntimeError):
        raise DataError(Problem(DAMAGED, name)) from None


def _decompressed(name: str, stream: IO[bytes], magic: bytes, stack: ExitStack) -> IO[bytes]:
    import zstandard

    packed = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    copy = _scratch(stack)
    unpacker: Any = None
    zstd = zstandard.ZstdDecompressor(max_window_size=ZSTD_WINDOW)
    try:
        # Small pieces bound what one step can swell to. A file may be several members end to end.
        while piece := stream.read(2048):
            while piece:
                if unpacker is None or unpacker.eof:
                    unpacker = zlib.decompressobj(31) if magic.startswith(GZIP) else zstd.decompressobj()
                content = unpacker.decompress(piece)
                check_unpacked_size(name, copy.tell() + len(content), packed)
                copy.write(content)
                piece = unpacker.unused_data if unpacker.eof else b""
        whole = unpacker.eof
    except (zlib.error, zstandard.ZstdError):
        whole = False
    if not whole:
        raise DataError(Problem(DAMAGED, name))
    return copy
