"""One rating period: every game is rated from the list in force, and then the next list is published."""

from __future__ import annotations

import math
import zlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from elokit.model.arrays import Floats
from elokit.systems.by_event import Scorecard, event_step, row_of, seat_of
from elokit.systems.fide import regulation
from elokit.systems.fide.editions import LIFT_OF_2024, Edition
from elokit.systems.fide.lists import Calendar, Timing, first_day, month_of
from elokit.systems.fide.record import (
    EVER,
    GIVEN,
    LAST_PRINTED,
    PRINTED,
    WORKED_OUT,
    K,
    Listing,
    Record,
    in_force,
    listings_in,
)
from elokit.systems.fide.regulation import POOL_MONTHS, TOP_RATING, Tally
from elokit.systems.fide.tables import expected_hundredths
from elokit.systems.kernel import PEAK, POOL_OWN, RATING, Flat, Kernel, State, outcome, round_half_away
from elokit.systems.terms import Terms

LAST_LIST = POOL_OWN
LIFT_MONTH = month_of(LIFT_OF_2024)


class Conditions(NamedTuple):
    """How a game was played, as far as that decides whether it is rated."""

    unfit: str | None  # Why it belongs on no list of this kind.
    minutes: float | None
    is_match: bool


@dataclass(frozen=True)
class Constants:
    """Every game is a duel, so game n has seats (and sides) 2n and 2n + 1, and seat ^ 1 is the opponent."""

    calendar: Calendar
    timings: list[Timing]
    conditions: list[Conditions]
    tournaments: dict[tuple[str, int, int], list[int]]  # Seats, by event, list and player.
    start: float | None


class Pairing(NamedTuple):
    own: int | None
    opponent: int | None
    unrated: str | None = None  # Why the game does not count.


Card = Scorecard[Record]


def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    """Take in the rating that the event's file prints, unless one was given for the same list."""
    timing, row = c.timings[game], row_of(s, player)
    printed, listings = _printed(c, g, seat_of(g, game, player)), listings_in(row)
    is_newcomer = not listings and not printed and c.start is not None
    if is_newcomer or (printed and _note_printed(row, listings, timing, printed)):
        was, rating = row[RATING], printed or round_half_away(c.start or 0)
        listings = _take_rating(row, timing, rating, is_newcomer=is_newcomer)
        if terms is not None and not math.isnan(was) and row[RATING] != was:
            terms.add(player, "printed", row[RATING] - was, rating=rating, was=was)
    if timing.rated_on > LIFT_MONTH and misses_lift(c.calendar, listings):
        card = Scorecard(player, Record.of(row), terms)
        card.record.enter(_lifted(card, card.record.latest))
        card.record.save(row)


def _note_printed(row: Floats, listings: Sequence[Listing], timing: Timing, printed: float) -> bool:
    """Remember it, and say whether it is news: a long event's file repeats ratings that the lists have left behind."""
    paper, listing = _key(f"{timing.event} {printed}"), in_force(listings, timing.rated_from)
    is_repeat, row[LAST_PRINTED] = paper == row[LAST_PRINTED], paper
    return not (is_repeat or _is_printed(listing, timing) or _overrules(listing, timing))


def _take_rating(row: Floats, timing: Timing, rating: float, *, is_newcomer: bool) -> list[Listing]:
    """Put a rating on the list in force, and give the player's lines."""
    record = Record.of(row)
    listing = in_force(record.listings, timing.rated_from)
    peak = float(np.fmax(in_force(record.listings, timing.rated_from - 1).peak, rating))
    record.enter(listing._replace(since=timing.rated_from, rating=rating, source=PRINTED, peak=peak))
    if is_newcomer:
        record.knows_peak = record.knows_games = True
    elif math.isnan(listing.rating) and listing.since != EVER:  # Rated since, in games that we have not seen.
        record.knows_peak = record.knows_games = False
    record.save(row)
    row[PEAK] = np.fmax(row[PEAK], rating)
    return record.listings


def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    pairing = _pairing(c, g, s, side)
    if pairing.own is None or pairing.opponent is None:
        return math.nan
    return expected_hundredths(pairing.own - _counted_opponent(c, g, s, side, pairing)) / 100


