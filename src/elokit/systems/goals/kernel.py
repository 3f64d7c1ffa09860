"""Dixon and Coles's model of scores, with a filter of our own that learns it game by game.

A team has a strength, which is its rating, and a style, which is high when its games have many goals. The pool has a
level of scoring and a home advantage. Each has a mean and a variance, and all count as independent.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from elokit.model.times import DAY
from elokit.systems.kernel import (
    DEVIATION,
    LAST_PLAYED,
    OWN,
    PEAK,
    POOL_OWN,
    RATING,
    Flat,
    Kernel,
    State,
    at_home,
    clamp,
    fact,
    jitable,
    outcome,
    time_of,
)
from elokit.systems.terms import Terms

FIELDS = ("style", "style_variance", "season", "placed")  # Placed is 1 once a team has a rating, given or earned.
STYLE, STYLE_VARIANCE, SEASON, PLACED = range(OWN, OWN + len(FIELDS))
POOL_FIELDS = ("level", "level_variance", "home", "home_variance", "last_played", "games")
LEVEL, LEVEL_VARIANCE, HOME, HOME_VARIANCE, POOL_TIME, POOL_GAMES = range(POOL_OWN, POOL_OWN + len(POOL_FIELDS))

POINTS = 400.0  # For a unit of log goals. At football's rate of scoring, a lead then means about what it does in Elo.
YEAR = 365 * DAY
MOST_GOALS = 60
HIGHEST_RATE = 20.0
WIDEST_MARGIN = 7.0


class Constants(NamedTuple):
    yearly_variance: float
    season_variance: float
    style_yearly_variance: float
    style_fade: float
    pool_yearly_variance: float
    newcomer_gap: float
    rho: float


@jitable
def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    time, season, last_season = time_of(g, game), fact(g, game, 0), s.players[player, SEASON]
    age_pool(c, s, time)
    if not math.isnan(season):
        s.players[player, SEASON] = season
    if not s.players[player, PLACED]:
        gap = POINTS * c.newcomer_gap * min(1.0, s.pool[POOL_GAMES] / 1000)
        s.players[player, RATING] = s.players[player, PEAK] = s.players[player, RATING] - gap
        s.players[player, PLACED] = 1.0
        if terms is not None and gap:
            terms.add(player, "newcomer", -gap, rating=s.players[player, RATING])
        return
    idle = time - s.players[player, LAST_PLAYED]
    years = idle / YEAR if idle > 0.0 else 0.0
    is_new_season = season != last_season and not math.isnan(season + last_season)
    variance = variance_of(s, player) + c.yearly_variance * years + c.season_variance * int(is_new_season)
    s.players[player, DEVIATION] = POINTS * math.sqrt(variance)
    fade = math.exp(-c.style_fade * years)
    s.players[player, STYLE] *= fade
    s.players[player, STYLE_VARIANCE] *= fade * fade
    s.players[player, STYLE_VARIANCE] += c.style_yearly_variance * years


@jitable
def age_pool(c: Constants, s: State, time: float) -> None:
    if time > s.pool[POOL_TIME]:
        growth = c.pool_yearly_variance * (time - s.pool[POOL_TIME]) / YEAR
        s.pool[LEVEL_VARIANCE] += growth
        s.pool[HOME_VARIANCE] += growth
    if time > s.pool[POOL_TIME] or math.isnan(s.pool[POOL_TIME]):
        s.pool[POOL_TIME] = time


@jitable
def variance_of(s: State, player: int) -> float:
    deviation: float = s.players[player, DEVIATION] / POINTS
    return deviation * deviation


@jitable
def lead_of(g: Flat, s: State, side: int, other: int) -> tuple[float, float]:
    """Half the log ratio of the two sides' goals, and its variance."""
    first, second, host = g.player[side], g.player[other], (at_home(g, side) - at_home(g, other)) / 2
    lead = (s.players[first, RATING] - s.players[second, RATING]) / POINTS + s.pool[HOME] * host
    return clamp(lead, -50.0, 50.0), variance_of(s, first) + variance_of(s, second) + s.pool[
        HOME_VARIANCE
    ] * host * host


@jitable
def tempo_of(g: Flat, s: State, side: int, other: int) -> tuple[float, float]:
    """The mean log of the two sides' goals, and its variance."""
    first, second = g.player[side], g.player[other]
    variance = s.pool[LEVEL_VARIANCE] + (s.players[first, STYLE_VARIANCE] + s.players[second, STYLE_VARIANCE])
    return s.pool[LEVEL] + (s.players[first, STYLE] + s.players[second, STYLE]), variance


@jitable
def rates_of(g: Flat, s: State, side: int, other: int) -> tuple[float, float]:
    """The goals that each side is expected to score. Doubt about the lead draws them together."""
    lead, variance = lead_of(g, s, side, other)
    tempo = tempo_of(g, s, side, other)[0]
    lead /= math.sqrt(1.0 + 2.0 * math.exp(tempo) * variance)
    return min(math.exp(tempo + lead), HIGHEST_RATE), min(math.exp(tempo - lead), HIGHEST_RATE)


