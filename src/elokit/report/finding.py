"""Searching a table that is longer than its page."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from elokit.model.table import Columns


class Search(NamedTuple):
    """Where the Find box leads, to look through every page."""

    address: str
    fields: Mapping[str, Any] = {}
    text: str = ""  # What was searched for, if the page shows a search's results.


def plain(text: str) -> str:
    """Without case or accents, as the pages' script compares too."""
    letters = text if text.isascii() else unicodedata.normalize("NFKD", text)
    return letters.lower() if letters.isascii() else "".join(c for c in letters if not unicodedata.combining(c)).lower()


def rows_with(table: Columns, text: str, columns: Iterable[str]) -> Columns:
    """The rows that have the text in one of these columns."""
    wanted = plain(text)
    hits = {at for name in columns for at, cell in enumerate(table[name]) if cell and wanted in plain(str(cell))}
    return {name: [values[at] for at in sorted(hits)] for name, values in table.items()}
