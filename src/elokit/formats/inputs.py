"""From whatever a caller hands over to a rating job."""

from __future__ import annotations

import os
import pkgutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

from elokit.engine.job import Job, rating_rules
from elokit.engine.ratings import Ratings, snapshot_of, solve
from elokit.engine.snapshot import Snapshot, is_saved_state
from elokit.formats.sources import Source, read_games
from elokit.formats.starts import read_starts
from elokit.model.errors import UsageError, require
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from elokit.model.start import Start
from elokit.model.times import When
from elokit.systems.loader import RulesSource, rules
from elokit.systems.rules import Rules


@runtime_checkable
class Ledger(Protocol):
    """A league, as far as reading it goes. Leagues stand above this layer, so they are known only by shape."""

    @property
    def rules(self) -> Rules: ...
    def games(self) -> Games: ...
    def starts(self) -> Sequence[Start]: ...


AnySource: TypeAlias = "Source | Ledger"


def is_league(source: object) -> bool:
    if not isinstance(source, str | os.PathLike):
        return False
    if os.fspath(source).startswith(("postgresql:", "postgresql+", "postgres:", "sqlite:")):
        return True
    try:
        if not Path(source).is_file():  # Reading a pipe would take its first bytes away.
            return False
        if "sqlite3" in sys.modules and _opens_in_sqlite(Path(source)):
            return True
        with Path(source).open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except (OSError, ValueError):
        return False


def _opens_in_sqlite(path: Path) -> bool:
    """Closing a file drops all of this process's locks on it, unless SQLite does the closing."""
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)) as database:
            database.execute("PRAGMA schema_version")
    except sqlite3.Error:
        return False
    return path.stat().st_size >= 512  # SQLite takes a shorter file for an empty database.


@contextmanager
def ledger_in(source: object) -> Iterator[Any]:
    """The league that `source` is or names, open for the block; None if it is not one."""
    if isinstance(source, list | tuple) and source and isinstance(source[0], str | os.PathLike):
        if len(source) > 1 and any(map(is_league, source)):
            raise UsageError("a league cannot be read together with other sources. Import the files into it.")
        source = source[0]
    if is_league(source):
        require("sqlalchemy", extra="server", purpose="A league")
        with pkgutil.resolve_name("elokit.league.league:League").open(source, create=False) as league:
            yield league
    else:
        yield source if hasattr(type(source), "starts") and isinstance(source, Ledger) else None


def read(source: AnySource, **options: Any) -> Games:
    """Read games from a file, several files, a frame or a league. The options are the command line's."""
    with ledger_in(source) as league:
        return _games(source, league, ReadOptions(), options)


def job_for(
    source: AnySource,
    given_rules: RulesSource | None = None,
    *,
    start: Any = None,
    as_of: When | None = None,
    settings: Mapping[str, Any] | None = None,
    reading: Mapping[str, Any] | None = None,
    default_rules: str = "elo",
) -> Job:
    """Rules come from the caller, else the league, else the saved state, else `default_rules`."""
    first = source[0] if isinstance(source, list | tuple) and len(source) == 1 else source
    if start is None and not is_league(first) and is_saved_state(first):  # A source with no further games.
        source, start = Games.of([]), first
    earlier = (
        snapshot_of(start) if isinstance(start, Ratings) else Snapshot.load(start) if is_saved_state(start) else None
    )
    with ledger_in(source) as league:
        inherited = league.rules if league is not None else earlier.rules if earlier else default_rules
        chosen = rating_rules(rules(inherited if given_rules is None else given_rules).changed(settings or {}))
        games = _games(source, league, chosen.read, reading or {})
        starts = [] if league is None else list(league.starts())
    if start is not None and earlier is None:
        options = chosen.read.updated(reading or {})
        listed = read_starts(start, ReadOptions(alias=options.alias, dates=options.dates), players=games)
        starts += map(chosen.own_start, listed)
    return Job(games, chosen, starts, earlier, as_of)


def rate(
    source: AnySource,
    rules: RulesSource | None = None,
    *,
    start: Any = None,
    as_of: When | None = None,
    executor: Executor | None = None,
    **reading: Any,
) -> Ratings:
    """Rate a file, a frame, a league, `Games` or `Game` objects, by a preset's name, a TOML file or `rules(...)`.

    `start` is a mapping of names to ratings, a file or frame of them, earlier `Ratings`, or saved state.
    Further keywords are the options of `read`.
    """
    if settings := [name for name in reading if name in rating_rules("elo").settings()]:
        raise UsageError(f"{settings[0]} is a setting. Give it with the rules: elokit.rules(NAME, {settings[0]}=...).")
    return solve(job_for(source, rules, start=start, as_of=as_of, reading=reading), executor)


def ratings_for(source: AnySource | Ratings, rules: RulesSource | None = None, **options: Any) -> Ratings:
    """For functions that take either finished ratings or what `rate` takes."""
    if not isinstance(source, Ratings):
        return rate(source, rules, **options)
    if given := [name for name, value in {"rules": rules, **options}.items() if value is not None]:
        raise UsageError(f"these ratings are already worked out, so {given[0]} would do nothing. Give it to `rate`.")
    return source


def _games(source: Any, league: Ledger | None, saved: ReadOptions, options: Mapping[str, Any]) -> Games:
    if league is None:
        return read_games(source, saved.updated(options))
    if given := ReadOptions().updated(options).given():
        raise UsageError(f"{next(iter(given))} is an option for reading files, and a league is not one. Leave it out.")
    return league.games()
