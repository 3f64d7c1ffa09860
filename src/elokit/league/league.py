"""A league: a ledger of results, and the ratings that follow from it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from elokit.engine.explanation import Explanation
from elokit.engine.job import Job, rating_rules
from elokit.engine.ratings import Ratings, solve
from elokit.engine.standings import Rating
from elokit.league import admin, codec, derived, history, journal, people, results, rewind, standings, tokens
from elokit.league.book import Book
from elokit.league.database import Database
from elokit.league.errors import ConflictError
from elokit.league.receipt import SEAT_COLUMNS, Receipt, frame
from elokit.model.errors import UnknownError, UsageError
from elokit.model.game import Game, Team, team_names
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from elokit.model.start import Start
from elokit.model.table import as_frame
from elokit.systems.base import RatingRules
from elokit.systems.loader import RulesSource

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


class League:
    """Any number of threads and processes may share one. A write happens whole or not at all.

    Each write takes `by`, the name that the log gives as its author.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    @classmethod
    def open(cls, address: str | os.PathLike[str], *, rules: RulesSource | None = None, create: bool = True) -> Self:
        """Open a file or a postgresql:// URL. If no league is there, `create` makes one with these `rules`."""
        wanted = None if rules is None else rating_rules(rules)
        league = cls(Database(address, create=create))
        try:
            with league._database.transaction() as connection:
                is_new = not Book(connection).head.rules
            if is_new:
                with writing(league) as book:
                    if not book.head.rules:
                        admin.set_rules(book, wanted or rating_rules("elo"))
            if wanted is not None and league.rules != wanted:
                raise ConflictError(f"{league._database.name} has other rules. Leave `rules` out, or call set_rules.")
        except BaseException:
            league.close()
            raise
        return league

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<League: {self._database.name}>"

    # The facts.

    @property
    def rules(self) -> RatingRules:
        with reading(self) as book:
            return book.rules

    def games(self) -> Games:
        """Every game that is not void, in the order of play."""
        with reading(self) as book:
            return codec.all_games(book)

    def game(self, id: str) -> Game:
        with reading(self) as book:
            row = codec.row_of(book, id)
            if row.void:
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
        newcomers: bool = False,
    ) -> pl.DataFrame:
        """Chances and stakes. An unknown name is an error, unless `newcomers` are allowed."""
        with reading(self) as book:
            return as_frame(standings.predict(book, sides, pool, neutral=neutral, kind=kind, newcomers=newcomers))

    # Writes. With `preview`, nothing is kept, and the receipt says what would have happened.

    def record(
        self, game: Game | Iterable[Game], *, id: str | None = None, preview: bool = False, by: str = ""
    ) -> Receipt:
        """Add a game of any date, or several together. Sending the same game again under its id does nothing."""
        if id is not None:
            if not isinstance(game, Game) or game.id not in (None, id):
                raise UsageError("`id` is for a single game that has none of its own.")
            game = replace(game, id=codec.checked_id(id))
        games = [game] if isinstance(game, Game) else list(game)
        if not all(isinstance(each, Game) for each in games):
            raise UsageError("`record` takes Game objects. For a file or a frame, use `import_games`.")
        with writing(self, by, preview=preview) as book:
            return results.record(book, Games.of(games))

    def import_games(self, source: Any, *, preview: bool = False, by: str = "", **options: Any) -> Receipt:
        """Add those games of a file or frame that the league lacks. The options are those of `elokit.read`."""
        from elokit.formats.inputs import job_for

        job = job_for(source, self.rules, reading=options)
        with writing(self, by, preview=preview) as book:
            moved = []
            if admin.add_starts(book, job.games.entrants, entrants=True) | admin.add_starts(book, job.starts):
                moved = rewind.rebuild(book)
            receipt = results.import_games(book, job.games)
            return replace(receipt, _moves=rewind.net([*moved, *receipt._moves]))

    def amend(self, id: str, game: Game, *, preview: bool = False, by: str = "") -> Receipt:
        """Put `game` in place of an old one, void or not. If it has no date or pool, it keeps the old one's."""
        with writing(self, by, preview=preview) as book:
            return results.amend(book, id, game)

    def void(self, id: str, *, preview: bool = False, by: str = "") -> Receipt:
        with writing(self, by, preview=preview) as book:
            return results.void(book, id)

    def set_starts(self, start: Any, *, preview: bool = False, by: str = "") -> Receipt:
        """Starting ratings, as `elokit.rate` takes them. Each replaces the one of that player, pool and date."""
        from elokit.formats.starts import read_starts

        given = read_starts([start] if isinstance(start, Start) else start, ReadOptions())
        with writing(self, by, preview=preview) as book:
            Job(Games.of([]), book.rules, given).check()
            return Receipt(_moves=rewind.rebuild(book) if admin.add_starts(book, given) else [])

    def set_rules(self, rules: RulesSource, *, preview: bool = False, by: str = "") -> Receipt:
        """Rate the whole history by other rules."""
        chosen = rating_rules(rules)
        with writing(self, by, preview=preview) as book:
            return Receipt(_moves=admin.set_rules(book, chosen))

    def configure(
        self, *, title: str | None = None, private: bool | None = None, pool: str | None = None, by: str = ""
    ) -> None:
        """Change what is given. A new `pool` opens a season: games that name no pool go there from now on."""
        with writing(self, by) as book:
            admin.configure(book, {"title": title, "private": private, "pool": pool})

    def rename(self, player: str, name: str, *, by: str = "") -> Receipt:
        with writing(self, by) as book:
            return Receipt(_moves=admin.rename(book, player, name))

    def merge(self, player: str, into: str, *, preview: bool = False, by: str = "") -> Receipt:
        """Say that two names are one person. The first goes on being accepted, as a spelling of the second."""
        with writing(self, by, preview=preview) as book:
            return Receipt(_moves=admin.merge(book, player, into))

    def erase(self, player: str, *, by: str = "") -> Receipt:
        """Remove a person's names for good. Their games stay, under a number."""
        with writing(self, by) as book:
            moved = admin.erase(book, player)
        self._database.scrub()
        return Receipt(_moves=moved)

    # Tokens.

    def add_token(self, role: str, *, name: str | None = None, by: str = "") -> str:
        """A new token for a reader, a reporter or an admin. It cannot be shown again."""
        with writing(self, by) as book:
            return tokens.issue(book, role, name)

    def revoke_token(self, name: str, *, by: str = "") -> None:
        with writing(self, by) as book:
            tokens.revoke(book, name)

    def tokens(self) -> pl.DataFrame:
        with reading(self) as book:
            return frame(tokens.listed(book), tokens.COLUMNS)


