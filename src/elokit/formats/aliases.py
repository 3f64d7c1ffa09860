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
from elokit.model.names import EXACT, FOLDED, tidy
from elokit.model.reading import ReadOptions


def read_aliases(options: ReadOptions) -> dict[str, str]:
    """From each alias's key to the name that stands for it in the end."""
    if options.alias is None:
        return {}
    key = (EXACT if options.exact_names else FOLDED).key
    rows: list[tuple[int | None, str, str]]
    if isinstance(options.alias, Mapping):
        file, rows = None, [(None, str(alias), str(player)) for alias, player in options.alias.items()]
    else:
        file, rows = _rows(options.alias)
    aliases: dict[str, str] = {}
    problems = []
    for line, alias, player in rows:
        if not key(alias) or not key(player):
            problems.append(Problem("an alias needs both names: alias,player. Fill in the other.", file, line))
        elif key(other := aliases.setdefault(key(alias), tidy(player))) != key(player):
            problems.append(Problem(f"{alias!r} stands for both {other!r} and {player!r}. Keep one.", file, line))
    for line, alias, _ in [] if problems else rows:
        seen, name = {key(alias)}, aliases[key(alias)]
        while key(following := aliases.get(key(name), name)) != key(name) and key(name) not in seen:
            seen.add(key(name))
            name = following
        if key(following) != key(name):
            problems.append(Problem(f"the aliases of {alias!r} go round in a circle. Remove one.", file, line))
        else:
            aliases[key(alias)] = following
    if problems:
        raise DataError(*problems)
    return {key(name): name for name in aliases.values()} | aliases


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
    key = games.naming.key
    return replace(
        with_unplayed_renamed(games, lambda name: aliases.get(key(name), name)),
        names=[aliases.get(key(name), name) for name in games.names],
        entrants=[replace(one, player=aliases.get(key(one.player), one.player)) for one in games.entrants],
    )
