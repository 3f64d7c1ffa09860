"""A result that is typed or sent may have both places and scores, and the two must tell one story."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from elokit.model.errors import DataError, warn
from elokit.model.game import Side


def are_implied(sides: Sequence[Side], *, lower_wins: bool) -> bool:
    """Whether the places only repeat the scores. Those are not shown, so a corrected score leaves no stale place."""
    scores = sorted((side.score for side in sides if side.score is not None), reverse=not lower_wins)
    return len(scores) == len(sides) and all(scores.index(side.score or 0) + 1 == side.place for side in sides)


def by_low_score(sides: Sequence[Side], *, lower_wins: bool) -> list[Side]:
    """Where the lower score wins, scores that come alone stand for places."""
    if lower_wins and all(side.place is None and side.score is not None for side in sides):
        return [replace(side, place=side.score) for side in sides]
    return list(sides)


def disagreement(sides: Sequence[Side], *, lower_wins: bool) -> tuple[Side, Side] | None:
    """Two sides whose places belie their scores. Places may break a tie."""
    placed = [side for side in sides if side.place is not None]
    pairs = ((a, b) for a in placed for b in placed if _is_ahead(a, b, lower_wins))
    return next(((a, b) for a, b in pairs if (a.place or 0) >= (b.place or 0)), None)


def check(sides: Sequence[Side], *, lower_wins: bool, was: Sequence[Side] = ()) -> None:
    """Refuse a winner of two who has the worse score, unless the game that this corrects `was` already so."""
    if (pair := _upset(sides, lower_wins)) and not _upset(was, lower_wins):
        ahead, behind = ("+".join(side.players) for side in pair)
        raise DataError(
            f"{ahead!r} has a better score than {behind!r}, but a worse place. "
            "Correct one or the other, or give only places or only scores."
        )
    is_room = len(sides) > 2
    if lower_wins and is_room and are_implied(sides, lower_wins=False) and not are_implied(sides, lower_wins=True):
        warn("The highest score is placed first, but in this league the lower wins. Give lower_wins to Game.scored.")


def _upset(sides: Sequence[Side], lower_wins: bool) -> tuple[Side, Side] | None:
    is_decided_duel = len(sides) == 2 and sides[0].place != sides[1].place
    return disagreement(sides, lower_wins=lower_wins) if is_decided_duel else None


def _is_ahead(a: Side, b: Side, lower_wins: bool) -> bool:
    return a.score is not None and b.score is not None and (a.score < b.score if lower_wins else a.score > b.score)
