"""Files and pipes that are read forwards, and unpacked as they are read, with no copy on disk."""

from __future__ import annotations

import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

from elokit.formats.tables.files import DAMAGED, GZIP, ZSTD, ZSTD_WINDOW, check_packing_ratio, named_stream
from elokit.model.errors import DataError, Problem

_PIECE = 2**20
_USUAL_PACKING = 5
_END_MARK = b"\0elokit: the end\0" * 64


class Pipe(io.RawIOBase):
    """A stream that can go back to its start only until more than `memory` bytes of it have been read."""

    def __init__(self, name: str, source: IO[bytes], memory: int) -> None:
        self.name, self._source, self._memory = name, source, memory
        self._start: io.BytesIO | None = io.BytesIO()
        self.position = 0

    def readable(self) -> bool:
        return True

    @property
    def can_rewind(self) -> bool:
        return self._start is not None

    def rewind(self) -> None:
        if self._start is None:
            raise io.UnsupportedOperation("a pipe cannot be read twice")
        self.position = self._start.seek(0)

    def readinto(self, buffer: Any) -> int:
        if self._start is None or not (size := self._start.readinto(buffer)):
            piece = self._source.read(len(buffer))
            size = len(piece)
            buffer[:size] = piece
            if self._start is not None and self._start.write(piece) and self._start.tell() > self._memory:
                self._start = None
        self.position += size
        return size


@dataclass
class Input:
    """One of a job's sources."""

    source: Any  # A path, a seekable stream at its start, or a `Pipe`.
    name: str
    size: float  # As stored. Infinite for a pipe whose end has not been seen.
    is_packed: bool
    stamp: tuple[int, int] | None = None  # A file's size and time of change.

    @classmethod
    def of(cls, source: Any, stack: ExitStack, look_ahead: int) -> Input:
        """Up to `look_ahead` bytes of a pipe are read, to learn whether it is small. `stack` closes what is opened."""
        if isinstance(source, str | os.PathLike) and source != "-" and Path(source).is_file():
            with ExitStack() as briefly:
                name, stream = named_stream(source, briefly)
                stamp = stamp_of(source)
                return cls(source, name, stamp[0], _is_packed(stream.read(4)), stamp)
        name, stream = named_stream(source, stack)
        if stream.seekable() and not stream.tell():
            magic, size = stream.read(4), stream.seek(0, os.SEEK_END)
            return cls(stream if source != "-" else source, name, size, _is_packed(magic))
        pipe = Pipe(name, stream, memory=3 * look_ahead + 4 * _PIECE)
        head = io.BufferedReader(pipe)
        magic, size = head.peek(4)[:4], len(head.read(look_ahead + 1))
        head.detach()
        return cls(pipe, name, size if size <= look_ahead else float("inf"), _is_packed(magic))

    @property
    def unpacked_size(self) -> float:
        """A guess."""
        return self.size * (_USUAL_PACKING if self.is_packed else 1)

    @property
    def can_rewind(self) -> bool:
        return not isinstance(self.source, Pipe) or self.source.can_rewind

    def from_start(self) -> Any:
        """The source as `read_games` takes it."""
        if isinstance(self.source, Pipe):
            self.source.rewind()
        elif self.stamp is None:
            named_stream(self.source, ExitStack())[1].seek(0)
        return self.source

    @contextmanager
    def opened(self) -> Iterator[Unpacked]:
        with ExitStack() as stack:
            yield Unpacked(self, named_stream(self.from_start(), stack)[1])


def stamp_of(path: str | os.PathLike[str]) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_size, status.st_mtime_ns


def _is_packed(magic: bytes) -> bool:
    return magic.startswith((GZIP, *ZSTD))


class Unpacked(io.RawIOBase):
    """An input's content. `stored_position` says how much of the input itself has been read."""

    def __init__(self, of: Input, stored: IO[bytes]) -> None:
        self._input, self._stored = of, stored
        self._begin()

    def _begin(self) -> None:
        self.stored_position = self._position = 0
        self._pieces, self._ready = self._checked_pieces(), b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not isinstance(self._stored, Pipe)

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        """Only to the start."""
        if isinstance(self._stored, Pipe):
            self._stored.rewind()
        else:
            self._stored.seek(0)
        self._begin()
        return 0

    def read(self, size: int = -1) -> bytes:
        ready = self._ready or next(self._pieces, b"")
        piece, self._ready = ready[:size], ready[size:]
        self._position += len(piece)
        return piece

    def readline(self, size: int | None = -1) -> bytes:
        self._ready = self._ready or next(self._pieces, b"")
        return self.read(self._ready.find(b"\n") + 1 or len(self._ready))

    def _read_stored(self) -> bytes:
        piece = self._stored.read(_PIECE)
        self.stored_position += len(piece)
        return piece

    def _checked_pieces(self) -> Iterator[bytes]:
        name, size = self._input.name, self._input.size
        try:
            if not self._input.is_packed:
                yield from iter(self._read_stored, b"")
                return
            for piece in filter(None, _unpacked(self._read_stored, name)):
                check_packing_ratio(name, self._position, self.stored_position if size == float("inf") else int(size))
                yield piece
        except OSError as error:
            raise DataError(Problem(f"cannot be read: {error.strerror or error}.", name)) from error


def _unpacked(read: Callable[[], bytes], name: str) -> Iterator[bytes]:
    import zstandard

    first = read()
    try:
        yield from (_from_gzip if first.startswith(GZIP) else _from_zstd)(first, read)
    except (zlib.error, zstandard.ZstdError, EOFError):
        raise DataError(Problem(DAMAGED, name)) from None


def _from_gzip(piece: bytes, read: Callable[[], bytes]) -> Iterator[bytes]:
    """A file may be several members end to end."""
    while piece:
        member = zlib.decompressobj(31)
        while not member.eof:
            content = member.decompress(piece, _PIECE)
            if not (piece or content or member.eof):
                raise EOFError
            yield content
            piece = (member.unused_data if member.eof else member.unconsumed_tail) or read()


class _Feed:
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces

    def read(self, size: int) -> bytes:
        return next(self._pieces, b"")


def _from_zstd(first: bytes, read: Callable[[], bytes]) -> Iterator[bytes]:
    """The library does not say when a stream is cut short, so a frame of ours follows it, and must come out whole."""
    import zstandard

    feed = _Feed(chain([first], iter(read, b""), [zstandard.compress(_END_MARK)]))
    unpacker = zstandard.ZstdDecompressor(max_window_size=ZSTD_WINDOW)
    reader = unpacker.stream_reader(cast(Any, feed), read_size=_PIECE, read_across_frames=True, closefd=False)
    held = b""
    for piece in iter(partial(reader.read, _PIECE), b""):
        if len(piece) >= len(_END_MARK):
            yield held
            held = b""
        held += piece
    if not held.endswith(_END_MARK):
        raise EOFError
    yield held.removesuffix(_END_MARK)
