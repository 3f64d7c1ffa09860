"""The options that say where a result goes, and in what form."""

from __future__ import annotations

import io
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Annotated

import typer

from elokit.cli.console import clear_progress, say
from elokit.model.errors import counted
from elokit.model.table import Table, as_columns, leading, row_count
from elokit.report.cells import number_formats
from elokit.report.terminal import markdown_table, printable, text_table

_ROWS_FOR_PEOPLE = 25


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"


@dataclass(frozen=True)
class Output:
    format: Annotated[
        Format, typer.Option("--format", help="csv and json hold every row, unrounded.", rich_help_panel="Output")
    ] = Format.TABLE
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Write csv, json, xlsx, parquet or html.", rich_help_panel="Output"
        ),
    ] = None
    top: Annotated[
        int | None,
        typer.Option(
            "--top", metavar="N", min=0, help="Only the first N rows; 0 is all of them.", rich_help_panel="Output"
        ),
    ] = None

    @property
    def is_for_people(self) -> bool:
        return self.output is None and self.format in (Format.TABLE, Format.MARKDOWN)

    def show(
        self,
        table: Table,
        *,
        decimals: int = 0,
        formats: Mapping[str, str] | None = None,
        hidden: Sequence[str] = (),
        whole: bool = False,
        of_each: str | None = None,
    ) -> None:
        """Print or write a table. People see no `hidden` columns, and only the top rows unless `whole`.

        Where the table has the column `of_each`, --top counts the rows of each of its values.
        """
        clear_progress()
        if self.top and isinstance(table, dict) and of_each in table:
            rows, table = row_count(table), leading(table, str(of_each), self.top)
            replace(self, top=0).show(table, decimals=decimals, formats=formats, hidden=hidden)
            if self.is_for_people:
                _say_how_many_more(rows - row_count(table))
            return
        if not self.is_for_people:
            self._write(table if not self.top else as_columns(table, limit=self.top))
            return
        limit = (None if whole else _ROWS_FOR_PEOPLE) if self.top is None else self.top or None
        columns = {name: values for name, values in as_columns(table, limit=limit).items() if name not in hidden}
        render = markdown_table if self.format is Format.MARKDOWN else text_table
        print(render(columns, number_formats(decimals) | dict(formats or {})))
        _say_how_many_more(row_count(table) - row_count(columns))

    def remark(self, text: str) -> None:
        """Words that go with a table: beside it for people, on standard error for programs."""
        if self.is_for_people:
            clear_progress()
            print(printable(text))
        else:
            say(text.strip())

    def _write(self, table: Table) -> None:
        if self.output is not None:
            from elokit.report.write import write

            write(table, self.output)
        else:
            from elokit.formats.writers.text import write_csv, write_json

            out = _Terminal() if sys.stdout.isatty() else sys.stdout
            (write_csv if self.format is Format.CSV else write_json)(table, out)


def _say_how_many_more(rows: int) -> None:
    if rows:
        print(f"\n... and {counted(rows, 'more row')}. --top 0 shows them all.")


class _Terminal(io.StringIO):
    """Standard output, where users' text must not drive the terminal. Files and pipes get it as it is."""

    def write(self, text: str) -> int:
        return sys.stdout.write(printable(text))
