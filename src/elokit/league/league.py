"""A league: a ledger of results, and the ratings that follow from it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from typing import Any, Self, TextIO

from elokit.engine.job import Job, rating_rules
from elokit.league.errors import ConflictError
from elokit.league.handle import reading, writing
from elokit.league.log import archive, audit
from elokit.league.queries.view import LeagueView
from elokit.league.receipt import Receipt
from elokit.league.store import codec
from elokit.league.store.database import Database
from elokit.league.store.transaction import Transaction
from elokit.league.writes import activities, admin, erasure, places, results, rewind, tokens
from elokit.model.atomic import replacing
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
            is_new = not league._database.ask(Transaction).head.rules
            if is_new:
                with writing(league) as tx:
                    if is_new := not tx.head.rules:  # Another process may have got there first.
                        admin.set_rules(tx, wanted or rating_rules("elo"))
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
        with writing(self, by, preview=preview) as tx:
            for each in games:
                places.check(each.sides, lower_wins=tx.rules.read.lower_wins)
            return results.record(tx, Games.of(games))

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
        from elokit.formats.jobs import job_from, league_address

        if archive.is_export(source):
            if start is not None or append or options:
                raise UsageError("an export is restored as it is, and takes no starting ratings or other options.")
            with writing(self, by, preview=preview) as tx:
                return archive.restore(tx, source)
        address = league_address(source)
        with nullcontext(source) if address is None else League.open(address, create=False) as ready:
            job = job_from(ready, self.rules, start=start, reading=options)
        if job.earlier is not None:
            raise UsageError("a league starts from ratings, not from saved state. Give a file of player,rating.")
        with writing(self, by, preview=preview) as tx:
            changed = admin.add_starts(tx, job.games.entrants, entrants=True) + admin.add_starts(tx, job.starts)
            moved = rewind.after_starts(tx, changed)
            receipt = results.import_games(tx, job.games, append=append)
            return replace(receipt, _moves=rewind.net([*moved, *receipt._moves]))

    def amend(self, id: str, game: Game, *, preview: bool = False, by: str = "") -> Receipt:
        """Put `game` in place of an old one, void or not. If it has no date or pool, it keeps the old one's."""
        with writing(self, by, preview=preview) as tx:
            return results.amend(tx, id, game)

    def void(self, id: str, *, preview: bool = False, by: str = "") -> Receipt:
        with writing(self, by, preview=preview) as tx:
            return results.void(tx, id)

    def set_starts(self, start: Any, *, preview: bool = False, by: str = "") -> Receipt:
        """Starting ratings, as `elokit.rate` takes them. Each replaces the one of that player, pool and date."""
        from elokit.formats.starts import read_starts

        given = read_starts([start] if isinstance(start, Start) else start, ReadOptions())
        with writing(self, by, preview=preview) as tx:
            given = [tx.rules.own_start(each) for each in given]
            Job(Games.of([]), tx.rules, given).check()
            return Receipt(_moves=rewind.after_starts(tx, admin.add_starts(tx, given)))

    def set_rules(self, rules: RulesSource, *, preview: bool = False, by: str = "") -> Receipt:
        """Rate the whole history by other rules."""
        chosen = rating_rules(rules)
        with writing(self, by, preview=preview) as tx:
            return Receipt(_moves=admin.set_rules(tx, chosen))

    def configure(
        self, *, title: str | None = None, private: bool | None = None, pool: str | None = None, by: str = ""
    ) -> None:
        """Change what is given. A new `pool` opens a season: games that name no pool go there from now on."""
        with writing(self, by) as tx:
            admin.configure(tx, {"title": title, "private": private, "pool": pool})

    def rename(self, player: str, name: str, *, by: str = "") -> Receipt:
        with writing(self, by) as tx:
            return Receipt(_moves=admin.rename(tx, player, name))

    def merge(self, player: str, into: str, *, preview: bool = False, by: str = "") -> Receipt:
        """Say that two names are one person. The first goes on being accepted, as a spelling of the second."""
        with writing(self, by, preview=preview) as tx:
            return Receipt(_moves=admin.merge(tx, player, into))

    def erase(self, player: str, *, by: str = "") -> Receipt:
        """Remove a person's names for good. Their games stay, under a number."""
        with writing(self, by) as tx:
            moved = erasure.erase(tx, player)
        self._database.scrub()
        return Receipt(_moves=moved)

    def rebuild(self) -> Receipt:
        """Throw the stored ratings away and make them again, should `verify` ever find fault with them."""
        with writing(self) as tx:
            return Receipt(_moves=rewind.rebuild(tx))

    # Boards that count. `elokit.board(league, NAME)` reads one.

    def set_board(self, name: str, rules: RulesSource | None, *, by: str = "") -> None:
        """Add a board, change its rules, or with None remove it. The activities stay."""
        chosen = None if rules is None else load_rules(rules)
        with writing(self, by) as tx:
            activities.set_board(tx, name, chosen)

    def record_activity(
        self, activity: Mapping[str, Any] | Iterable[Mapping[str, Any]], *, now: When | None = None, by: str = ""
    ) -> Receipt:
        """Add one or several, each with the fields of a board's file and perhaps a retry `id`.

        An activity without a `time` happened `now`, which by default is the clock's.
        """
        documents = [activity] if isinstance(activity, Mapping) else list(activity)
        with writing(self, by) as tx:
            return activities.record(tx, documents, now)

    def amend_activity(self, id: str, activity: Mapping[str, Any], *, by: str = "") -> None:
        """Change the fields that are given, for instance to close a case. It counts again if it was struck out."""
        with writing(self, by) as tx:
            activities.amend(tx, id, activity)

    def strike(self, id: str, *, struck: bool = True, by: str = "") -> None:
        """Strike an activity out, or with `struck=False` let it count again."""
        with writing(self, by) as tx:
            activities.strike(tx, id, struck)

    def ban(self, player: str, *, banned: bool = True, by: str = "") -> None:
        """None of a banned player's activities count, past or future. Their games are still rated."""
        with writing(self, by) as tx:
            activities.ban(tx, player, banned)

    # Tokens.

    def add_token(self, role: str, *, name: str | None = None, by: str = "") -> str:
        """A new token for a reader, a reporter or an admin. It cannot be shown again."""
        with writing(self, by) as tx:
            return tokens.issue(tx, role, name)

    def revoke_token(self, name: str, *, by: str = "") -> None:
        with writing(self, by) as tx:
            tokens.revoke(tx, name)

    # Keeping it safe.

    def verify(self) -> list[str]:
        """Each way in which the stored games and ratings differ from the log and a fresh replay. None is good."""
        with reading(self) as tx:
            return audit.differences(tx)

    def export(self, file: str | os.PathLike[str] | TextIO) -> None:
        """Write the whole log as JSON lines, which `import_games` restores to an empty league. Tokens stay out."""
        if isinstance(file, str | os.PathLike):
            archive.check_export_name(file)
            with replacing(file) as draft, draft.open("w", encoding="utf-8", newline="") as out:
                self.export(out)
        else:
            with reading(self) as tx:
                file.writelines(archive.exported(tx))

    def backup(self, path: str | os.PathLike[str]) -> None:
        """Copy everything to a new league file, while others go on writing."""
        with reading(self) as tx:
            archive.backup(tx, path)
