"""FIBS, the backgammon rating: each match counts by the square root of its length.

A player's `games` is their experience: the sum of the lengths of their matches.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from elokit.model.arrays import Flags
from elokit.model.errors import counted, warn
from elokit.model.games import Games
from elokit.model.remarks import Tally
from elokit.model.remedies import option, rule_setting
from elokit.systems.base import SteppingRules
from elokit.systems.facts import NumericFact
from elokit.systems.kernel import (
    ESTABLISHED,
    GAMES,
    LN_10,
    RATING,
    Flat,
    Kernel,
    State,
    jitable,
    logistic,
    nothing_on_entry,
    outcome,
)
from elokit.systems.settings import setting

UNLIMITED = 0.0


class Constants(NamedTuple):
    ramp: bool


@jitable
def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    lead = s.players[g.player[side], RATING] - s.players[g.player[other], RATING]
    return logistic(lead * math.sqrt(g.facts[game, 0]) / 2000 * LN_10)


@jitable
def move(c: Constants, g: Flat, s: State, game: int, side: int, expected: float, terms: Any) -> None:
    player, length, score = g.player[side], g.facts[game, 0], outcome(g, side, side ^ 1)
    experience = s.players[player, GAMES] + length  # The example on fibs.com counts the match just played.
    k = max(1.0, 5 - experience / 100) if c.ramp and not s.players[player, ESTABLISHED] else 1.0
    stake = 4 * k * math.sqrt(length)
    s.players[player, RATING] += stake * (score - expected)
    s.players[player, GAMES] = experience - 1  # The loop adds one for every game.
    if terms is not None:
        own, rating = s.before[side & 1], s.before[side & 1 ^ 1]
        terms.add(
            player,
            "opponent",
            stake * (score - expected),
            side=side ^ 1,
            score=score,
            expected=expected,
            own=own,
            rating=rating,
        )
        terms.add(player, "stake", stake=stake, k=k, length=length)
        if k > 1:
            terms.add(player, "ramp", k=k, experience=experience)


@jitable
def step(c: Constants, g: Flat, s: State, game: int, end: int, terms: Any) -> None:
    expected = expect(c, g, s, game, 2 * game, 2 * game + 1)
    move(c, g, s, game, 2 * game, expected, terms)
    move(c, g, s, game, 2 * game + 1, 1 - expected, terms)


PHRASES = {
    "stake": "A match to {length:g} is worth {stake:.2f}: 4 × K of {k:.3g} × √{length:g}",
    "ramp": "K is {k:.3g}: 5 less a hundredth of the experience, which is {experience:g} with this match",
}


@dataclass(frozen=True, kw_only=True)
class Fibs(SteppingRules):
    system = "fibs"
    kernel = Kernel(nothing_on_entry, expect, step, microseconds=5.0)
    phrases = PHRASES
    is_for_one_game = True
    duels_only = True
    has_draws = False
    decimals = 2

    provisional_games: int = setting(0, "A rating is marked provisional below this much experience.", at_least=0)
    ramp: bool = setting(True, "Move a rating up to five times as fast until the experience reaches 400.")
    length: int = setting(1, "The length of a match that gives none.", at_least=1, at_most=999)

    def constants(self, games: Games) -> Constants:
        return Constants(self.ramp)

    def numeric_facts(self) -> Sequence[NumericFact]:
        words = {"unlimited": UNLIMITED}
        return [NumericFact("length", self.length, 1, 999, whole=True, words=words, question="Match to (points)")]

    def unrated_games(self, games: Games) -> Flags | None:
        unrated, lengths = super().unrated_games(games), self.numeric_facts()[0].values_or_nan(games)
        return unrated if UNLIMITED not in lengths else (lengths == UNLIMITED) | (False if unrated is None else unrated)

    def why_unrated(self, games: Games, game: int) -> str | None:
        return "the match was unlimited" if self.numeric_facts()[0].values_or_nan(games)[game] == UNLIMITED else None

    def warn_of_idle_settings(self, games: Games) -> None:
        super().warn_of_idle_settings(games)
        lengths = games.labels.get("length")
        blank = len(games) if lengths is None else np.array([not text for text in lengths.values])[lengths.codes].sum()
        if blank and (self.length == 1 or lengths is not None):
            warn(Tally.of(_without_length, int(blank), self.length))

    def in_words(self) -> list[str]:
        ramp = "A new player's rating moves up to five times as fast, until their experience reaches 400."
        return [
            f"Backgammon ratings by the FIBS formula. Everyone starts on {self.start:g}.",
            "A match to n points is worth 4 × √n, and the favourite is likelier to win a longer match.",
            "The margin plays no part, and an unlimited match is not rated.",
            "A player's experience, shown as games, is the sum of the lengths of their matches.",
            *[ramp] * self.ramp,
            *super().in_words(),
        ]


def _without_length(matches: int, length: int) -> str:
    return (
        f"No length is given for {counted(matches, 'match', 'matches')}, so each counts as a match to {length}. "
        f"Name the column with {option(column={'length': ...})}, or give {rule_setting(length=...)}."
    )
