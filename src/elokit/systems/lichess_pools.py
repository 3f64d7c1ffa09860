"""Which of Lichess's pools a game belongs to: its variant, or else its speed."""

from __future__ import annotations

import re

import numpy as np

from elokit.model.arrays import Labels
from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.systems.chess_events import CLOCK_IN_WORDS

# Each speed, with the estimated seconds that it stays under.
SPEEDS = {"ultrabullet": 30, "bullet": 180, "blitz": 480, "rapid": 1500, "classical": 21600, "correspondence": np.inf}
VARIANTS = ("antichess", "atomic", "chess960", "crazyhouse", "horde", "kingofthehill", "racingkings", "threecheck")
_STANDARD = ("", "standard", "chess", "fromposition")
_MOVES = 40
# Seconds and increment, as PGN has them. Of a control in stages, such as 40/5400+30:1800+30, the first decides.
_CLOCK = re.compile(r"(?:\d+/)?(\d+(?:\.\d+)?)(?:\+(\d+(?:\.\d+)?))?(?::.*)?")


def pool_key(name: str) -> str:
    """'King of the Hill' and 'kingOfTheHill' are one pool."""
    return re.sub(r"[\W_]+", "", fold(name))


def pools_of_games(games: Games, default: str) -> Labels:
    """By the first of these that says: the game's pool, variant, time control, kind or event."""
    codes, names = np.zeros(len(games), np.int32), {default: 0}
    for label, pool_of in (
        ("event", _speed_named),
        ("kind", _pool_named),
        ("time_control", _speed_of_clock),
        ("variant", _variant),
        ("pool", str),
    ):
        if (column := games.labels.get(label)) is not None:
            said = np.full(len(column.values), -1, np.int32)
            for code in column.used():
                pool = pool_of(column.values[code])
                if pool is None:
                    message = (
                        f"the time control {column.values[code]!r} is not one that Lichess has. Write seconds and "
                        "increment, such as 300+2, or a speed, such as blitz."
                    )
                    raise DataError(games.problem(int(np.argmax(column.codes == code)), message))
                said[code] = names.setdefault(pool, len(names)) if pool else -1
            codes = np.where(said[column.codes] < 0, codes, said[column.codes])
    return Labels(codes, list(names))


def _speed_named(text: str) -> str:
    return next((word for word in re.findall(r"\w+", fold(text)) if word in SPEEDS), "")


def _pool_named(text: str) -> str:
    return pool_key(text) if pool_key(text) in VARIANTS else _speed_named(text)


def _variant(text: str) -> str:
    return "" if pool_key(text) in _STANDARD else pool_key(text)


def _speed_of_clock(text: str) -> str | None:
    if text in ("", "?"):
        return ""
    if text == "-":
        return "correspondence"
    in_words = CLOCK_IN_WORDS.fullmatch(text.lower())
    if (clock := in_words or _CLOCK.fullmatch(text.replace(" ", ""))) is None:
        return _speed_named(text) or None
    base, increment = float(clock[1]), float(clock[2] or 0)
    if in_words or 0 < base < 15:  # The site's shortest clock is 15 seconds, so 5+3 is the spoken form: minutes.
        base *= 60
    return next((speed for speed, under in SPEEDS.items() if base + _MOVES * increment < under), None)
