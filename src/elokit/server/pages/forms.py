"""The fields of a game, as entering and correcting one share them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from elokit.league.calls import GameVersion
from elokit.league.dates import doubt
from elokit.league.queries import view
from elokit.league.writes.places import are_implied, by_low_score, disagreement
from elokit.model.errors import DataError
from elokit.model.game import Side
from elokit.model.names import tidy
from elokit.server.pages.request import PageRequest


class UnlikelyDateError(DataError):
    """The form asks whether the date is right, and takes it once it is told so."""

    asks_about_date = True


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


def side_fields(request: PageRequest) -> list[SideFields]:
    columns = zip_longest(*(request.texts(name) for name in ("side", "place", "score")), fillvalue="")
    return [SideFields(names_in(side), place, score) for side, place, score in columns]


def fields_of(sides: Sequence[Side], *, lower_wins: bool) -> list[SideFields]:
    is_implied = are_implied(sides, lower_wins=lower_wins)
    return [SideFields(side.players, "" if is_implied else _text(side.place), _text(side.score)) for side in sides]


def particulars_of(request: PageRequest, stored: GameVersion) -> dict[str, str]:
    """What `fields.particulars` and `fields.facts` show of a recorded game."""
    given = {"date": request.day_text(stored.game.date), "kind": stored.game.kind or ""}
    for flag in ("home", "shootout"):
        given[flag] = next((str(row) for row, side in enumerate(stored.sides) if getattr(side, flag)), "")
    return given | {f"fact.{label}": text for label, text in stored.game.details.items()}


def details_from(request: PageRequest, old: Mapping[str, str] | None = None) -> dict[str, str]:
    """The `old` details, with what the form says of those that the rules ask for, such as a match's length."""
    labels = [fact.label for fact in request.rules.numeric_facts() if f"fact.{fact.label}" in request.fields]
    details = {**(old or {}), **{label: request.text(f"fact.{label}") for label in labels}}
    return {label: text for label, text in details.items() if text}


def fault_of(error: Exception | None) -> str:
    """A form holds one game, so its message need not say which."""
    return re.sub(r"^game [\w.-]+: ", "", str(error or ""))


def check_date(request: PageRequest) -> None:
    typed = request.text("date")
    if typed and typed != request.text("sure_of") and (question := doubt(request.league, typed, request.now)):
        raise UnlikelyDateError(f"{question} Correct the date, or confirm it below. Nothing is saved yet.")


def is_low(request: PageRequest) -> bool:
    """Whether the lower score wins in the form's pool, or else in that of the game being corrected."""
    id = request.http.path_params.get("id")
    return view.lower_wins(request.league, request.text("pool") or (id and view.pool_of(request.league, id)))


def sides_from(request: PageRequest, fields: Sequence[SideFields], *, may_disagree: bool = False) -> list[Side | None]:
    """A side for each row, or None for a row with nobody in it. A button for the winner stands for places."""
    lower_wins = is_low(request)
    if winner := request.text("winner"):
        if winner not in ("0", "1", "draw") or len(fields) != 2:
            raise DataError("a winner can be chosen only between two sides. Give places or scores.")
        fields = [replace(each, place="1" if winner in (str(row), "draw") else "2") for row, each in enumerate(fields)]
    found: list[Side | None] = []
    for row, each in enumerate(fields):
        place, score = _number(each.place, f"place of {each.name}"), _number(each.score, f"score of {each.name}")
        if place is not None and not 1 <= place <= len(fields):
            raise DataError(f"{each.name} cannot be in place {place:g}. Places run from 1; a score goes under Score.")
        home, shootout = (request.text(flag) == str(row) for flag in ("home", "shootout"))
        found.append(
            Side(each.players, place=place, score=score, home=home, shootout=shootout) if each.players else None
        )
    sides = _after_shootout([side for side in found if side], is_chosen=bool(winner))
    if not may_disagree and (pair := disagreement(sides, lower_wins=lower_wins)):
        ahead, behind = (" & ".join(side.players) for side in pair)
        raise DataError(f"{ahead} has a better score than {behind}, but not a better place. Correct one or the other.")
    placed = iter(by_low_score(sides, lower_wins=lower_wins))
    return [side and next(placed) for side in found]


def _after_shootout(sides: list[Side], *, is_chosen: bool) -> list[Side]:
    """A game that a shoot-out decided was a draw, whoever is said to have won it."""
    won = next((side for side in sides if side.shootout), None)
    if won is None or len(sides) != 2:
        return sides
    lost = sides[1] if won is sides[0] else sides[0]
    is_level = won.score == lost.score  # The second leg of a tie need not be.
    if (is_level or is_chosen) and (won.place or 0) > (lost.place or 0):
        winner, other = (" & ".join(side.players) for side in (won, lost))
        raise DataError(f"{winner} won the shoot-out, but {other} is given as the winner. Correct one or the other.")
    return [replace(side, place=1) for side in sides] if is_level else sides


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
