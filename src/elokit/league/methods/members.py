"""Members: how they join, what they enter, and where they hear of results."""

from __future__ import annotations

from typing import TYPE_CHECKING

from elokit.league.handle import Handle, reading, writing
from elokit.league.receipt import Receipt, frame
from elokit.league.store import people
from elokit.league.writes import invitations, places, reports, results, webhooks
from elokit.league.writes.invitations import Invitation
from elokit.model.errors import DataError, RulesError
from elokit.model.game import Game
from elokit.model.games import Games

if TYPE_CHECKING:
    import polars as pl


class MemberMethods(Handle):
    def invite(
        self, role: str = "member", *, player: str | None = None, days: float = invitations.DAYS, by: str = ""
    ) -> Invitation:
        """Make an invitation that lasts so many `days`. Returns it with its `code`, which cannot be shown again.

        One for members at large serves any number of them. One for another `role`, or for one `player`, is good once,
        and is the way to a name that has been claimed.
        """
        with writing(self, by) as tx:
            return invitations.issue(tx, role, player, days)

    def invitations(self) -> pl.DataFrame:
        """A row for each invitation, with its `name`, its `uses`, and its `state`: open, used, expired or revoked."""
        with reading(self) as tx:
            return frame(invitations.listed(tx), invitations.COLUMNS)

    def revoke_invitation(self, name: str, *, by: str = "") -> None:
        """End the invitation of this `name`. Those who have joined by it stay."""
        with writing(self, by) as tx:
            invitations.revoke(tx, name)

    def join(self, code: str, player: str | None = None) -> str:
        """Use an invitation's `code` as `player`, who may be new. Returns a token for one device."""
        with writing(self) as tx:
            return invitations.join(tx, code, player)

    def report(self, game: Game, player: str) -> Receipt:
        """Enter a `game` as the member `player`, who must be in it.

        If the league has `confirm_hours`, the game waits in `reports`. Returns a receipt, whose `added` is then 0.
        """
        with reading(self) as tx:
            may_wait = bool(tx.settings["confirm_hours"])
        with writing(self, preview=may_wait) as tx:  # What could not be recorded now is refused now.
            reports.check(tx, game, player)
            tx.author = tx.player_names[people.id_of(tx, player)]
            places.check(game.sides, lower_wins=tx.lower_wins(game.pool))
            played = Games.of([game], exact_names=tx.naming.exact)
            receipt = results.record(tx, played)
        if not (may_wait and receipt.added):
            return receipt
        with writing(self, tx.author) as tx:
            return reports.submit(tx, played, player)

    def reports(self) -> pl.DataFrame:
        """The results that do not count yet: `id`, `result`, `player`, `opponents`, `state`, and when it `stands`."""
        with reading(self) as tx:
            return frame(reports.listed(tx), reports.COLUMNS)

    def answer_report(self, id: str, answer: str, *, player: str | None = None, by: str = "") -> Receipt:
        """Confirm, dispute or undo a member's result. Returns a receipt of who moved.

        Args:
            id: The game's.
            answer: "confirm" makes it count. "dispute" stops it from standing by itself. "undo" drops or voids it.
            player: The member who answers. An opponent confirms or disputes; whoever entered it may undo it for ten
                minutes, or while it is disputed. Without one, the answer is an admin's.
        """
        with writing(self, by or player or "") as tx:
            return reports.answer(tx, id, answer, player)

    def settle_reports(self) -> list[str]:
        """Record the results whose time has come, as a running server does. Returns their ids."""
        with reading(self) as tx:
            due = reports.due(tx)
        recorded = []
        for id in due:
            try:
                with writing(self) as tx:
                    recorded += reports.let_stand(tx, id)
            except (DataError, RulesError):
                with writing(self) as tx:
                    reports.refer(tx, id)
        return recorded

    def set_webhook(
        self,
        name: str,
        url: str | None,
        *,
        format: str = "json",
        results: bool = True,
        digest: bool = True,
        by: str = "",
    ) -> str | None:
        """Have a running server post news to `url`, or with None remove the webhook `name`.

        Args:
            format: "json", "slack" or "discord".
            results: Whether to send each result, and each correction.
            digest: Whether to send a digest of the week on Mondays.

        Returns:
            The secret with which messages are signed. It cannot be shown again.
        """
        with writing(self, by) as tx:
            if url is not None:
                return webhooks.add(tx, name, url, format, results=results, digest=digest)
            webhooks.remove(tx, name)
            return None

    def webhooks(self) -> pl.DataFrame:
        """A row for each webhook, with its `host` but not its address, and the `fault` of its latest delivery."""
        with reading(self) as tx:
            return frame(webhooks.listed(tx), webhooks.COLUMNS)
