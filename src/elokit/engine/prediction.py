"""Chances and stakes of a game that has not been played."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from elokit.engine.compiled.loops import worth_compiling
from elokit.engine.kick_off import kick_off
from elokit.engine.outcomes import draw_rate_of, duels_in
from elokit.engine.pool import PoolState
from elokit.engine.replay import Cursor, Replay
from elokit.engine.standings import known_values
from elokit.model.arrays import Floats, places
from elokit.model.game import Game, Side
from elokit.model.games import Games
from elokit.model.table import Columns
from elokit.model.times import from_seconds
from elokit.systems.base import RatingRules
from elokit.systems.kernel import RATING
from elokit.systems.outcomes import OUTCOMES, with_draws

_TINY = 1e-300
_SIDES_ALWAYS_INTERPRETED = 16  # The stakes rate the game twice for each side, so their work grows with the cube.


def fixture(teams: Sequence[Sequence[str]], now: float, *, neutral: bool, **labels: Any) -> Games:
    """The game as `Games`, won in the order listed. Of two sides the first is at home, as in a file."""
    hosts = len(teams) == 2 and not neutral
    sides = [Side(team, place=i, home=hosts and i == 0) for i, team in enumerate(teams)]
    game = Games.of([Game(sides, date=from_seconds(now if math.isnan(now) else math.floor(now)), **labels)])
    return replace(game, home=np.array([side.home for side in sides]))  # So that neutral ground is not merely unsaid.


def rows_for(rules: RatingRules, state: PoolState, game: Games) -> Floats:
    """The rows of a game's players; a newcomer's for anyone whom the pool does not know."""
    codes = [state.codes.get(key) for key in game.player_keys]
    return np.array([rules.newcomer() if code is None else state.rows[code] for code in codes])


def pairwise(rules: RatingRules, state: PoolState, game: Games) -> Floats:
    """[i, j] is side i's expected score against side j, for the one game in `game`."""
    return kick_off(rules, game, rows_for(rules, state, game), state.pool).pairwise()


def blended(overall: Floats, own: Floats, share: float) -> Floats:
    """Mix two forecasts in log odds, which for Elo is to mix the ratings."""
    wins = np.maximum(overall, _TINY) ** (1 - share) * np.maximum(own, _TINY) ** share
    losses = np.maximum(1 - overall, _TINY) ** (1 - share) * np.maximum(1 - own, _TINY) ** share
    mixed: Floats = wins / (wins + losses)
    return mixed


def first_place_chances(expected: Floats) -> Floats:
    """Luce's rule: exact on a logistic curve, and close on a normal one. They sum to 1."""
    chances: Floats = 1 / (expected.T / np.maximum(expected, _TINY)).sum(axis=1)
    return chances / float(chances.sum())


def predict(rules: RatingRules, state: PoolState, game: Games, expected: Floats | None = None) -> Columns:
    """A row for each side. `expected` overrides the pool's own pairwise forecast."""
    if rules.duels_only:
        rules.refuse_crowds(game)
    rows, sides = rows_for(rules, state, game), game.sides(0)
    start = kick_off(rules, game, rows, state.pool)
    expected = start.pairwise() if expected is None else expected
    members = [game.player[game.seats(side)] for side in sides]
    columns: dict[str, Floats] = {
        "rating": np.array([start.rows[team, RATING].mean() for team in members]),
        "expected": (expected.sum(axis=1) - 0.5) / (len(sides) - 1),
    }
    model, own_columns = rules.outcome_model(), {}
    if model is not None and game.all_duels:
        duels = duels_in(game, start.rows[game.player], start.pool[None], np.array([0, 1]))
        columns |= zip(OUTCOMES, model.chances(duels).T, strict=True)
        own_columns = model.columns(duels)
    else:
        columns |= _chances(expected, state)
    if start.replay is not None:
        stakes = _stakes(start.replay, columns["expected"], with_draw="draw" in columns)
        is_unrated = (unrated := rules.unrated_games(game)) is not None and unrated[0]
        columns |= dict.fromkeys(stakes, np.zeros(len(sides))) if is_unrated else stakes
    if (quality := rules.match_quality([rows[team] for team in members])) is not None:
        columns["quality"] = np.full(len(sides), quality)
    known = {name: known_values(values) for name, values in columns.items()}
    return {"side": ["+".join(game.team(side)) for side in sides], **known, **own_columns}


def _chances(expected: Floats, state: PoolState) -> dict[str, Floats]:
    """Of a win; and for two sides in a pool that has draws, of a draw and a loss."""
    win = first_place_chances(expected)
    if len(win) != 2 or not (even_rate := draw_rate_of(state)) > 0:
        return {"win": win}
    first = with_draws(win[0], even_rate)
    return dict(zip(OUTCOMES, np.array([first, first[::-1]]).T, strict=True))


def _stakes(replay: Replay, strength: Floats, *, with_draw: bool) -> dict[str, Floats]:
    """Each side's mean change if it comes first, or last, while the others finish as expected."""
    game, sides = replay.games, range(len(strength))
    compiled = len(sides) > _SIDES_ALWAYS_INTERPRETED and worth_compiling(
        replay.rules.whole_kernel(), 2 * len(sides) * replay.effort, replay.rules
    )

    def change(side: int, keys: Floats) -> float:
        played = replace(game, place=places(keys, game.side_start))
        if len(sides) == 2 and replay.rules.uses_margin():  # The stakes are those of the narrowest result.
            played = replace(played, score=(played.place.max() - played.place).astype(float))
        cursor = Cursor(replace(replay, games=played))
        cursor.advance(1, compiled=compiled)
        return float((cursor.rows[game.player, RATING] - cursor.before)[game.seats(side)].mean())

    def finishing(side: int, key: float) -> Floats:
        return np.where(np.arange(len(sides)) == side, key, -np.nan_to_num(strength))

    stakes = {"if_win": [change(side, finishing(side, -math.inf)) for side in sides]}
    if with_draw:
        stakes["if_draw"] = [change(side, np.zeros(2)) for side in sides]
    stakes["if_loss"] = [change(side, finishing(side, math.inf)) for side in sides]
    return {name: np.array(values) for name, values in stakes.items()}
