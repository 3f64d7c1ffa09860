"""Partial play and leavers: the settings, and the kernel code that the systems which take them share."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar

from elokit.systems.house import HouseRules
from elokit.systems.kernel import Flat, State, has_left, jitable, team_mean
from elokit.systems.settings import setting
from elokit.systems.terms import Terms

_LEAST_SHARE = 1e-9  # A side whose players all left at once still has a mean.


@jitable
def share_of(g: Flat, seat: int) -> float:
    """How much of the game this player was there for."""
    return max(g.played[seat], _LEAST_SHARE) if len(g.played) else 1.0


@jitable
def total_share(g: Flat, side: int) -> float:
    total = 0.0
    for seat in range(g.seat_start[side], g.seat_start[side + 1]):
        total += share_of(g, seat)
    return total


@jitable
def playing_mean(g: Flat, s: State, side: int, field: int) -> float:
    """A team's mean, with each member counted by their share of the game."""
    if not len(g.played) or g.seat_start[side + 1] - g.seat_start[side] == 1:
        return team_mean(g, s, side, field)
    total = 0.0
    for seat in range(g.seat_start[side], g.seat_start[side + 1]):
        total += share_of(g, seat) * s.players[g.player[seat], field]
    return total / total_share(g, side)


@jitable
def has_leaver(g: Flat, side: int) -> bool:
    if len(g.left):
        for seat in range(g.seat_start[side], g.seat_start[side + 1]):
            if g.left[seat]:
                return True
    return False


@jitable
def after_leaving(c: Any, g: Flat, seat: int, change: float, defeat: float, terms: Terms | None) -> float:
    """The change for a member of a side that somebody left. `defeat` is theirs for a whole game and last place."""
    player = g.player[seat]
    if not has_left(g, seat):
        if c.spare_team_mates and change < 0.0:
            if terms is not None:
                terms.add(player, "spared", -change)
            return 0.0
        return change
    judged = min(change, defeat) if c.leaver_loses else change
    if terms is not None:
        terms.add(player, "left" if c.leaver_loses else "left_unharmed", judged - change)
        if c.leaver_penalty:
            terms.add(player, "leaver_penalty", -c.leaver_penalty)
    return judged - c.leaver_penalty  # type: ignore[no-any-return]


@dataclass(frozen=True, kw_only=True)
class LeavingRules(HouseRules):
    """Rules whose kernel reads `played` and `left`."""

    takes_shares: ClassVar[bool] = True

    leaver_loses: bool = setting(True, "Whoever quits is rated as if they had played the whole game and come last.")
    leaver_penalty: float = setting(0.0, "Quitting costs this many points besides.", at_least=0)
    spare_team_mates: bool = setting(False, "The team mates of someone who quit lose no points in that game.")

    def leaving_constants(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("leaver_loses", "leaver_penalty", "spare_team_mates")}

    def in_words(self) -> list[str]:
        costs = "a defeat and " if self.leaver_loses else ""
        sentences: list[tuple[object, str]] = [
            (self.leaver_penalty, f"Quitting a game costs {costs}a penalty of {self.leaver_penalty:g} points."),
            (self.spare_team_mates, "The team mates of someone who quits lose nothing."),
        ]
        return super().in_words() + [sentence for applies, sentence in sentences if applies]
