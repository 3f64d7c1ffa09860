"""Games from whatever holds them: files, frames or `Game` objects."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import IO, TYPE_CHECKING, Any, TypeAlias

from elokit.formats import chess
from elokit.formats.aliases import read_aliases, renamed
from elokit.formats.layouts.detection import detect, plan_for
from elokit.formats.layouts.doubts import doubts, rounds_out_of_order
from elokit.formats.layouts.sheet import ROLES
from elokit.formats.spellings import spelling_advice
from elokit.formats.tables.files import is_file, opened
from elokit.formats.tables.reading import DEFAULTS, each_sheet, filtered, is_frame, read_table
from elokit.formats.tables.table import TextTable, compact
from elokit.formats.teams import with_teams
from elokit.formats.vocabulary import check_roles, results_vocabulary
from elokit.model.arrays import Labels
from elokit.model.errors import DataError, Problem, UsageError
from elokit.model.game import Game
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from elokit.model.times import day_of
from elokit.model.validation import validated

if TYPE_CHECKING:
    import polars as pl

_Table: TypeAlias = "str | os.PathLike[str] | IO[bytes] | pl.DataFrame | pl.LazyFrame"
Source: TypeAlias = "_Table | Games | Game | Iterable[_Table] | Iterable[Game]"


@dataclass(frozen=True)
class Understanding:
    """One file's games, and how it was understood."""

    name: str
    games: Games
    layout: str
    roles: Mapping[str, list[str]] = field(default_factory=dict)  # Role to headers.
    ignored: Collection[str] = ()


def read_games(source: Source, options: ReadOptions = DEFAULTS) -> Games:
    """Checked games in order of entry."""
    return read_sources(source, options)[0]


def read_sources(source: Source, options: ReadOptions = DEFAULTS) -> tuple[Games, list[Understanding]]:
    aliases = read_aliases(options)
    items = _items(source)
    if all(isinstance(item, Game | Games) for item in items):
        if unused := [name for name in options.given() if name not in ("alias", "skip_bad")]:
            raise UsageError(f"{unused[0]} is an option for files and frames, not for games. Leave it out.")
        games = _given_games(items)
        return validated(renamed(games, aliases), skip_bad=options.skip_bad) if aliases else games, []
    check_roles(options.column, ROLES)
    readings = []
    problems: list[Problem] = []
    for item in items:
        try:
            readings += [_read(part, narrowed, aliases) for part, narrowed in each_sheet(item, options)]
        except DataError as error:
            problems += error.problems
    if problems:
        raise DataError(*problems)
    games = _joined([reading.games for reading in readings])
    if not len(games):
        empty = Problem("there are no games with a result. Add a row for each.", readings[0].name)
        raise DataError(empty, *games.notes)
    if advice := spelling_advice(games):
        games = replace(games, notes=[*games.notes, advice])
    return games, readings


def _items(source: Any) -> list[Any]:
    if is_file(source) or is_frame(source) or isinstance(source, Game | Games):
        return [source]
    if isinstance(source, bytes | Mapping) or not isinstance(source, Iterable):
        raise UsageError(f"cannot read games from a {type(source).__name__}. Give a path, a frame or Game objects.")
    items = list(source)
    for item in items:
        if not (isinstance(item, Game | Games) or is_file(item) or is_frame(item)):
            raise UsageError(f"{item!r:.60} is not a game, a file or a frame. Make games with Game.win and its kin.")
    return items


def _given_games(items: list[Game | Games]) -> Games:
    if any(isinstance(item, Games) for item in items):
        return _joined([item if isinstance(item, Games) else Games.of([item]) for item in items])
    by_id: dict[object, Game] = {}
    for number, game in enumerate(items):
        assert isinstance(game, Game)
        if by_id.setdefault(game.id or number, game) != game:
            raise DataError(f"two different games have the id {game.id!r}. Give each its own.")
    return Games.of(by_id.values())


