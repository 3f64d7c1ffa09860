"""Everything that can be asked of a league, and the transactions that it is asked in."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TextIO

from elokit.engine.explanation import Explanation
from elokit.engine.job import Job
from elokit.engine.ratings import Ratings, solve
from elokit.engine.standings import Rating
from elokit.league import (
    activities,
    archive,
    audit,
    codec,
    derived,
    history,
    journal,
    matches,
    people,
    rewind,
    standings,
    tokens,
)
from elokit.league.book import Book
from elokit.league.database import Database
from elokit.league.receipt import SEAT_COLUMNS, frame
from elokit.model.atomic import replacing
from elokit.model.errors import DataError, UnknownError, UsageError
from elokit.model.game import Game, Team, team_names
from elokit.model.games import Games
from elokit.model.start import Start
from elokit.model.table import as_frame
from elokit.systems.base import RatingRules
from elokit.systems.rules import Rules

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, kw_only=True)
class Summary:
    title: str
    private: bool
    pool: str  # Where a game goes that names none, such as this season.
    games: int
    entries: int  # The length of the log, so it grows with every change.
    pools: Mapping[str, int]  # How many players each has. The only pool, or the overall one, has no name.


class LeagueView:
    """The reading half of `League`. Each answer comes from one consistent view, and waits for no writer."""

    def __init__(self, database: Database) -> None:
        self._database = database

    # The facts.

    @property
    def rules(self) -> RatingRules:
        with reading(self) as book:
            return book.rules

    def games(self) -> Games:
        """Every game that is not void, in the order of play."""
        with reading(self) as book:
            return codec.all_games(book)

    def game(self, id: str, *, void: bool = False) -> Game:
        """One game. A voided one is an error, unless `void`."""
        with reading(self) as book:
            row = codec.row_of(book, id)
            if row.void and not void:
                raise UnknownError(f"the game {id!r} was voided. Amending it brings it back.")
            return codec.decoded(book, [row])[0]

    def latest(self, *, player: str | None = None, pool: str | None = None, limit: int = 20, offset: int = 0) -> Games:
        """A page of games, the latest first."""
        with reading(self) as book:
            return codec.decoded(book, history.latest_rows(book, player, pool, *_paging(limit, offset)))

    def starts(self) -> list[Start]:
        with reading(self) as book:
            return codec.stored_starts(book)[1]

    def players(self, *, limit: int | None = None, offset: int = 0) -> pl.DataFrame:
        """Everyone whom the league knows, by name, and whether they are banned from its boards."""
        with reading(self) as book:
            return frame(people.listed(book, *_paging(limit, offset)), {"player": str, "banned": bool})

    def log(self, *, id: str | None = None, limit: int | None = None, offset: int = 0) -> pl.DataFrame:
        """Who changed what, the latest first; or only the entries about one game or activity."""
        with reading(self) as book:
            return frame(journal.entries(book, id, *_paging(limit, offset)), journal.COLUMNS)

    def summary(self) -> Summary:
        with reading(self) as book:
            pools = {pool.name: pool.players for pool in derived.stored_pools(book).values()}
            return Summary(**book.settings, games=book.head.games, entries=book.head.entries, pools=pools)

    def boards(self) -> dict[str, Rules]:
        """The boards kept beside the ratings, by name."""
        with reading(self) as book:
            return activities.boards_of(book)

    def activities(self) -> pl.DataFrame:
        """Every activity in order of entry, with whether it is `struck` out and whether its player is `banned`."""
        with reading(self) as book:
            return activities.frame_of(book)

    def tokens(self) -> pl.DataFrame:
        with reading(self) as book:
            return frame(tokens.listed(book), tokens.COLUMNS)

    # The ratings. Only the first replays the league; the rest read stored rows.

    def ratings(self) -> Ratings:
        """A fresh replay of the whole league."""
        with reading(self) as book:
            job = job_in(book)
        return solve(job)

    def standings(self, *, pool: str | None = None, limit: int | None = None, offset: int = 0) -> pl.DataFrame:
        with reading(self) as book:
            return as_frame(standings.page(book, pool, *_paging(limit, offset))[0])

    def rating(self, player: str, *, pool: str | None = None) -> Rating:
        with reading(self) as book:
            return standings.rating_of(book, player, pool)

    def history(
        self,
        player: str | None = None,
        *,
        game: str | None = None,
        pool: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> pl.DataFrame:
        """A row for each player in each game, the latest game first. `limit` and `offset` count games."""
        with reading(self) as book:
            paging = _paging(limit, offset)
            rows = history.latest_rows(book, player, pool, *paging) if game is None else [codec.row_of(book, game)]
            return frame(history.seats_of(book, rows, player=player, pool=pool), SEAT_COLUMNS)

    def explain(self, player: str, *, game: str | None = None, pool: str | None = None) -> Explanation:
        """Why the player's rating moved in that game, or in their last."""
        with reading(self) as book:
            if explanation := history.explain(book, player, game, pool):
                return explanation
            job, name = job_in(book), book.player_names[people.id_of(book, player)]
        ratings = Ratings(job, job.pools())
        return (ratings if pool is None else ratings.pool(pool)).explain(name, game=game)

    def predict(
        self,
        *sides: Team,
        pool: str | None = None,
        neutral: bool = False,
        kind: str | None = None,
        season: str | None = None,
        newcomers: bool = False,
    ) -> pl.DataFrame:
        """Chances and stakes. An unknown name is an error, unless `newcomers` are allowed.

        Name the `season` if it is a new one, so that ratings revert first.
        """
        with reading(self) as book:
            table = standings.predict(book, sides, pool, neutral=neutral, newcomers=newcomers, kind=kind, season=season)
        return as_frame(table)

    def match(self, *players: str, pool: str | None = None, **options: Any) -> pl.DataFrame:
        """Who should play whom. The options are those of `elokit.match`."""
        from elokit.matchmaking.match import match

        with reading(self) as book:
            ratings, names = matches.ratings_around(book, players, pool, options.get("recent"))
        return match(ratings, names, **options)

    # Keeping it safe.

    def verify(self) -> list[str]:
        """Each way in which the stored games and ratings differ from the log and a fresh replay. None is good."""
        with reading(self) as book:
            return audit.differences(book)

    def export(self, file: str | os.PathLike[str] | TextIO) -> None:
        """Write the whole log as JSON lines, which `import_games` restores to an empty league. Tokens stay out."""
        if isinstance(file, str | os.PathLike):
            archive.check_export_name(file)
            with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as out:
                self.export(out)
        else:
            with reading(self) as book:
                file.writelines(archive.exported(book))

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Copy everything to a new league file, while others go on writing."""
        with reading(self) as book:
            archive.backup(book, path)


# The rest of elokit reaches inside a League through these, which keeps its public face small.


@contextmanager
def reading(league: LeagueView) -> Iterator[Book]:
    with league._database.transaction() as connection:
        book = Book(connection)
        if book.head.engine == book.engine:
            yield book
            return
    with writing(league) as book:  # Another version of elokit made the stored ratings.
        yield book


@contextmanager
def writing(league: LeagueView, by: str = "", *, preview: bool = False) -> Iterator[Book]:
    """The one path of every write: lock, let the caller check, append and replay, then commit."""
    author = by and team_names([by])[0]
    with league._database.transaction(write=True, commit=not preview) as connection:
        book = Book(connection, lock=True, author=author)
        if book.head.rules and book.head.engine != book.engine:
            rewind.rebuild(book)
        try:
            yield book
            book.save()
        except UnicodeEncodeError as error:
            raise DataError("a label or a setting holds a character that is not text. Retype it.") from error


def holder_of(league: LeagueView, token: str) -> tokens.Holder | None:
    """Whose token this is, unless it is unknown or revoked."""
    return league._database.ask(lambda connection: tokens.holder(connection, token))


def is_private(league: LeagueView) -> bool:
    return bool(league._database.ask(Book).settings["private"])


def lower_wins(league: LeagueView) -> bool:
    return bool(league._database.ask(Book).rules.read.lower_wins)


def teams_named(league: LeagueView, sides: Sequence[Team]) -> list[tuple[str, ...]]:
    with reading(league) as book:
        return people.teams_in(book, sides)


def job_in(book: Book) -> Job:
    return Job(codec.all_games(book), book.rules, codec.stored_starts(book)[1])


def _paging(limit: int | None, offset: int) -> tuple[int | None, int]:
    if not all(isinstance(value, int) and 0 <= value < 2**31 for value in (limit or 0, offset)):
        raise UsageError(f"limit is {limit!r} and offset is {offset!r}. Give whole numbers, 0 or more.")
    return limit, offset
