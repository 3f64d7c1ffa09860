"""The Kalman rule: a rating moves by its share of the uncertainty times the surprise. All is in rating points.

A margin is a noisy reading of the lead. A bare result is a logistic one, which gives Glicko's update.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from elokit.model.times import DAY
from elokit.systems.kalman.memory import (
    AWAY_WINS,
    COMPANY,
    COMPANY_GAMES,
    EDGE,
    ERROR_SQUARE,
    HOME_INFORMATION,
    HOME_SHIFT,
    MARGIN_SQUARE,
    MARGINS,
    PLACED,
    POOL_GAMES,
    SEASON,
    SEASON_KEY,
    edge_variance,
    learn_edge,
    note_company,
    surface_slot,
)
from elokit.systems.kernel import (
    DEVIATION,
    LAST_PLAYED,
    LN_10,
    PEAK,
    RATING,
    Flat,
    Kernel,
    State,
    at_home,
    clamp,
    fact,
    jitable,
    logistic,
    outcome,
    score_of,
    team_size,
    time_of,
)
from elokit.systems.leaving import after_leaving, has_leaver, playing_mean, share_of, total_share
from elokit.systems.terms import Terms

# Columns of the scratch rows, one row a side. DEFEAT is the pull of losing to everyone, which a leaver takes.
STRENGTH, VARIANCE, PULL, INFORMATION, DEFEAT = range(5)

YEAR = 365 * DAY
FIRST_MARGINS = 5  # Until it has seen this many, a pool cannot tell a rout from a close game.
_MARGINS_REMEMBERED = 2000.0  # Older ones fade, since a sport's scoring changes over the years.
_OUTLIER = 5.0  # In typical margins. One mistyped score must not wreck a rating, or the scale.
_LEAST_LUCK = 0.2  # As a share of the typical margin. Without it, foregone results would stretch the scale for ever.
_SLOPE = LN_10 / 400


class Constants(NamedTuple):
    start: float
    noise_variance: float
    yearly_variance: float
    game_variance: float
    season_variance: float
    reversion: float
    to_company: bool
    newcomer_gap: float
    surface_variance: float
    newcomer_games: float
    home: float
    home_variance: float
    home_rate: float
    margin_power: float  # NaN ignores scores.
    margin_scale: float  # NaN learns it.
    leaver_loses: bool
    leaver_penalty: float
    spare_team_mates: bool


@jitable
def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    """Place a newcomer, or let a rating age: first a new season, then the time since the last game."""
    rating, deviation = s.players[player, RATING], s.players[player, DEVIATION]
    season, last_season = fact(g, game, SEASON_KEY), s.players[player, SEASON]
    if not math.isnan(season):
        s.players[player, SEASON] = season
    if not s.players[player, PLACED]:
        gap = c.newcomer_gap * min(1.0, s.pool[POOL_GAMES] / c.newcomer_games)
        s.players[player, RATING] = s.players[player, PEAK] = rating - gap
        s.players[player, PLACED] = 1.0
        if terms is not None and gap:
            terms.add(player, "newcomer", -gap, rating=rating - gap)
        return
    variance = deviation * deviation + c.game_variance
    if season != last_season and not math.isnan(season + last_season):
        kept = 1.0 - c.reversion
        mean = s.players[player, COMPANY] if c.to_company and s.players[player, COMPANY_GAMES] else c.start
        s.players[player, RATING] = rating + c.reversion * (mean - rating)
        s.players[player, COMPANY_GAMES] = 0.0
        variance = kept * kept * variance + c.season_variance
        if terms is not None and c.reversion:
            terms.add(player, "reversion", s.players[player, RATING] - rating, share=c.reversion, mean=mean)
    idle = time_of(g, game) - s.players[player, LAST_PLAYED]
    if idle > 0.0:
        variance += c.yearly_variance * idle / YEAR
    s.players[player, DEVIATION] = math.sqrt(variance)


@jitable
def home_advantage(c: Constants, s: State) -> float:
    return c.home + s.pool[HOME_SHIFT]  # type: ignore[no-any-return]


@jitable
def strength(c: Constants, g: Flat, s: State, side: int, slot: int) -> float:
    edge = playing_mean(g, s, side, EDGE + slot) if slot >= 0 else 0.0
    return playing_mean(g, s, side, RATING) + edge + home_advantage(c, s) * at_home(g, side)


@jitable
def side_variance(c: Constants, g: Flat, s: State, side: int, slot: int) -> float:
    """That of the mean of its members' ratings, each counted by their share of the game."""
    total = 0.0
    for seat in range(g.seat_start[side], g.seat_start[side + 1]):
        deviation = s.players[g.player[seat], DEVIATION] * share_of(g, seat)
        total += deviation * deviation
        if slot >= 0:
            total += edge_variance(c, s, g.player[seat], slot) * share_of(g, seat) * share_of(g, seat)
    size = total_share(g, side) if len(g.played) else float(team_size(g, side))
    return total / (size * size)


