"""`--alias`: other names for the same player."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from elokit.formats.cells.words import names
from elokit.formats.tables.files import opened
from elokit.formats.tables.reading import read_table
from elokit.formats.unplayed import with_unplayed_renamed
from elokit.formats.vocabulary import vocabulary_of
from elokit.model.errors import DataError, Problem, warn
from elokit.model.games import Games
from elokit.model.names import fold, tidy
from elokit.model.reading import ReadOptions


def read_aliases(options: ReadOptions) -> dict[str, str]:
    """From each folded alias to the name that stands for it in the end."""
    if options.alias is None:
        return {}
    rows: list[tuple[int | None, str, str]]
    if isinstance(options.alias, Mapping):
        file, rows = None, [(None, str(alias), str(player)) for alias, player in options.alias.items()]
    else:
        file, rows = _rows(options.alias)
    aliases: dict[str, str] = {}
    problems = []
    for line, alias, player in rows:
        if not fold(alias) or not fold(player):
            problems.append(Problem("an alias needs both names: alias,player. Fill in the other.", file, line))
        elif fold(other := aliases.setdefault(fold(alias), tidy(player))) != fold(player):
            problems.append(Problem(f"{alias!r} stands for both {other!r} and {player!r}. Keep one.", file, line))
    for line, alias, _ in [] if problems else rows:
        seen, name = {fold(alias)}, aliases[fold(alias)]
        while fold(following := aliases.get(fold(name), name)) != fold(name) and fold(name) not in seen:
            seen.add(fold(name))
            name = following
        if fold(following) != fold(name):
            problems.append(Problem(f"the aliases of {alias!r} go round in a circle. Remove one.", file, line))
        else:
            aliases[fold(alias)] = following
    if problems:
        raise DataError(*problems)
    return {fold(name): name for name in aliases.values()} | aliases


def _rows(source: object) -> tuple[str, list[tuple[int | None, str, str]]]:
    with opened(source) as file:
        table = read_table(file, ReadOptions(no_header=True))
    for note in file.notes:
        warn(note)
    table.checked(skip_bad=False)
    if len(table.header) < 2:
        raise table.error("an alias file needs two columns: alias,player.")
    columns = [names(table, column) for column in range(len(table.header))]
    first = [cells[0] for cells in columns]
    found = [vocabulary_of("aliases").candidates(role, first) for role in ("alias", "player")]
    alias, player = (columns[at[0]] for at in (found if all(found) else [[0], [1]]))
    return table.name, [(int(table.lines[row]), alias[row], player[row]) for row in range(all(found), len(table))]


def renamed(games: Games, aliases: Mapping[str, str]) -> Games:
    """With aliases replaced. Names may now repeat, until the games are validated."""
    if not aliases:
        return games
    return replace(
        with_unplayed_renamed(games, lambda name: aliases.get(fold(name), name)),
        names=[aliases.get(fold(name), name) for name in games.names],
        entrants=[replace(one, player=aliases.get(fold(one.player), one.player)) for one in games.entrants],
    )
