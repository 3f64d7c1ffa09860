"""The options of every command that reads a file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from elokit.cli.parsing import pairs


def _option(name: str, metavar: str | None, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Reading the file", show_default=False)


@dataclass(frozen=True)
class Reading:
    column: Annotated[
        list[str] | None,
        _option("--column", "ROLE=HEADER", "What a column holds: score=Total, winner=3,4 or date=none. Repeatable."),
    ] = None
    alias: Annotated[str | None, _option("--alias", "FILE", "Other spellings of names, as alias,player.")] = None
    team_separator: Annotated[
        str | None, _option("--team-separator", "CHAR|none", "What joins team mates in a cell.")
    ] = None
    dates: Annotated[str | None, _option("--dates", "dmy|mdy", "Whether 03/04 is day first or month first.")] = None
    sheet: Annotated[list[str] | None, _option("--sheet", "NAME", "The sheet of a workbook. Repeatable.")] = None
    where: Annotated[
        list[str] | None, _option("--where", "TEST", "Keep only such rows, as in 'season>=1979'. Repeatable.")
    ] = None
    dnf: Annotated[str | None, _option("--dnf", "last|skip", "What to do with those who did not finish.")] = None
    encoding: Annotated[str | None, _option("--encoding", "NAME", "The file's encoding, such as cp1251.")] = None
    exact_names: Annotated[bool, _option("--exact-names", None, "Names are ids: aB3x and Ab3X differ.")] = False
    no_header: Annotated[bool, _option("--no-header", None, "The first row is data; columns go by number.")] = False
    lower_wins: Annotated[bool, _option("--lower-wins", None, "A lower score is better, as in golf.")] = False
    skip_bad: Annotated[bool, _option("--skip-bad", None, "Go on without bad rows, and say which.")] = False

    def given(self) -> dict[str, Any]:
        """Keywords for `elokit.read`. What was not typed is left to the rules file."""
        columns: dict[str, str] = {}
        for text in self.column or ():
            for role, header in pairs([text], "--column", "score=Total").items():
                columns[role] = f"{columns[role]},{header}" if role in columns else header  # Team mates.
        values = vars(self) | {"column": columns}
        return {name: value for name, value in values.items() if value}
