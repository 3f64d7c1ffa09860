"""Uploading a spreadsheet. The file travels with the preview's form, so the server keeps nothing in between."""

from __future__ import annotations

import base64
import re
import tempfile
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastapi import Response
from starlette.datastructures import UploadFile

from elokit.api.inputs import read
from elokit.engine.history import SeatValues
from elokit.formats.jobs import is_league
from elokit.league.receipt import moved_rows
from elokit.model.errors import DataError, ElokitWarning, UsageError
from elokit.report.results import Results
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest
from elokit.server.remedies import for_page

pages = Pages()
_GAMES_SHOWN = 4
_ROOM_FOR_FIELDS = 4_096
_one_upload = threading.Lock()  # Catching warnings changes the whole process.


@pages.get("/upload", "reporter")
def upload_form(request: PageRequest) -> Response:
    return request.show("upload.html", name="", content="", preview=None, fault="")


@pages.post("/upload", "reporter")
def upload(request: PageRequest) -> Response:
    name, content = _file(request)
    carried: dict[str, Any] = {"name": name, "content": base64.b64encode(content).decode()}
    with tempfile.TemporaryDirectory() as folder, _warnings() as notes:
        path = Path(folder) / name
        path.write_bytes(content)
        try:
            if is_league(path):
                raise DataError(f"{name} is a database. Upload a spreadsheet of results.")
            options = _options(request)
            is_confirmed = "confirm" in request.fields and not _chosen_file(request)
            receipt = request.league.import_games(
                path, append="append" in request.fields, preview=not is_confirmed, by=request.by, **options
            )
            if is_confirmed:
                return request.show("done.html", added=receipt.added, moved=moved_rows(receipt), id=None)
            games = read(path, **request.rules.read.updated(options).given()).in_order()
        except (DataError, UsageError) as error:
            fault = str(error).replace(str(path), name)
            return request.show("upload.html", status=422, **carried, preview=None, fault=fault)
    preview = {
        "games": len(games),
        "players": len(games.names),
        "added": receipt.added,
        "notes": [for_page(note.replace(str(path), name)) for note in dict.fromkeys([*games.notes, *notes])],
        "latest": Results(games, SeatValues.unknown(games)).latest_games(_GAMES_SHOWN),
        "moved": moved_rows(receipt),
    }
    return request.show("upload.html", **carried, preview=preview, fault="", unlinked=request.bare_frame())


def _chosen_file(request: PageRequest) -> UploadFile | None:
    sent = request.form.get("file")
    return sent if isinstance(sent, UploadFile) and sent.filename else None


def _file(request: PageRequest) -> tuple[str, bytes]:
    """The file just chosen, or else the one previewed, under a name that is safe on our disk."""
    if sent := _chosen_file(request):
        name, content = sent.filename or "", sent.file.read()
    else:
        try:
            name, content = request.text("name"), base64.b64decode(request.text("content"), validate=True)
        except ValueError:
            name, content = "", b""
    if not content:
        raise DataError("no file came with the form, or it was empty. Go back and choose one.")
    if len(content) > (most := max(request.service.body_limit - _ROOM_FOR_FIELDS, 0) * 3 // 4):
        raise DataError(f"the file is larger than {most:,} bytes. Upload it in parts, or use `elokit league import`.")
    return re.sub(r"[^A-Za-z0-9_. -]", "_", name)[-80:].strip(". ") or "results", content


def _options(request: PageRequest) -> dict[str, Any]:
    pairs = [line.partition("=") for line in request.text("column").splitlines() if line.strip()]
    options: dict[str, Any] = {name: request.text(name) for name in ("dates", "sheet", "team_separator")}
    options |= {name: name in request.fields for name in ("lower_wins", "skip_bad")}
    options["column"] = {role.strip(): header.strip() for role, _, header in pairs}
    return {name: value for name, value in options.items() if value}


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """This thread's warnings, such as that an edited row will be in the league twice."""
    notes: list[str] = []
    thread = threading.get_ident()

    def keep(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
        if threading.get_ident() == thread and issubclass(category, ElokitWarning):
            notes.append(str(message))

    with _one_upload, warnings.catch_warnings():
        warnings.simplefilter("always", ElokitWarning)
        warnings.showwarning = keep
        yield notes
