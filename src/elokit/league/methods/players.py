"""Who the players are, and where they start."""

from __future__ import annotations

from typing import Any

from elokit.league.errors import ConflictError
from elokit.league.handle import Handle, naming_of, writing
from elokit.league.log import erasure
from elokit.league.receipt import Receipt
from elokit.league.writes import display, hiding, players, starts
from elokit.model.reading import ReadOptions
from elokit.model.start import Start


class PlayerMethods(Handle):
    def set_starts(self, start: Any, *, preview: bool = False, by: str = "") -> Receipt:
        """Set starting ratings: a `Start`, or what `elokit.rate` takes as `start`. Returns a receipt of who moved.

        Each replaces the one of that player, pool and date.
        """
        from elokit.formats.starts import read_starts

        given = read_starts(
            [start] if isinstance(start, Start) else start, ReadOptions(exact_names=naming_of(self).exact)
        )
        with writing(self, by, preview=preview) as tx:
            return Receipt(_moves=starts.set_starts(tx, given))

    def rename(self, player: str, name: str, *, by: str = "") -> Receipt:
        """Give `player` a new `name`, in the past too. Returns a receipt: ratings move only if the rules name them."""
        with writing(self, by) as tx:
            return Receipt(_moves=players.rename(tx, player, name))

    def merge(self, player: str, into: str, *, preview: bool = False, by: str = "") -> Receipt:
        """Say that `player` is the same person as `into`. Returns a receipt of who moved.

        The first name goes on being accepted, as a spelling of the second.
        """
        with writing(self, by, preview=preview) as tx:
            return Receipt(_moves=players.merge(tx, player, into))

    def hide(self, player: str, *, hidden: bool = True, by: str = "") -> None:
        """Take a player who has retired off the standings, until `hidden=False`. Nobody's rating changes."""
        with writing(self, by) as tx:
            hiding.hide(tx, player, hidden)

    def set_display_name(self, player: str, display_name: str | None, *, by: str = "") -> None:
        """Show `player` under a `display_name`, or with None under their own name again. Games still use the name."""
        with writing(self, by) as tx:
            display.set_display_name(tx, player, display_name)

    def erase(self, player: str, *, by: str = "") -> Receipt:
        """Remove all of a player's names for good. Their games stay, under a number.

        Returns a receipt: ratings move only if they rested on the name or on a title. Its `notes` say where
        the name may remain. If a reader keeps it in a SQLite file, that is an error.
        """
        with writing(self, by) as tx:
            anonymous, moved, notes = erasure.erase(tx, player)
        if not self._database.is_sqlite:
            notes.append("PostgreSQL keeps the old rows on disk until VACUUM FULL, and in its own log and backups.")
        elif not self._database.scrub():
            raise ConflictError(
                f"the league no longer shows the name, but it is still in the file {self._database.name}, which "
                f"another program is reading. Close that program, and then erase {anonymous!r}."
            )
        return Receipt(notes=tuple(notes), _moves=moved)
