"""The Elo rule: R' = R + K * (S - E), every side against every other."""

from __future__ import annotations

import math
from typing import NamedTuple

from elokit.systems.kernel import (
    ESTABLISHED,
    GAMES,
    LN_10,
    OWN,
    PEAK,
    RATING,
    Array,
    Flat,
    Kernel,
    State,
    at_home,
    clamp,
    fact,
    jitable,
    logistic,
    outcome,
    round_half_away,
    score_of,
    team_size,
    won_shootout,
)
from elokit.systems.leaving import after_leaving, has_leaver, playing_mean, share_of
from elokit.systems.terms import Terms

FIELDS = ("k", "floor", "season", "performance", "visible")
OWN_K, OWN_FLOOR, SEASON, PERFORMANCE = range(OWN, OWN + 4)  # The house rules look after the visible rank.
GAME_K, GAME_PROTECTED, GAME_SEASON = range(3)  # Columns of the facts.
# Columns of the scratch rows, one row a side. DEFEAT is the surprise of losing to everyone, which a leaver takes.
STRENGTH, SURPRISE, WEIGHTED, FIELD, DEFEAT = range(5)
MARGINS = ("none", "football", "nfl", "nba")
NO_MARGIN, FOOTBALL, NFL, NBA = range(4)
K_REASONS = ("k_own", "k_match", "k_games", "k_rating", "k_standard")
K_OWN, K_MATCH, K_GAMES, K_RATING, K_STANDARD = range(5)


class Constants(NamedTuple):
    """Settings that are off are infinite or zero, whichever leaves the arithmetic alone."""

    k: float
    k_under_games: Array  # [step, (games, K)], rising.
    k_from_rating: Array  # [step, (rating, K)], falling.
    k_decay: float
    k_offset: float
    scale: float
    home: float
    cap: float
    margin: int
    shootout_win: float
    shootout_loss: float
    reversion: float
    mean: float
    rounded: bool
    floor: float
    earned_floor: float
    performance_games: int
    leaver_loses: bool
    leaver_penalty: float
    spare_team_mates: bool


@jitable
def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    """Go part of the way back to the mean at the first game of a new season, however many were missed."""
    season = fact(g, game, GAME_SEASON)
    if math.isnan(season):
        return
    last_season = s.players[player, SEASON]
    s.players[player, SEASON] = season
    if c.reversion and season != last_season and not math.isnan(last_season):
        rating = s.players[player, RATING]
        change = c.reversion * (c.mean - rating)
        reverted = rating + (round_half_away(change) if c.rounded else change)
        s.players[player, RATING] = max(reverted, min(rating, floor_of(c, s, player)))
        if terms is not None:
            terms.add(player, "reversion", s.players[player, RATING] - rating, share=c.reversion, mean=c.mean)


@jitable
def strength(c: Constants, g: Flat, s: State, side: int) -> float:
    return playing_mean(g, s, side, RATING) + c.home * at_home(g, side)


@jitable
def expected_score(c: Constants, lead: float) -> float:
    return logistic(clamp(lead, -c.cap, c.cap) * (LN_10 / c.scale))


@jitable
def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return expected_score(c, strength(c, g, s, side) - strength(c, g, s, other))


@jitable
def result(c: Constants, g: Flat, side: int, other: int) -> float:
    """S. A shoot-out matters only after a level game."""
    if len(g.shootout) and g.place[side] == g.place[other]:
        if won_shootout(g, side):
            return c.shootout_win
        if won_shootout(g, other):
            return c.shootout_loss
    return outcome(g, side, other)


@jitable
def margin_multiplier(c: Constants, g: Flat, side: int, other: int, lead: float) -> float:
    if c.margin == NO_MARGIN:
        return 1.0
    points = abs(score_of(g, side) - score_of(g, other))
    if math.isnan(points):
        return 1.0
    if c.margin == FOOTBALL:
        return 1.0 if points <= 1 else 1.5 if points <= 2 else (11 + max(points, 3.0)) / 8
    won = outcome(g, side, other)
    winners_lead = lead * (2 * won - 1)
    # Both published divisors reach zero on a vast upset. Ours stop at a tenth of their even value.
    if c.margin == NFL:
        divisor = 1.0 if won == 0.5 else max(2.2 + 0.001 * winners_lead, 0.22)
        return math.log(max(points, 1.0) + 1) * 2.2 / divisor
    return math.pow(points + 3, 0.8) / max(7.5 + 0.006 * winners_lead, 0.75)


