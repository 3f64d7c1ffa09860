"""What FIDE's rules remember about a player, and how it is laid out as numbers in their row."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from elokit.model.arrays import Floats
from elokit.systems.fide import regulation
from elokit.systems.fide.editions import Edition
from elokit.systems.fide.regulation import JUNIOR_RATING, NEW_FOR_GAMES, POOL_MONTHS, TOP_RATING, Tally
from elokit.systems.kernel import RATING
from elokit.systems.records import Packing, PlayerRecord

WORKED_OUT, PRINTED, GIVEN = range(3)  # By us, in the event's file, or as a starting rating.
EVER = -1  # The month of a starting rating that has no date.
_LISTS_KEPT = 3  # An event of 30 days can be rated on the third list after the one it began under.


class Listing(NamedTuple):
    """A player's line on a rating list. What is not known is NaN."""

    since: float
    rating: float = math.nan
    source: float = WORKED_OUT
    k: float = math.nan  # Only where it was given.
    peak: float = math.nan
    games: float = 0  # Those that we know of.


class K(NamedTuple):
    value: float
    reason: str
    is_guess: bool


def _unpack_listings(values: list[float]) -> list[Listing]:
    return [Listing._make(values[at : at + _WIDTH]) for at in _LIST_STARTS if not math.isnan(values[at])]


def _pack_listings(listings: list[Listing]) -> list[float]:
    return [value for listing in [*listings, *_NO_LISTINGS][:_LISTS_KEPT] for value in listing]


def _unpack_tally(number: float) -> Tally:
    games, rest = divmod(int(number), 10**11)
    return Tally(games, *divmod(rest, 10**7))


def _pack_tally(tally: Tally) -> float:
    """One number, written gggghhhhrrrrrrr: games, half points, and the sum of the ratings."""
    return float(tally.games * 10**11 + min(tally.half_points, 9999) * 10**7 + min(tally.ratings, 10**7 - 1))


def _unpack_pool(values: list[float]) -> dict[int, Tally]:
    return {int(values[0]) - age: _unpack_tally(number) for age, number in enumerate(values[1:]) if number}


def _pack_pool(pool: dict[int, Tally]) -> list[float]:
    """The latest month, then the tallies from that month backwards."""
    latest, tallies = max(pool, default=0), [0.0] * POOL_MONTHS
    for month, tally in pool.items():
        if latest - month < POOL_MONTHS:
            tallies[latest - month] = _pack_tally(tally)
    return [latest, *tallies]


_WIDTH, _NO_LISTINGS = len(Listing._fields), [Listing(math.nan)] * _LISTS_KEPT
_LIST_STARTS = range(0, _LISTS_KEPT * _WIDTH, _WIDTH)
_LIST_COLUMNS = tuple(f"list_{age}_{name}" for age in range(_LISTS_KEPT) for name in Listing._fields)
_LISTINGS = Packing(_LIST_COLUMNS, _unpack_listings, _pack_listings)
_DEBUT_TALLY = Packing(("debut_tally",), lambda values: _unpack_tally(*values), lambda tally: [_pack_tally(tally)])
_POOL = Packing(("pool_month", *(f"pool_{age}" for age in range(POOL_MONTHS))), _unpack_pool, _pack_pool)


@dataclass
class Record(PlayerRecord):
    birth_year: float = math.nan
    title_rating: float = 0  # The rating that the player's title calls for.
    knows_peak: float = False
    knows_games: float = False
    debut: float = 0  # The key of an unrated player's first event; 0 before it.
    last_printed: float = 0  # The key of the last event and rating that a file gave.
    next_k: float = math.nan
    k_guessed: float = False
    unrounded: float = math.nan  # The last period's change.
    listings: list[Listing] = field(default_factory=list, metadata={"packing": _LISTINGS})  # Newest first.
    debut_tally: Tally = field(default_factory=Tally, metadata={"packing": _DEBUT_TALLY})  # While scoreless.
    pool: dict[int, Tally] = field(default_factory=dict, metadata={"packing": _POOL})  # By list.

    def save(self, row: Floats) -> None:
        super().save(row)
        row[RATING] = self.latest.rating

    @property
    def latest(self) -> Listing:
        return self.listings[0] if self.listings else Listing(EVER)

    def enter(self, listing: Listing) -> None:
        """Put a line in its place among the lists, instead of any for the same month."""
        others = [other for other in self.listings if other.since != listing.since]
        self.listings = sorted([listing, *others], key=lambda each: -each.since)

    def k(self, edition: Edition, listing: Listing, year: int) -> K:
        """The K that was given, or else 8.3.3. An unknown past is taken to be long and no higher than is known."""
        if not math.isnan(listing.k):
            return K(listing.k, "given", False)
        age = None if math.isnan(self.birth_year) else year - self.birth_year
        peak = listing.peak if self.knows_peak else max(listing.peak, self.title_rating)
        games = listing.games if self.knows_games else math.inf
        value, reason = regulation.k_factor(edition, peak=peak, games=games, age=age)
        if reason == "top" and listing.peak < TOP_RATING:
            return K(value, "title", True)
        has_games = self.knows_games or listing.games >= NEW_FOR_GAMES
        is_certain = {
            "top": has_games or not edition.top_needs_games,
            "junior": self.knows_peak,
            "new": True,
            "standard": self.knows_peak and has_games and (age is not None or peak >= JUNIOR_RATING),
        }[reason]
        return K(value, reason, not is_certain and edition.k_new != edition.k_top)

    def learn_from_k(self, edition: Edition, year: int) -> Listing:
        """The latest line, with a published K turned into what it shows of the past, so that it can move on.

        A K that no past would explain stays as it is.
        """
        listing = given = self.latest
        if given.k == edition.k_top:
            listing = listing._replace(peak=max(listing.peak, TOP_RATING))
        is_junior = regulation.is_junior(edition, year - self.birth_year)
        if given.k == edition.k_standard and is_junior:
            listing = listing._replace(peak=max(listing.peak, JUNIOR_RATING))
        if given.k != edition.k_new:
            listing = listing._replace(games=max(listing.games, NEW_FOR_GAMES))
        knew = self.knows_peak, self.knows_games
        self.knows_peak, self.knows_games = True, self.knows_games or not (given.k == edition.k_new and is_junior)
        if self.k(edition, listing._replace(k=math.nan), year).value != given.k:
            self.knows_peak, self.knows_games = knew
            return given
        self.listings[0] = listing
        return listing._replace(k=math.nan)


FIELDS = Record.own_columns()
LAST_PRINTED, NEXT_K, K_GUESSED, UNROUNDED = map(Record.column, ("last_printed", "next_k", "k_guessed", "unrounded"))
_LISTS = Record.column(_LIST_COLUMNS[0])


def listings_in(row: Floats) -> Sequence[Listing]:
    """Quicker than reading the whole record."""
    return _listings_of(row[_LISTS : _LISTS + len(_LIST_COLUMNS)].tobytes())


@lru_cache(2**14)  # A player's lines are asked for several times in each game of a period.
def _listings_of(packed: bytes) -> Sequence[Listing]:
    return tuple(_unpack_listings(np.frombuffer(packed).tolist()))


def in_force(listings: Sequence[Listing], month: float) -> Listing:
    """The line on that month's list. A starting rating also stands for the time before it."""
    for listing in listings:
        if listing.since <= month:
            return listing
    reaches_back = listings and (listings[-1].source == GIVEN or len(listings) >= _LISTS_KEPT)
    return listings[-1] if reaches_back else Listing(EVER)
