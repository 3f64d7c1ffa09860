"""The folder of a site. Pages are drafted aside and moved in at the end, and only our own files are ever replaced."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from elokit.model.atomic import draft_in, replacing
from elokit.model.errors import DataError, UsageError, listing

MANIFEST = ".elokit-site"  # The files that we wrote, one to a line.


class Draft:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: list[str] = []

    def add(self, relative: str, text: str) -> None:
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="replace"))
        self.files.append(relative)


@contextmanager
def publishing(folder: str | os.PathLike[str]) -> Iterator[Draft]:
    """A draft whose files take the place of the last site's, once the block has succeeded."""
    target, name = Path(folder).resolve(), os.fspath(folder)
    nearest = next(path for path in (target, *target.parents) if os.path.lexists(path))
    draft = Draft(draft_in(nearest))
    try:
        earlier = _earlier_files(target, name)
        draft.root.mkdir()
        yield draft
        if target.exists():
            _move_in(draft, target, earlier, name)
        else:
            _note(draft.root, set(draft.files))
            target.parent.mkdir(parents=True, exist_ok=True)
            draft.root.rename(target)
    except OSError as error:
        raise DataError(f"cannot write the site to {name}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft.root, ignore_errors=True)


def _earlier_files(target: Path, name: str) -> set[str]:
    if not target.exists():
        return set()
    if not target.is_dir():
        raise UsageError(f"{name} is a file, and a site is a folder. Choose another name.")
    if (target / MANIFEST).is_file():
        lines = (target / MANIFEST).read_text(encoding="utf-8", errors="replace").splitlines()
        return {line for line in lines if "\0" not in line and (target / line).resolve().is_relative_to(target)}
    if others := sorted(path.name for path in target.iterdir() if not path.name.startswith(".")):
        raise UsageError(f"{name} is not an elokit site, and holds {listing(others, 3)}. Choose a new or empty folder.")
    return set()


def _move_in(draft: Draft, target: Path, earlier: set[str], name: str) -> None:
    files = set(draft.files)
    if foreign := sorted(file for file in files - earlier if os.path.lexists(target / file)):
        raise UsageError(f"{name} holds {listing(foreign, 3)}, which elokit did not write. Move that out of the way.")
    _note(target, files | earlier)  # Should the move be cut short, the next build still knows every file as ours.
    for file in sorted(files, key=lambda file: -file.count("/")):  # A page arrives before those that lead to it.
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        (draft.root / file).replace(target / file)
    for file in earlier - files:
        with suppress(OSError):  # It is gone already, or its folder is not yet empty.
            (target / file).unlink()
            for parent in Path(file).parents[:-1]:
                (target / parent).rmdir()
    _note(target, files)


def _note(folder: Path, files: set[str]) -> None:
    with replacing(folder / MANIFEST) as draft:
        draft.write_text("".join(f"{file}\n" for file in sorted(files)), encoding="utf-8")
