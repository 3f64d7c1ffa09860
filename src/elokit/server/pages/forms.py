"""The fields of a game, as entering and correcting one share them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from elokit.model.errors import DataError
from elokit.model.game import Side
from elokit.model.names import tidy
from elokit.server.pages.visit import Visit


@dataclass(frozen=True)
class SideFields:
    """One side as typed. Team mates stand on lines of their own, since a name may hold any other separator."""

    players: Sequence[str] = ()
    place: str = ""
    score: str = ""

    @property
    def name(self) -> str:
        return " & ".join(self.players)


def names_in(text: str) -> list[str]:
    return [name for name in map(tidy, text.splitlines()) if name]


def side_fields(visit: Visit) -> list[SideFields]:
    columns = zip_longest(*(visit.texts(name) for name in ("side", "place", "score")), fillvalue="")
    return [SideFields(names_in(side), place, score) for side, place, score in columns]


def fields_of(sides: Sequence[Side], *, lower_wins: bool) -> list[SideFields]:
    """Places that only repeat the scores are left blank, so that a corrected score cannot leave a stale place."""
    scores = [side.score for side in sides if side.score is not None]
    places = [1 + sum(other < own if lower_wins else other > own for other in scores) for own in scores]
    is_implied = places == [side.place for side in sides]
    return [SideFields(side.players, "" if is_implied else _text(side.place), _text(side.score)) for side in sides]


def sides_from(visit: Visit, fields: Sequence[SideFields], *, may_disagree: bool = False) -> list[Side | None]:
    """A side for each row, or None for a row with nobody in it. A button for the winner stands for places."""
    lower_wins = visit.rules.read.lower_wins
    if winner := visit.text("winner"):
        if winner not in ("0", "1", "draw") or len(fields) != 2:
            raise DataError("a winner can be chosen only between two sides. Give places or scores.")
        fields = [replace(each, place="1" if winner in (str(row), "draw") else "2") for row, each in enumerate(fields)]
    found: list[Side | None] = []
    for row, each in enumerate(fields):
        place, score = _number(each.place, f"place of {each.name}"), _number(each.score, f"score of {each.name}")
        home, shootout = (visit.text(flag) == str(row) for flag in ("home", "shootout"))
        found.append(
            Side(each.players, place=place, score=score, home=home, shootout=shootout) if each.players else None
        )
    sides = [side for side in found if side]
    if lower_wins and all(side.place is None and side.score is not None for side in sides):
        return [side and replace(side, place=side.score) for side in found]
    if not may_disagree and (pair := disagreement(sides, lower_wins=lower_wins)):
        ahead, behind = (" & ".join(side.players) for side in pair)
        raise DataError(f"{ahead} has a better score than {behind}, but not a better place. Correct one or the other.")
    return found


def disagreement(sides: Sequence[Side], *, lower_wins: bool) -> tuple[Side, Side] | None:
    """Two sides whose places belie their scores. Places may break a tie."""
    placed = [side for side in sides if side.place is not None]
    pairs = ((a, b) for a in placed for b in placed if _is_ahead(a, b, lower_wins))
    return next(((a, b) for a, b in pairs if (a.place or 0) >= (b.place or 0)), None)


def _is_ahead(a: Side, b: Side, lower_wins: bool) -> bool:
    return a.score is not None and b.score is not None and (a.score < b.score if lower_wins else a.score > b.score)


def _number(text: str, what: str) -> float | None:
    if not text:
        return None
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise DataError(f"the {what} is {text!r:.40}. Give a number, such as 3 or 2.5.")


def _text(number: float | None) -> str:
    return "" if number is None else repr(float(number)).removesuffix(".0")
