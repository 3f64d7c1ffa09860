"""Results, spelled as in a TRF."""

from __future__ import annotations

from collections.abc import Sequence

from elokit.model.errors import counted, listing
from elokit.model.games import Games

# Each is a win, a draw or a loss, for the standings.
SCORES = {"1": 1.0, "=": 0.5, "0": 0.0, "+": 1.0, "-": 0.0, "W": 1.0, "D": 0.5, "L": 0.0}
SCORES |= {"F": 1.0, "H": 0.5, "U": 1.0, "Z": 0.0, "": 0.0}
PLAYED = ("1", "=", "0")
UNFINISHED = ("", "Z")

# A game that the players sat down to and that is not rated is a forfeit in the model, with its score in this label.
AWARDED = "awarded"
_AWARDS = {"WL": "1-0", "DD": "0.5-0.5", "LW": "0-1", "DL": "0.5-0", "LD": "0-0.5", "LL": "0-0"}
_AWARDED_PAIRS = {text: pair for pair, text in _AWARDS.items()}
UNEVEN = {"=0": "DL", "0=": "LD", "00": "LL"}  # An arbiter's rulings, and the unrated results that they stand for.


def awarded_text(pair: str) -> str:
    """The label for both sides' results. It is empty for a rated game and for a plain forfeit."""
    return _AWARDS.get(UNEVEN.get(pair, pair), "")


def places_for(pair: str) -> tuple[int, int]:
    first, second = (SCORES[result] for result in pair)
    return 1 + (first < second), 1 + (second < first)


def results_of(games: Games, game: int) -> str:
    """Both sides' results in a duel."""
    lead = int(games.place[2 * game + 1]) - int(games.place[2 * game])
    if games.forfeit is None or not games.forfeit[game]:
        return ("01", "==", "10")[lead + 1]
    return _AWARDED_PAIRS.get(games.label(AWARDED, game)) or ("-+", "--", "+-")[lead + 1]


def unrated_note(why: str, lines: Sequence[int]) -> str:
    where = f"line{'s' * (len(lines) > 1)} {listing(map(str, lines))}"
    return f"Points are given, but no rating moves, for {counted(len(lines), 'game')} {why} ({where})."