@jitable
def win_draw_loss(own: Any, other: Any, rho: Any, most: int) -> tuple[Any, Any, Any]:
    """The chances, from two rates and scores up to `most`. It is plain arithmetic, so it takes arrays too."""
    # Poisson's weights are left unscaled. Rho moves one amount out of 0-0 and 1-1, and into 1-0 and 0-1.
    moved = own * other * rho
    win, draw, loss = moved, -2.0 * moved, moved
    own_weight = other_weight = 1.0 + 0.0 * moved
    own_below = other_below = 0.0 * moved
    for goals in range(1, most + 2):
        win, loss = win + own_weight * other_below, loss + other_weight * own_below
        draw = draw + own_weight * other_weight
        own_below, other_below = own_below + own_weight, other_below + other_weight
        own_weight, other_weight = own_weight * own / goals, other_weight * other / goals
    total = (win + loss) + draw
    return win / total, draw / total, loss / total


@jitable
def goals_that_matter(rate: float) -> int:
    """Higher scores than this have chances far below a millionth of a millionth."""
    return min(int(16.0 + 5.0 * rate), MOST_GOALS)


@jitable
def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    own, against = rates_of(g, s, side, other)
    rho = clamp(c.rho, -1.0 / max(own, against), min(1.0, 1.0 / (own * against)))
    win, draw, _ = win_draw_loss(own, against, rho, goals_that_matter(max(own, against)))
    return win + draw / 2  # type: ignore[no-any-return]


@jitable
def likeliest_moves(
    scored: float, conceded: float, lead: float, lead_variance: float, tempo: float, tempo_variance: float
) -> tuple[float, float, float, float]:
    """By Newton's method: how far the lead and the tempo move, and then how much variance each has left."""
    u = w = lead_left = tempo_left = 0.0
    for _ in range(200):
        own, other = math.exp(tempo + w + lead + u), math.exp(tempo + w - lead - u)
        lead_pull = (scored - conceded) - (own - other) - u / lead_variance
        tempo_pull = (scored + conceded) - (own + other) - w / tempo_variance
        both, cross = own + other, own - other
        determinant = 4.0 * own * other + both * (1 / lead_variance + 1 / tempo_variance)
        determinant += 1 / (lead_variance * tempo_variance)
        lead_left, tempo_left = (both + 1 / tempo_variance) / determinant, (both + 1 / lead_variance) / determinant
        du = lead_left * lead_pull - cross * tempo_pull / determinant
        dw = tempo_left * tempo_pull - cross * lead_pull / determinant
        size = max(abs(du), abs(dw))
        u, w = u + du / max(size, 1.0), w + dw / max(size, 1.0)
        if size < 1e-9:
            break
    return u, w, lead_left, tempo_left


@jitable
def step(c: Constants, g: Flat, s: State, game: int, end: int, terms: Terms | None) -> None:
    side, other = 2 * game, 2 * game + 1
    scored = min(g.score[side], g.score[other] + WIDEST_MARGIN)
    conceded = min(g.score[other], g.score[side] + WIDEST_MARGIN)
    lead, lead_variance = lead_of(g, s, side, other)
    tempo, tempo_variance = tempo_of(g, s, side, other)
    lead_variance, tempo_variance = max(lead_variance, 1e-12), max(tempo_variance, 1e-12)
    u, w, lead_left, tempo_left = likeliest_moves(scored, conceded, lead, lead_variance, tempo, tempo_variance)
    if terms is not None:
        _record(c, g, s, game, u / lead_variance, terms)
    # Each quantity takes its share of the move, and of the certainty gained, by its share of the variance.
    for seat in range(side, side + 2):
        player = g.player[seat]
        variance = variance_of(s, player)
        gain, style_gain = variance / lead_variance, s.players[player, STYLE_VARIANCE] / tempo_variance
        s.players[player, RATING] += POINTS * gain * (u if seat == side else -u)
        s.players[player, DEVIATION] = POINTS * math.sqrt(
            max(variance - gain * gain * (lead_variance - lead_left), 0.0)
        )
        s.players[player, STYLE] += style_gain * w
        s.players[player, STYLE_VARIANCE] -= style_gain * style_gain * (tempo_variance - tempo_left)
    gain = (at_home(g, side) - at_home(g, other)) / 2 * s.pool[HOME_VARIANCE] / lead_variance
    s.pool[HOME] += gain * u
    s.pool[HOME_VARIANCE] -= gain * gain * (lead_variance - lead_left)
    gain = s.pool[LEVEL_VARIANCE] / tempo_variance
    s.pool[LEVEL] += gain * w
    s.pool[LEVEL_VARIANCE] -= gain * gain * (tempo_variance - tempo_left)
    s.pool[POOL_GAMES] += 1.0


def _record(c: Constants, g: Flat, s: State, game: int, pull: float, terms: Terms) -> None:
    for side, sign in ((2 * game, 1), (2 * game + 1, -1)):
        player, other = g.player[side], side ^ 1
        goals_for, goals_against = rates_of(g, s, side, other)
        terms.add(
            player,
            "goals",
            sign * POINTS * variance_of(s, player) * pull,
            side=other,
            score=outcome(g, side, other),
            expected=expect(c, g, s, game, side, other),
            scored=g.score[side],
            conceded=g.score[other],
            goals_for=goals_for,
            goals_against=goals_against,
        )
        terms.add(player, "deviation", deviation=s.players[player, DEVIATION])
        if abs(g.score[side] - g.score[other]) > WIDEST_MARGIN:
            terms.add(player, "rout", margin=WIDEST_MARGIN)


KERNEL = Kernel(enter, expect, step, microseconds=25.0)
