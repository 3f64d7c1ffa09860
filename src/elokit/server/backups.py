"""A backup, as a download."""

from __future__ import annotations

import tempfile
from pathlib import Path

from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from elokit.server.access import Service


def download(service: Service) -> FileResponse:
    folder = tempfile.TemporaryDirectory(prefix="elokit-backup-")  # If the download breaks off, it removes itself.
    path = Path(folder.name, f"league-{service.clock():%Y-%m-%d}.db")
    service.league.backup(path)
    tidying = BackgroundTask(folder.cleanup)
    return FileResponse(path, filename=path.name, media_type="application/vnd.sqlite3", background=tidying)