# The rest of elokit reaches inside a League through these, which keeps its public face small.


@contextmanager
def reading(league: League) -> Iterator[Book]:
    with league._database.transaction() as connection:
        book = Book(connection)
        if book.head.engine == book.engine:
            yield book
            return
    with writing(league) as book:  # Another version of elokit made the stored ratings.
        yield book


@contextmanager
def writing(league: League, by: str = "", *, preview: bool = False) -> Iterator[Book]:
    """The one path of every write: lock, let the caller check, append and replay, then commit."""
    author = by and team_names([by])[0]
    with league._database.transaction(write=True, commit=not preview) as connection:
        book = Book(connection, lock=True, author=author)
        if book.head.rules and book.head.engine != book.engine:
            rewind.rebuild(book)
        yield book
        book.save()


def holder_of(league: League, token: str) -> tokens.Holder | None:
    """Whose token this is, unless it is unknown or revoked."""
    with league._database.connection() as connection:
        return tokens.holder(connection, token)


def job_in(book: Book) -> Job:
    return Job(codec.all_games(book), book.rules, codec.stored_starts(book)[1])


def _paging(limit: int | None, offset: int) -> tuple[int | None, int]:
    if not all(isinstance(value, int) and 0 <= value < 2**31 for value in (limit or 0, offset)):
        raise UsageError(f"limit is {limit!r} and offset is {offset!r}. Give whole numbers, 0 or more.")
    return limit, offset
