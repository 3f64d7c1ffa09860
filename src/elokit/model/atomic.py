"""Files appear whole or not at all."""

from __future__ import annotations

import os
import re
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from elokit.model.errors import DataError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` once the block has succeeded."""
    target = Path(path).resolve()
    draft = draft_in(target.parent, target.suffix)
    try:
        draft.touch(exist_ok=False)
        if target.is_file():
            draft.chmod(target.stat().st_mode)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise DataError(f"cannot write {os.fspath(path)}: {error.strerror or error}.") from error
    finally:
        for ending in ("", "-journal", "-wal", "-shm"):  # A database has files beside it.
            _remove(Path(f"{draft}{ending}"))


def draft_in(folder: Path, suffix: str = "") -> Path:
    """A name for a draft, which says whose it is. Drafts that a killed process left in the folder are removed."""
    with suppress(OSError):
        for old in folder.glob(".elokit-draft-*"):
            if _is_abandoned(old):
                _remove(old)
    return folder / f".elokit-draft-{_machine()}-{os.getpid()}-{os.urandom(4).hex()}{suffix}"


def _machine() -> str:
    return f"{zlib.crc32(os.uname().nodename.encode()):x}" if os.name == "posix" else "x"


def _is_abandoned(draft: Path) -> bool:
    """Only a process of this machine can be asked after. Any other's draft is given a day."""
    owner = re.match(rf"\.elokit-draft-{_machine()}-(\d{{1,9}})-", draft.name)
    if owner is None or os.name != "posix":
        return time.time() - draft.lstat().st_mtime > 86_400
    try:
        os.kill(int(owner[1]), 0)  # Signal 0 only asks.
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
