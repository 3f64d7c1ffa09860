"""A league: a ledger of results, and the ratings that follow from it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

from elokit.engine.job import Job, rating_rules
from elokit.league import (
    activities,
    admin,
    archive,
    codec,
    erasure,
    places,
    results,
    rewind,
    tokens,
)
from elokit.league.book import Book
from elokit.league.database import Database
from elokit.league.errors import ConflictError
from elokit.league.receipt import Receipt
from elokit.league.view import LeagueView, writing
from elokit.model.errors import UsageError
from elokit.model.game import Game
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from elokit.model.start import Start
from elokit.model.times import When
from elokit.systems.loader import RulesSource
from elokit.systems.loader import rules as load_rules


class League(LeagueView):
    """Any number of threads and processes may share one. A write happens whole or not at all.

    Each write takes `by`, the name that the log gives as its author.
    """

    @classmethod
    def open(
        cls,
        address: str | os.PathLike[str],
        *,
        rules: RulesSource | None = None,
        create: bool = True,
        exist_ok: bool = True,
    ) -> Self:
        """Open a file or a postgresql:// URL. If no league is there, `create` makes one with these `rules`."""
        wanted = None if rules is None else rating_rules(rules)
        league = cls(Database(address, create=create))
        try:
            is_new = not league._database.ask(Book).head.rules
            if is_new:
                with writing(league) as book:
                    if is_new := not book.head.rules:  # Another process may have got there first.
                        admin.set_rules(book, wanted or rating_rules("elo"))
            if not is_new and not exist_ok:
                raise ConflictError(f"{league._database.name} is already a league. Choose another name.")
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
            for each in games:
                places.check(each.sides, lower_wins=book.rules.read.lower_wins)
            return results.record(book, Games.of(games))

    def import_games(
        self,
        source: Any,
        *,
        start: Any = None,
        append: bool = False,
        preview: bool = False,
        by: str = "",
        **options: Any,
    ) -> Receipt:
        """Add those games of a file or frame that the league lacks. The options are those of `elokit.read`.

        With `append`, a game is new even if the league has its like, unless it has its id too.
        """
        from elokit.formats.inputs import job_for

        if archive.is_export(source):
            if start is not None or append or options:
                raise UsageError("an export is restored as it is, and takes no starting ratings or other options.")
            with writing(self, by, preview=preview) as book:
                return archive.restore(book, source)
        job = job_for(source, self.rules, start=start, reading=options)
        if job.earlier is not None:
            raise UsageError("a league starts from ratings, not from saved state. Give a file of player,rating.")
        with writing(self, by, preview=preview) as book:
            changed = admin.add_starts(book, job.games.entrants, entrants=True) + admin.add_starts(book, job.starts)
            moved = rewind.after_starts(book, changed)
            receipt = results.import_games(book, job.games, append=append)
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
            given = [book.rules.own_start(each) for each in given]
            Job(Games.of([]), book.rules, given).check()
            return Receipt(_moves=rewind.after_starts(book, admin.add_starts(book, given)))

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
            moved = erasure.erase(book, player)
        self._database.scrub()
        return Receipt(_moves=moved)

    def rebuild(self) -> Receipt:
        """Throw the stored ratings away and make them again, should `verify` ever find fault with them."""
        with writing(self) as book:
            return Receipt(_moves=rewind.rebuild(book))

    # Boards that count. `elokit.board(league, NAME)` reads one.

    def set_board(self, name: str, rules: RulesSource | None, *, by: str = "") -> None:
        """Add a board, change its rules, or with None remove it. The activities stay."""
        chosen = None if rules is None else load_rules(rules)
        with writing(self, by) as book:
            activities.set_board(book, name, chosen)

    def record_activity(
        self, activity: Mapping[str, Any] | Iterable[Mapping[str, Any]], *, now: When | None = None, by: str = ""
    ) -> Receipt:
        """Add one or several, each with the fields of a board's file and perhaps a retry `id`.

        An activity without a `time` happened `now`, which by default is the clock's.
        """
        documents = [activity] if isinstance(activity, Mapping) else list(activity)
        with writing(self, by) as book:
            return activities.record(book, documents, now)

    def amend_activity(self, id: str, activity: Mapping[str, Any], *, by: str = "") -> None:
        """Change the fields that are given, for instance to close a case. It counts again if it was struck out."""
        with writing(self, by) as book:
            activities.amend(book, id, activity)

    def strike(self, id: str, *, struck: bool = True, by: str = "") -> None:
        """Strike an activity out, or with `struck=False` let it count again."""
        with writing(self, by) as book:
            activities.strike(book, id, struck)

    def ban(self, player: str, *, banned: bool = True, by: str = "") -> None:
        """None of a banned player's activities count, past or future. Their games are still rated."""
        with writing(self, by) as book:
            activities.ban(book, player, banned)

    # Tokens.

    def add_token(self, role: str, *, name: str | None = None, by: str = "") -> str:
        """A new token for a reader, a reporter or an admin. It cannot be shown again."""
        with writing(self, by) as book:
            return tokens.issue(book, role, name)

    def revoke_token(self, name: str, *, by: str = "") -> None:
        with writing(self, by) as book:
            tokens.revoke(book, name)