def _joined(parts: list[Games]) -> Games:
    """Ids that two files share are no ids."""
    if len(parts) > 1 and any(part.entrants for part in parts):
        from elokit.formats.chess.identity import by_fide_id

        parts = by_fide_id(parts)
    games = Games.joined(parts)
    if len(parts) > 1 and (ids := games.labels.get("id")) and len(ids.used()) < len(games):
        return replace(games, labels={name: cells for name, cells in games.labels.items() if name != "id"})
    return games


def _read(source: Any, options: ReadOptions, aliases: Mapping[str, str]) -> Understanding:
    early: list[str] = []  # What only the first rows of a large file show, as its other columns are not loaded.

    def wanted(sample: TextTable) -> Collection[int]:
        plan, every = plan_for(sample, options, aliases), range(len(sample.header))
        if plan is None:
            return every
        # A column that is empty in the first rows may yet earn a role.
        pending = [c for c in every if results_vocabulary().knows(sample.header[c]) and not sample.sample(c)]
        pending += plan.sheet.candidates("division" if "player" in plan.sheet.roles else "remark")
        early[:] = doubts(plan.sheet)
        return {*pending, *(column for columns in plan.sheet.roles.values() for column in columns)}

    def table_in(source: Any) -> TextTable:
        table = read_table(source, options, wanted=wanted, fits=lambda sheet: bool(plan_for(sheet, options, aliases)))
        for note in early:
            table.note(note)
        return table

    if isinstance(source, Game | Games):
        return Understanding("", read_games(source, ReadOptions(alias=aliases)), "games")
    if is_frame(source):
        return _from_table(table_in(source), options, aliases)
    with opened(source, options.encoding) as file:
        if reader := chess.detect(file.inner_name, file.head):
            games = _chosen(reader(file.stream, file.name, options), file.name, options)
            games = replace(games, notes=[*file.notes, *games.notes]) if file.notes else games
            games = validated(renamed(games, aliases), skip_bad=options.skip_bad) if aliases else games
            return Understanding(file.name, games, "a chess file")
        return _from_table(table_in(file), options, aliases)


def _chosen(games: Games, name: str, options: ReadOptions) -> Games:
    """A chess file has no columns, so the filter goes by what is known of each game."""
    used = ("alias", "dates", "encoding", "exact_names", "skip_bad", "where")
    unused = [option for option in options.given() if option not in used]
    notes = [f"{name}: --{option.replace('_', '-')} does nothing in a chess file." for option in unused]
    if options.where:
        days = Labels.of(str(day_of(games.time_of(game)) or "") for game in range(len(games)))
        columns = {"date": days, **games.labels, "round": games.labels.get("stage", Labels.repeated("", len(games)))}
        table = TextTable(name, list(columns), list(map(compact, columns.values())), range(len(games)))
        table = filtered(table, options)
        kept = table.line_numbers()
        if table.problems:
            raise DataError(*(games.problem(problem.line or 0, problem.message) for problem in table.problems))
        games, notes = replace(games.take(kept).compacted(), number=None), notes + table.notes
    return replace(games, notes=[*games.notes, *notes]) if notes else games


def _from_table(table: TextTable, options: ReadOptions, aliases: Mapping[str, str]) -> Understanding:
    if not len(table):
        table.checked(skip_bad=options.skip_bad)
        return Understanding(table.name, replace(Games.of([]), notes=table.notes), "no rows")
    plan = detect(table, options, aliases)
    table = plan.sheet.table
    games, notes = with_teams(plan.games(), options.team_separator, is_votes=plan.sheet.is_votes)
    notes += filter(None, [*doubts(plan.sheet), rounds_out_of_order(games)])
    if games.count is not None and not games.count.all():
        games = replace(games.take(games.count > 0).compacted(), number=None)
    if options.lower_wins and games.score is None:
        notes.append("there are no scores, so --lower-wins does nothing here.")
    table.columns.clear()  # Validation needs the memory.
    for note in notes:
        table.note(note)
    games = validated(renamed(games, aliases), table.problems, skip_bad=options.skip_bad)
    roles = {role: [table.title(column) for column in columns] for role, columns in plan.sheet.roles.items()}
    ignored = [table.title(column) for column in plan.sheet.free() if table.header[column]]
    return Understanding(table.name, replace(games, notes=table.notes), plan.layout.TITLE, roles, ignored)
