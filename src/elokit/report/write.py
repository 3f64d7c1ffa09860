"""Write a table to a file, in the format that its extension names."""

from __future__ import annotations

import os
from pathlib import Path

from elokit.formats.writers.text import write_csv, write_json
from elokit.model.atomic import replacing
from elokit.model.table import Table


def write(table: Table, path: str | os.PathLike[str]) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as out:
        (write_json if Path(path).suffix == ".json" else write_csv)(table, out)