@jitable
def base_k(c: Constants, g: Flat, s: State, game: int, player: int) -> tuple[float, int, float]:
    """K before any decay, the rule that gave it, and that rule's threshold. The first rule that applies wins."""
    if not math.isnan(s.players[player, OWN_K]):
        return s.players[player, OWN_K], K_OWN, 0.0
    if not math.isnan(fact(g, game, GAME_K)):
        return fact(g, game, GAME_K), K_MATCH, 0.0
    for step in range(len(c.k_under_games)):
        if s.players[player, GAMES] < c.k_under_games[step, 0]:
            return c.k_under_games[step, 1], K_GAMES, c.k_under_games[step, 0]
    for step in range(len(c.k_from_rating)):
        if s.players[player, RATING] >= c.k_from_rating[step, 0]:
            return c.k_from_rating[step, 1], K_RATING, c.k_from_rating[step, 0]
    return c.k, K_STANDARD, 0.0


@jitable
def k_factor(c: Constants, g: Flat, s: State, game: int, player: int) -> float:
    k, reason, _ = base_k(c, g, s, game, player)
    if c.k_decay and reason != K_OWN:
        return k / math.pow(s.players[player, GAMES] + c.k_offset, c.k_decay)
    return k


@jitable
def is_on_performance(c: Constants, s: State, player: int) -> bool:
    if not c.performance_games:
        return False
    return bool(s.players[player, GAMES] < c.performance_games and not s.players[player, ESTABLISHED])


@jitable
def floor_of(c: Constants, s: State, player: int) -> float:
    floor: float = max(c.floor, s.players[player, OWN_FLOOR])
    if c.earned_floor < math.inf and not is_on_performance(c, s, player):
        earned = round_half_away(s.players[player, PEAK]) - c.earned_floor
        floor = max(floor, earned - earned % 100.0)
    return floor


@jitable
def step(c: Constants, g: Flat, s: State, game: int, end: int, terms: Terms | None) -> None:
    first = g.side_start[game]
    sides = g.side_start[game + 1] - first
    for i in range(sides):
        s.work[i, STRENGTH] = strength(c, g, s, first + i)
        s.work[i, SURPRISE] = s.work[i, WEIGHTED] = s.work[i, FIELD] = 0.0
        if len(g.left):
            s.work[i, DEFEAT] = 0.0
    for i in range(sides - 1):
        for j in range(i + 1, sides):
            lead = s.work[i, STRENGTH] - s.work[j, STRENGTH]
            expected = expected_score(c, lead)
            multiplier = margin_multiplier(c, g, first + i, first + j, lead)
            compare(c, g, s, game, i, j, expected, multiplier, terms)
            compare(c, g, s, game, j, i, 1.0 - expected, multiplier, terms)
    for i in range(sides):
        is_deserted = has_leaver(g, first + i)
        for seat in range(g.seat_start[first + i], g.seat_start[first + i + 1]):
            move(c, g, s, game, i, seat, is_deserted, terms)


@jitable
def compare(
    c: Constants,
    g: Flat,
    s: State,
    game: int,
    i: int,
    j: int,
    expected: float,
    multiplier: float,
    terms: Terms | None,
) -> None:
    """Add the game's side j to the account of its side i."""
    side, other = g.side_start[game] + i, g.side_start[game] + j
    opponents = g.side_start[game + 1] - g.side_start[game] - 1
    score = result(c, g, side, other)
    surprise = score - expected if opponents == 1 else (score - expected) / opponents
    s.work[i, WEIGHTED] += surprise * multiplier
    if len(g.left):
        s.work[i, DEFEAT] -= expected / opponents
    if c.performance_games:
        faced = s.work[j, STRENGTH] - c.home * at_home(g, side)
        s.work[i, FIELD] += (faced + c.scale * (2 * outcome(g, side, other) - 1)) / opponents
    if terms is not None:
        s.work[i, SURPRISE] += surprise
        _record_opponent(c, g, s, game, side, other, score, expected, surprise, terms)