def rate_list(c: Constants, g: Flat, s: State, games: range, cards: list[Card]) -> None:
    month = int(max(c.timings[games[0]].rated_on, s.pool[LAST_LIST] + 1))
    for card in cards:
        rated = _sort_games(c, g, s, card, month)
        if math.isnan(card.record.latest.rating):
            _publish_first_rating(c, card, month, c.timings[card.seats[-1] // 2].edition)
        elif rated:
            _publish_change(c, card, month, list(rated), _change(c, g, s, card, rated))
        look_ahead(c.calendar, card.record, month)
    s.pool[LAST_LIST] = month


def look_ahead(calendar: Calendar, record: Record, month: int) -> None:
    """The K that the standings show: that of the player's next tournament."""
    k = record.k(calendar.edition(first_day(month)), record.latest, month // 12)
    is_rated = not math.isnan(record.latest.rating)
    record.next_k, record.k_guessed = (k.value, k.is_guess) if is_rated else (math.nan, False)


def _printed(c: Constants, g: Flat, seat: int) -> float | None:
    """A game that belongs on another list prints that list's ratings."""
    is_printed = len(g.listed) and g.listed[seat] > 0 and not c.conditions[seat // 2].unfit
    return round_half_away(g.listed[seat]) if is_printed else None


def _key(text: str) -> int:
    """A number that the state can hold, and that is never 0."""
    return 1 + zlib.crc32(text.encode())


def _is_printed(listing: Listing, timing: Timing) -> bool:
    return listing.source == PRINTED and listing.since == timing.rated_from


def _overrules(listing: Listing, timing: Timing) -> bool:
    """A starting rating goes before the file's, if it has no date or is that of the list in force."""
    return listing.source == GIVEN and not 0 <= listing.since < timing.rated_from


def _list_for(c: Constants, s: State, game: int) -> float:
    """A game that comes after its own list, as a prediction does, is rated from the latest."""
    timing = c.timings[game]
    return timing.rated_from if timing.rated_on > s.pool[LAST_LIST] else math.inf


def _rating(c: Constants, g: Flat, s: State, seat: int) -> int | None:
    listing = in_force(listings_in(row_of(s, g.player[seat])), _list_for(c, s, seat // 2))
    printed = _printed(c, g, seat) if _is_printed(listing, c.timings[seat // 2]) else None
    rating = printed or listing.rating
    return None if math.isnan(rating) else int(rating)


def _pairing(c: Constants, g: Flat, s: State, seat: int) -> Pairing:
    """The two ratings, and whether the game counts for the player in this seat."""
    own, opponent = _rating(c, g, s, seat), _rating(c, g, s, seat ^ 1)
    edition, conditions = c.timings[seat // 2].edition, c.conditions[seat // 2]
    if own is None and not math.isnan(since_then := s.players[g.player[seat], RATING]):
        own = int(since_then)  # 8.2.4: a first rating came during the event. It counts for its owner alone.
    needed = regulation.minutes_needed(max(own or 0, opponent or 0)) if edition.minutes_by_rating else 0
    if conditions.unfit:
        return Pairing(own, opponent, conditions.unfit)
    if conditions.minutes is not None and conditions.minutes < needed:
        return Pairing(own, opponent, f"players of this strength need {needed} minutes for 60 moves (1.1)")
    if opponent is None:
        return Pairing(own, opponent, "the opponent has no rating (8.3.1)")
    if own is None and conditions.is_match:
        return Pairing(own, opponent, "a match with an unrated player does not count (6.1)")
    if own is not None and regulation.is_too_uneven(edition, own, opponent):
        return Pairing(own, opponent, "the gap is 600 or more, and one player is above 2600")
    return Pairing(own, opponent)


def _counted_opponent(c: Constants, g: Flat, s: State, seat: int, pairing: Pairing) -> int:
    assert pairing.own is not None and pairing.opponent is not None
    timing, others = c.timings[seat // 2], {}
    if timing.edition.cap_once and abs(pairing.own - pairing.opponent) > timing.edition.cap:
        seats = c.tournaments[timing.event, timing.rated_on, g.player[seat]]
        pairings = {other: _pairing(c, g, s, other) for other in seats}
        others = {other: each.opponent for other, each in pairings.items() if each.opponent and not each.unrated}
    opponents = others | {seat: pairing.opponent}
    counted = regulation.counted_opponents(timing.edition, pairing.own, list(opponents.values()))
    return counted[list(opponents).index(seat)]


def _sort_games(c: Constants, g: Flat, s: State, card: Card, month: int) -> dict[int, Pairing]:
    """The games that go towards a change, by seat. The others go towards a first rating, or are left out."""
    rated = {}
    for seat in card.seats:
        pairing = _pairing(c, g, s, seat)
        if pairing.unrated or pairing.opponent is None:
            card.leave_out(g, seat, pairing.unrated, own=pairing.own)
        elif math.isnan(card.record.latest.rating):
            score = outcome(g, seat, seat ^ 1)
            card.note("pooled", side=seat ^ 1, score=score, rating=pairing.opponent)
            _pool_game(card.record, month, _key(c.timings[seat // 2].event), Tally(1, int(2 * score), pairing.opponent))
        else:
            rated[seat] = pairing
    return rated


def _pool_game(record: Record, month: int, event: int, tally: Tally) -> None:
    if not record.debut or (event == record.debut and record.debut_tally.games):
        record.debut, record.debut_tally = event, record.debut_tally.plus(tally)
        if not record.debut_tally.half_points:  # 8.2.1: a first event without a point is dropped.
            return
        tally, record.debut_tally = record.debut_tally, Tally()
    record.pool[month] = record.pool.get(month, Tally()).plus(tally)


def _change(c: Constants, g: Flat, s: State, card: Card, rated: dict[int, Pairing]) -> Fraction:
    """8.3.1 to 8.3.3: K times the sum of score less expectation."""
    record, hundredths = card.record, defaultdict[float, int](int)
    ks: dict[K, float] = {}
    for seat, pairing in rated.items():
        assert pairing.own is not None and pairing.opponent is not None
        timing = c.timings[seat // 2]
        listing = in_force(record.listings, _list_for(c, s, seat // 2))
        listing = record.latest if math.isnan(listing.rating) else listing
        own_k = record.k(timing.edition, listing, timing.rated_from // 12)
        k = ks[own_k] = regulation.k_for_period(timing.edition, own_k.value, len(rated))
        counted = _counted_opponent(c, g, s, seat, pairing)
        expected, score = expected_hundredths(pairing.own - counted), outcome(g, seat, seat ^ 1)
        delta = int(100 * score) - expected
        hundredths[k] += delta
        if card.terms is not None:
            gap, ratings = abs(pairing.own - pairing.opponent), {"own": pairing.own, "rating": pairing.opponent}
            kind = "capped" if counted != pairing.opponent else "uncapped" if gap > timing.edition.cap else "game"
            values = {"side": seat ^ 1, "score": score, "expected": expected / 100, "cap": timing.edition.cap}
            card.note(kind, k * delta / 100, **values, **ratings)
    for own_k, k in ks.items():
        mark = " (guessed)" if own_k.is_guess else ""
        card.note(f"k_{own_k.reason}", k=own_k.value, mark=mark, guessed=own_k.is_guess)
        if k != own_k.value:
            card.note("k_cut", k=k, was=own_k.value, games=len(rated))
    first, *rest = (_points(k, total) for k, total in hundredths.items())
    return sum(rest, first)


@lru_cache(2**12)
def _points(k: float, hundredths: int) -> Fraction:
    return Fraction(str(k)) * hundredths / 100


def _publish_change(c: Constants, card: Card, month: int, seats: list[int], change: Fraction) -> None:
    record, timing = card.record, c.timings[seats[-1] // 2]
    whole = regulation.whole_change(change, halves_away=c.calendar.rounds_halves_away(month))
    record.unrounded = float(change)
    if card.terms is not None:
        card.note(
            "rounding",
            float(whole - change),
            exact=float(change),
            rounded=whole,
            edition=timing.edition.name,
            list=f"the list of {first_day(month):%B %Y}" if timing.is_dated else "the next list",
        )
    old = record.latest
    if not math.isnan(old.k):
        old = record.learn_from_k(timing.edition, timing.rated_from // 12)
    new = old._replace(rating=old.rating + whole, games=old.games + len(seats))
    _publish(c, card, month, new._replace(k=math.nan) if old.peak < TOP_RATING <= new.rating else new)


def _publish_first_rating(c: Constants, card: Card, month: int, edition: Edition) -> None:
    record, tally = card.record, Tally()
    record.pool = {then: each for then, each in record.pool.items() if month - then < POOL_MONTHS}
    for each in record.pool.values():
        tally = tally.plus(each)
    if record.debut_tally.games:
        card.note("scoreless", games=record.debut_tally.games)
    rating = regulation.first_rating(edition, tally)
    if rating is None:
        card.note("too_few", games=tally.games, needed=edition.first_games)
        return
    figures = {"games": tally.games, "total": tally.half_points / 2, "average": tally.ratings / tally.games}
    card.note("first" if edition.per_half_point is None else "first_of_old", rating=rating, **figures)
    if rating < edition.floor:
        card.note("first_too_low", floor=edition.floor)
        return
    if not record.listings:
        record.enter(record.latest)
    record.knows_peak = record.knows_games = True
    record.pool, record.debut_tally = {}, Tally()
    _publish(c, card, month, record.latest._replace(rating=rating, games=tally.games, k=math.nan))


def _publish(c: Constants, card: Card, month: int, listing: Listing) -> None:
    listing = listing._replace(since=month, source=WORKED_OUT)
    if month == LIFT_MONTH and not c.calendar.pinned:
        listing = _lifted(card, listing)
    listing = listing._replace(peak=float(np.fmax(listing.peak, listing.rating)))
    floor = c.calendar.edition(first_day(month)).floor
    if listing.rating < floor:  # 7.2.1: the player starts again.
        card.note("below_floor", rating=listing.rating, floor=floor)
        listing, card.record.debut = listing._replace(rating=math.nan), 0
    card.record.listings = [each for each in card.record.listings if each.since < listing.since]
    card.record.enter(listing)


def misses_lift(calendar: Calendar, listings: Sequence[Listing]) -> bool:
    is_older = bool(listings) and 0 <= listings[0].since < LIFT_MONTH
    return is_older and listings[0].rating < 2000 and not calendar.pinned


def _lifted(card: Card, listing: Listing) -> Listing:
    rating = regulation.lifted_in_2024(int(listing.rating))
    if rating != listing.rating:
        card.note("lift", rating - listing.rating)
    return listing._replace(since=LIFT_MONTH, rating=rating, source=WORKED_OUT)


KERNEL = Kernel(enter, expect, event_step(Record, rate_list))
