"""The rules of a league table: points for results, then the scores."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from elokit.systems.boards.rules import BoardRules, figure, points_text, sentences
from elokit.systems.settings import setting

_TIEBREAKS = {"difference": "score difference", "scored": "score made", "wins": "number of wins"}


@dataclass(frozen=True, kw_only=True)
class LeagueTable(BoardRules):
    system = "league-table"
    counts_games = True

    win: float = setting(3.0, "Points for finishing first alone.")
    draw: float = setting(1.0, "Points for sharing first place.")
    loss: float = setting(0.0, "Points for any other result.")
    places: tuple[float, ...] = setting(
        (), "Points by finishing place, such as [10, 6, 3], instead of win, draw and loss. Tied sides share theirs."
    )
    totals: bool = setting(False, "Add up the scores themselves, instead of giving points for results or places.")
    shootout_win: float | None = setting(None, "Points for a draw won on a shoot-out; none leaves it a draw.")
    shootout_loss: float | None = setting(None, "Points for a draw lost on a shoot-out; none leaves it a draw.")
    tiebreaks: tuple[Literal["difference", "scored", "wins"], ...] = setting(
        ("difference", "scored"), "What separates equal points, in order: difference, scored, wins."
    )

    def in_words(self) -> list[str]:
        tiebreaks = ", then ".join(_TIEBREAKS[name] for name in self.tiebreaks)
        return sentences(
            [
                (self.totals, "The points are the scores, added up."),
                (
                    not self.places and not self.totals,
                    f"A win earns {points_text(self.win)}, a draw {figure(self.draw)} and a loss {figure(self.loss)}.",
                ),
                (
                    self.places and not self.totals,
                    f"Places earn {', '.join(map(figure, self.places))} points, from first down, and lower places "
                    "nothing. Tied sides share the points of the places they cover.",
                ),
                (self.shootout_win is not None, f"Winning a shoot-out earns {points_text(self.shootout_win or 0)}."),
                (self.shootout_loss is not None, f"Losing a shoot-out earns {points_text(self.shootout_loss or 0)}."),
                (True, "A forfeit counts like a game that was played; if nobody turned up, everyone loses."),
                (self.pool, f"Only games in {self.pool} count."),
                (tiebreaks, f"Equal points are separated by {tiebreaks}."),
                (True, "Players who cannot be separated share a rank."),
                (True, self._calendar_in_words()),
            ]
        )