@jitable
def move(c: Constants, g: Flat, s: State, game: int, i: int, seat: int, is_deserted: bool, terms: Terms | None) -> None:
    """Give one player the change that their side earned, then each adjustment in turn."""
    player = g.player[seat]
    rating, games = s.players[player, RATING], s.players[player, GAMES]
    on_performance = is_on_performance(c, s, player)
    if on_performance:
        s.players[player, PERFORMANCE] += s.work[i, FIELD]
        change = s.players[player, PERFORMANCE] / (games + 1) - rating
        if terms is not None:
            terms.add(player, "performance", change, games=games + 1, until=c.performance_games, scale=c.scale)
    else:
        k = k_factor(c, g, s, game, player)
        change = k * s.work[i, WEIGHTED]
        if terms is not None:
            _record_k(c, g, s, game, i, player, k, terms)
    if share_of(g, seat) != 1.0:
        if terms is not None:
            terms.add(player, "played", change * share_of(g, seat) - change, share=share_of(g, seat))
        change *= share_of(g, seat)
    if is_deserted:
        change = after_leaving(c, g, seat, change, k_factor(c, g, s, game, player) * s.work[i, DEFEAT], terms)
    if on_performance and (is_deserted or share_of(g, seat) != 1.0):  # Or the next game would undo those two.
        s.players[player, PERFORMANCE] = (rating + change) * (games + 1)
    if change < 0.0 and fact(g, game, GAME_PROTECTED) == 1.0:
        if terms is not None:
            terms.add(player, "protected", -change)
        change = 0.0
    if c.rounded:
        whole = round_half_away(change)
        if terms is not None and whole != change:
            terms.add(player, "rounding", whole - change, exact=change, rounded=whole)
        change = whole
    after = rating + change
    floor = floor_of(c, s, player)
    if after < floor and after < rating:
        floor = min(floor, rating)  # A floor stops a fall; it never lifts anybody.
        if terms is not None:
            terms.add(player, "floor" if floor <= c.floor else "own_floor", floor - after, floor=floor)
        after = floor
    s.players[player, RATING] = after
    if on_performance:
        s.players[player, PEAK] = after  # An early guess is no peak, and earns no floor.


def _record_opponent(
    c: Constants,
    g: Flat,
    s: State,
    game: int,
    side: int,
    other: int,
    score: float,
    expected: float,
    surprise: float,
    terms: Terms,
) -> None:
    own, rating = playing_mean(g, s, side, RATING), playing_mean(g, s, other, RATING)
    level = g.place[side] == g.place[other] and score != 0.5
    gap = abs(strength(c, g, s, side) - strength(c, g, s, other))
    for seat in range(g.seat_start[side], g.seat_start[side + 1]):
        player = g.player[seat]
        points = None if is_on_performance(c, s, player) else k_factor(c, g, s, game, player) * surprise
        kind = "shootout" if level else "opponent"
        terms.add(player, kind, points, side=other, own=own, rating=rating, expected=expected, score=score)
        if gap > c.cap:
            terms.add(player, "cap", gap=gap, cap=c.cap)


def _record_k(c: Constants, g: Flat, s: State, game: int, i: int, player: int, k: float, terms: Terms) -> None:
    base, reason, threshold = base_k(c, g, s, game, player)
    games, sides = s.players[player, GAMES], range(g.side_start[game], g.side_start[game + 1])
    side = sides[i]
    if k != base:
        terms.add(player, "k_decay", k=k, base=base, games=games, offset=c.k_offset, decay=c.k_decay)
    else:
        left = threshold - games - 1
        terms.add(player, K_REASONS[reason], k=k, threshold=threshold, left=left, game=game, standard=c.k)
    if len(sides) > 2:
        terms.add(player, "room", opponents=len(sides) - 1)
    if team_size(g, side) > 1:
        terms.add(player, "team", mean=s.work[i, STRENGTH] - c.home * at_home(g, side))
    for host in sides:
        if c.home and at_home(g, host):
            terms.add(player, "home", side=host, bonus=c.home)
    if s.work[i, WEIGHTED] != s.work[i, SURPRISE]:
        extra = k * (s.work[i, WEIGHTED] - s.work[i, SURPRISE])
        if len(sides) > 2:
            terms.add(player, "margins", extra)
        else:
            times = margin_multiplier(c, g, sides[0], sides[1], s.work[0, STRENGTH] - s.work[1, STRENGTH])
            terms.add(player, "margin", extra, margin=abs(g.score[sides[0]] - g.score[sides[1]]), times=times)


KERNEL = Kernel(enter, expect, step, work_columns=5, microseconds=15.0)