@jitable
def slope(c: Constants, variance: float) -> float:
    """Log odds for each point of lead. Doubt about the two ratings flattens Elo's curve."""
    return _SLOPE / math.sqrt(1.0 + variance / c.noise_variance)


@jitable
def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    slot = surface_slot(c, g, s, game)
    lead = strength(c, g, s, side, slot) - strength(c, g, s, other, slot)
    return logistic(lead * slope(c, side_variance(c, g, s, side, slot) + side_variance(c, g, s, other, slot)))


@jitable
def margin_of(c: Constants, g: Flat, side: int, other: int) -> float:
    """The damped score difference, signed by the places since low scores may win. NaN if there is none to use."""
    size = abs(score_of(g, side) - score_of(g, other))
    sign = 2.0 * outcome(g, side, other) - 1.0
    if math.isnan(size + c.margin_power) or (sign != 0.0 and size == 0.0):
        return math.nan
    return sign * math.pow(size, c.margin_power)


@jitable
def typical_margin(s: State) -> float:
    """The root mean square of earlier margins; NaN while there are too few."""
    is_known = s.pool[MARGINS] >= FIRST_MARGINS and s.pool[MARGIN_SQUARE] > 1e-100
    return math.sqrt(s.pool[MARGIN_SQUARE]) if is_known else math.nan


@jitable
def margin_worth(c: Constants, s: State) -> float:
    """Rating points for a unit of damped margin: the luck of one game, in points over the same in margins."""
    scale = c.margin_scale
    if math.isnan(scale):
        typical = typical_margin(s)
        if math.isnan(typical):
            return math.nan
        scale = clamp(math.sqrt(s.pool[ERROR_SQUARE]), _LEAST_LUCK * typical, typical)
    return math.sqrt(c.noise_variance) / scale


@jitable
def step(c: Constants, g: Flat, s: State, game: int, end: int, terms: Terms | None) -> None:
    first = g.side_start[game]
    sides = g.side_start[game + 1] - first
    slot = surface_slot(c, g, s, game)
    precision = weight = margin_square = error_square = 0.0
    for i in range(sides):
        s.work[i, STRENGTH] = strength(c, g, s, first + i, slot)
        s.work[i, VARIANCE] = side_variance(c, g, s, first + i, slot)
        s.work[i, PULL] = s.work[i, INFORMATION] = s.work[i, DEFEAT] = 0.0
        precision += side_precision(c, s, i)
    worth = margin_worth(c, s)
    limit = _OUTLIER * typical_margin(s) if math.isnan(c.margin_scale) else math.nan
    if terms is not None:
        _record_setting(c, g, s, game, terms)
    for i in range(sides - 1):
        for j in range(i + 1, sides):
            # With these shares a room's pairs add up to the exact update for one reading of each side.
            share = 1.0 if sides == 2 else (side_precision(c, s, i) + side_precision(c, s, j)) / precision
            part, margin, error = compare(c, g, s, first, i, j, share, worth, limit, terms)
            weight, margin_square, error_square = weight + part, margin_square + margin, error_square + error
    if weight:
        learn_scale(s, weight, margin_square, error_square)
    if len(g.home):
        learn_home(c, g, s, first, sides)
    if c.to_company and not math.isnan(fact(g, game, SEASON_KEY)):
        note_company(g, s, first, sides)
    for i in range(sides):
        settle(c, g, s, first + i, i, slot, terms)
    s.pool[POOL_GAMES] += 1.0


