"""The TRF records that govern scoring and pairing: FIDE's of 2026, JaVaFo's (XX) and BBP's (BB).

A rating needs none of them. So a record that cannot be followed is kept as a fault, which only a pairing raises.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from elokit.model.errors import DataError, Problem

AFTER_THE_EVENT = 999  # The round of an adjustment that counts in the standings alone.

# The results that each code of a scoring record prices. Results are spelled as in a player's line.
_PRICED = {"W": "1+WF", "D": "=DH", "L": "0L", "A": "-Z", "Z": "-Z", "P": "U", "X": ""}
_PRICED |= {"PAB": "U", "FPB": "F", "HPB": "H", "ZPB": "Z", "FW": "+", "FL": "-"}
_PRICED |= {"WW": "1W", "BW": "1W", "WD": "=D", "BD": "=D", "WL": "0L", "BL": "0L"}
_PRICED |= {"BBW": "1+WF", "BBD": "=DH", "BBL": "0L", "BBZ": "Z", "BBF": "-", "BBU": "U"}
_PRICED_BY_299 = {"W": "1W", "D": "=D", "L": "0L", "F": "F", "H": "H", "Z": "Z", "+": "+", "-": "-"}
_NUMBER = r"(?:[0-9]{1,4}(?:[.,][0-9]{0,3})?|[.,][0-9]{1,3})"
_DESCRIPTIVE = re.compile(r"0[0-9]2|1[0-3]2|001|013|172|182|192|202|212|222|80[12]")
_LIKE_AN_INSTRUCTION = re.compile(r"XX[A-Z]|BB[A-Z]|[23][0-9][0-9]|1[4-9]2|ACC|TSE|PAB|[FHZ]PB|MFO|DFM|OOO")


class Record(NamedTuple):
    line: int
    text: str

    @property
    def code(self) -> str:
        return self.text[:3]


class Acceleration(NamedTuple):
    """Points that are added for the pairing alone."""

    points: float
    rounds: range
    players: range


class Forbidden(NamedTuple):
    """Players of whom no two may meet."""

    rounds: range
    players: tuple[int, ...]


class Adjustment(NamedTuple):
    """A bonus or a penalty. Round 0 is before the event."""

    round: int
    points: float


@dataclass
class Instructions:
    """What a TRF says about scoring and pairing. Players are starting numbers."""

    prices: dict[str, float] = field(default_factory=dict)  # Points by result, where the file gives them.
    accelerations: list[Acceleration] = field(default_factory=list)
    forbidden: list[Forbidden] = field(default_factory=list)
    absent: set[int] = field(default_factory=set)  # From the next round.
    byes: dict[tuple[int, int], str] = field(default_factory=dict)  # F, H or Z, by player and round.
    adjustments: dict[int, list[Adjustment]] = field(default_factory=dict)
    first_colour: str | None = None  # The top seed's, in round 1.
    by_position: bool = False  # The order of the lines is the seeding, and not the starting numbers.
    faults: list[Problem] = field(default_factory=list)


def instructions_in(records: Iterable[Record], players: Collection[int], file: str, *, for_teams: bool) -> Instructions:
    """In a team event the numbered records are about teams, so only the scoring of games is read."""
    reader = _Reader(players)
    for record in records:
        try:
            if not for_teams or record.code in ("162", "XXS") or record.code.startswith("BB"):
                reader.read(record)
        except DataError as error:
            reader.found.faults.append(Problem(f"record {record.code} {error}", file, record.line))
    if by_colour := reader.priced_by_colour():
        message = f"record XXS gives White and Black different points ({by_colour}). Give both the same."
        reader.found.faults.append(Problem(message, file))
    if reader.bye_is_a_win:
        reader.found.prices.setdefault("U", reader.found.prices.get("1", 1))
    return reader.found


class _Reader:
    def __init__(self, players: Collection[int]) -> None:
        self.found = Instructions()
        self.bye_is_a_win = False  # Unless it is priced. JaVaFo alone leaves it at one point.
        self._players = players
        self._by_colour = {"WW": 1.0, "BW": 1.0, "WD": 0.5, "BD": 0.5, "WL": 0.0, "BL": 0.0}

    def read(self, record: Record) -> None:
        readers: dict[str, Callable[[str], None]] = {
            **dict.fromkeys(("142", "XXR"), self._rounds),
            **dict.fromkeys(("152", "XXC"), self._configuration),
            **dict.fromkeys(("162", "XXS", "BBW", "BBD", "BBL", "BBZ", "BBF", "BBU"), self._scoring),
            "240": self._byes,
            "250": self._acceleration,
            "XXA": self._acceleration_by_round,
            "260": self._forbidden,
            "XXP": self._forbidden_throughout,
            "299": self._adjustment,
            "XXZ": self._absent,
        }
        if not record.text[3:].strip() or _DESCRIPTIVE.fullmatch(record.code):
            return
        if record.code in readers:
            readers[record.code](record.text)
        elif _LIKE_AN_INSTRUCTION.fullmatch(record.code):
            raise DataError("is not one that elokit can follow. If it has no bearing on the pairing, remove it.")

    def priced_by_colour(self) -> str:
        differing = [end for end in "WDL" if self._by_colour[f"W{end}"] != self._by_colour[f"B{end}"]]
        return " ".join(f"{side}{end}={self._by_colour[side + end]:g}" for end in differing for side in "WB")

    def _rounds(self, text: str) -> None:
        _whole(text[4:], "the number of rounds")

    def _configuration(self, text: str) -> None:
        colours = {"w": "w", "white": "w", "white1": "w", "b": "b", "black": "b", "black1": "b"}
        for word in text[4:].lower().split():
            if word == "rank":
                self.found.by_position = True
            elif word in colours:
                self.found.first_colour = colours[word]
            else:
                known = "W or B" if text[:3] == "152" else "white1, black1 or rank"
                raise DataError(f"says {word!r:.30}. Write {known}.")

    def _scoring(self, text: str) -> None:
        prices = (text if text.startswith("BB") else text[4:]).upper()
        price = re.compile(rf"([A-Z]{{1,3}})[ =]*({_NUMBER})")
        if rest := price.sub("", prices).strip(" ,;\t"):
            raise DataError(f"holds {rest!r:.30}, which is not a result with its points. Correct it.")
        self.bye_is_a_win |= not text.startswith("XXS")
        for code, number in price.findall(prices):
            if code not in _PRICED:
                raise DataError(f"gives points for {code!r}, which is not a known result. Correct it.")
            points = _points(number)
            self.found.prices |= dict.fromkeys(_PRICED[code], points)
            both_colours = [side + code[-1] for side in "WB"] if len(code) != 2 and _PRICED[code][:1] in "1=0" else []
            self._by_colour |= {key: points for key in both_colours or [code] if key in self._by_colour}

    def _byes(self, text: str) -> None:
        kind, round_ = text[4].upper().strip() or "Z", _whole(text[5:9], "the round")
        if kind not in "FHZ":
            raise DataError(f"gives a bye of the kind {kind!r}. Write F, H or Z in column 5.")
        self.found.byes |= {(number, round_): kind for number in self._numbers(text[9:])}

    def _acceleration(self, text: str) -> None:
        if not (players := self._numbers(text[21:])):
            raise DataError("names no players. Give the first and the last, in columns 23 to 31.")
        points, rounds = _points(text[9:13]), _span(text[13:17], text[17:21])
        self.found.accelerations.append(Acceleration(points, rounds, range(players[0], players[-1] + 1)))

    def _acceleration_by_round(self, text: str) -> None:
        """Five columns a round, of which any may be blank. Lines that are typed by hand go by their spaces."""
        number, *values = text[4:].split()
        columns = [text[at : at + 5].strip() for at in range(8, len(text), 5)]
        if list(filter(None, columns)) == values:
            values = columns
        for player in self._numbers(number):
            for round_, value in enumerate(values, start=1):
                if value and (points := _points(value)):
                    span = Acceleration(points, range(round_, round_ + 1), range(player, player + 1))
                    self.found.accelerations.append(span)

    def _forbidden(self, text: str) -> None:
        self.found.forbidden.append(Forbidden(_span(text[3:7], text[7:11]), self._numbers(text[11:])))

    def _forbidden_throughout(self, text: str) -> None:
        self.found.forbidden.append(Forbidden(range(1, AFTER_THE_EVENT + 1), self._numbers(text[4:])))

    def _adjustment(self, text: str) -> None:
        kind, points, players = text[4].upper().strip(), _points(text[12:17]), self._numbers(text[22:])
        round_ = _whole(text[18:22], "the round") if text[18:22].strip(" 0") else 0
        if not kind and players:
            for number in players:
                self.found.adjustments.setdefault(number, []).append(Adjustment(round_, points))
        elif kind in _PRICED_BY_299 and not players and not round_:
            self.found.prices |= dict.fromkeys(_PRICED_BY_299[kind], points)
        else:
            raise DataError(
                "prices a result for some rounds or players only, which elokit cannot follow. "
                "Give the difference as a bonus or penalty, with column 5 blank."
            )

    def _absent(self, text: str) -> None:
        self.found.absent.update(self._numbers(text[4:]))

    def _numbers(self, text: str) -> tuple[int, ...]:
        numbers = [_whole(part, "a starting number") for part in re.split(r"[\s,/]+", text) if part.strip("0")]
        if strangers := [number for number in numbers if number not in self._players]:
            raise DataError(f"names number {strangers[0]}, who is not in the file. Correct the number.")
        return tuple(numbers)


def _whole(text: str, what: str) -> int:
    if not re.fullmatch(r"[0-9]{1,4}", text.strip()):
        raise DataError(f"has {text.strip()!r:.30} for {what}. Write a whole number, in its columns.")
    return int(text)


def _points(text: str) -> float:
    if not re.fullmatch(f"-?{_NUMBER}", text.strip()):
        raise DataError(f"has {text.strip()!r:.30} for the points. Write a number such as 0.5, in its columns.")
    return float(text.replace(",", "."))


def _span(first: str, last: str) -> range:
    return range(_whole(first, "the first round"), _whole(last if last.strip(" 0") else first, "the last round") + 1)