@jitable
def presence(g: Flat, side: int) -> tuple[float, float]:
    """The sum of a side's shares, and the largest. Where nobody played the whole game, it counts for that much."""
    if not len(g.played):
        return float(team_size(g, side)), 1.0
    longest = 0.0
    for seat in range(g.seat_start[side], g.seat_start[side + 1]):
        longest = max(longest, share_of(g, seat))
    return total_share(g, side), longest


@jitable
def settle(c: Constants, g: Flat, s: State, side: int, i: int, slot: int, terms: Terms | None) -> None:
    """Move each member of the game's side i by their part in its mean."""
    total, longest = presence(g, side)
    is_deserted = has_leaver(g, side)
    for seat in range(g.seat_start[side], g.seat_start[side + 1]):
        player, size = g.player[seat], total / share_of(g, seat)
        was = s.players[player, DEVIATION]
        gain = was * was / size * longest
        change, whole_gain = gain * s.work[i, PULL], was * was / team_size(g, side)
        if terms is not None and (gain != whole_gain or share_of(g, seat) != 1.0):
            kind = "played" if share_of(g, seat) != 1.0 else "carried"
            terms.add(player, kind, change - whole_gain * s.work[i, PULL], share=share_of(g, seat))
        if is_deserted:
            change = after_leaving(c, g, seat, change, whole_gain * s.work[i, DEFEAT], terms)
        s.players[player, RATING] += change
        s.players[player, DEVIATION] = was * math.sqrt(max(1.0 - gain / size * s.work[i, INFORMATION], 0.0))
        if slot >= 0:
            edge = s.players[player, EDGE + slot]
            learn_edge(
                c, s, player, slot, s.work[i, PULL] * longest / size, s.work[i, INFORMATION] * longest / (size * size)
            )
            if terms is not None:
                terms.add(player, "surface", before=edge, after=s.players[player, EDGE + slot])
        if terms is not None:
            terms.add(player, "deviation", before=was, after=s.players[player, DEVIATION])


@jitable
def side_precision(c: Constants, s: State, i: int) -> float:
    return 1.0 / (s.work[i, VARIANCE] + 0.5 * c.noise_variance)  # type: ignore[no-any-return]


@jitable
def compare(
    c: Constants,
    g: Flat,
    s: State,
    first: int,
    i: int,
    j: int,
    share: float,
    worth: float,
    limit: float,
    terms: Terms | None,
) -> tuple[float, float, float]:
    """Add one pair's evidence to the accounts of both sides. Gives its part of the sums for `learn_scale`."""
    side, other = first + i, first + j
    lead = s.work[i, STRENGTH] - s.work[j, STRENGTH]
    variance = s.work[i, VARIANCE] + s.work[j, VARIANCE]
    total = variance + c.noise_variance
    margin = clamp(margin_of(c, g, side, other), -limit, limit)  # A limit of NaN holds nothing back.
    if math.isnan(margin * worth):
        steepness = slope(c, variance)
        expected = logistic(lead * steepness)
        pull = share * steepness * (outcome(g, side, other) - expected)
        information = share * min(steepness * steepness * expected * (1.0 - expected), 1.0 / total)
    else:
        pull = share * (margin * worth - lead) / total
        information = share / total
    s.work[i, PULL] += pull
    s.work[j, PULL] -= pull
    s.work[i, INFORMATION] += information
    s.work[j, INFORMATION] += information
    if len(g.left):
        steepness = slope(c, variance)
        s.work[i, DEFEAT] -= share * steepness * logistic(lead * steepness)
        s.work[j, DEFEAT] -= share * steepness * logistic(-lead * steepness)
    if terms is not None:
        expected = logistic(lead * slope(c, variance))
        _record_opponent(g, s, side, other, expected, pull, lead, margin * worth, terms)
        _record_opponent(g, s, other, side, 1.0 - expected, -pull, -lead, -margin * worth, terms)
    if math.isnan(margin):
        return 0.0, 0.0, 0.0
    error = margin if math.isnan(worth) else clamp(margin - lead / worth, -limit, limit)
    return share, share * margin * margin, share * error * error * c.noise_variance / total


@jitable
def learn_scale(s: State, weight: float, margin_square: float, error_square: float) -> None:
    """Take one game's weighted sums into the pool's means."""
    s.pool[MARGINS] = min(s.pool[MARGINS], _MARGINS_REMEMBERED) + weight
    s.pool[MARGIN_SQUARE] += (margin_square - weight * s.pool[MARGIN_SQUARE]) / s.pool[MARGINS]
    s.pool[ERROR_SQUARE] += (error_square - weight * s.pool[ERROR_SQUARE]) / s.pool[MARGINS]


@jitable
def learn_home(c: Constants, g: Flat, s: State, first: int, sides: int) -> None:
    """The home advantage is filtered like a player who joins every home side."""
    hosts = pull = information = variance = hosts_first = 0.0
    for i in range(sides):
        is_home = at_home(g, first + i)
        hosts += is_home
        hosts_first += is_home * int(g.place[first + i] == 1)
        pull += is_home * s.work[i, PULL]
        information += is_home * s.work[i, INFORMATION]
        variance += s.work[i, VARIANCE]
    if hosts == 0.0 or hosts == sides:
        return
    s.pool[AWAY_WINS] += int(hosts_first == 0.0)
    if s.pool[AWAY_WINS]:  # Until a visitor has won, "home" may only mean that the winner is listed first.
        s.pool[HOME_INFORMATION] += information
        doubt = c.home_variance / (1.0 + c.home_variance * s.pool[HOME_INFORMATION])
        s.pool[HOME_SHIFT] += pull * (doubt + c.home_rate * (c.noise_variance + 2.0 * variance / sides) / hosts)


def _record_opponent(
    g: Flat, s: State, side: int, other: int, expected: float, pull: float, lead: float, played: float, terms: Terms
) -> None:
    facts = {
        "side": other,
        "own": playing_mean(g, s, side, RATING),
        "rating": playing_mean(g, s, other, RATING),
        "expected": expected,
        "score": outcome(g, side, other),
    }
    if not math.isnan(played):
        facts |= {"lead": lead, "played": played, "margin": abs(g.score[side] - g.score[other])}
    for seat in range(g.seat_start[side], g.seat_start[side + 1]):
        deviation = s.players[g.player[seat], DEVIATION]
        points = deviation * deviation / team_size(g, side) * pull
        terms.add(g.player[seat], "opponent" if math.isnan(played) else "scored", points, **facts)


def _record_setting(c: Constants, g: Flat, s: State, game: int, terms: Terms) -> None:
    sides = range(g.side_start[game], g.side_start[game + 1])
    hosts = [side for side in sides if at_home(g, side) and abs(home_advantage(c, s)) >= 0.5]
    is_early = math.isnan(margin_worth(c, s)) and not math.isnan(margin_of(c, g, sides[0], sides[1]))
    for side in sides:
        for seat in range(g.seat_start[side], g.seat_start[side + 1]):
            for host in hosts:
                terms.add(g.player[seat], "home", side=host, bonus=home_advantage(c, s))
            if team_size(g, side) > 1:
                terms.add(g.player[seat], "team", mean=playing_mean(g, s, side, RATING))
            if is_early:
                terms.add(g.player[seat], "early")


KERNEL = Kernel(enter, expect, step, work_columns=5, microseconds=14.0)
