"""What FIDE's rules remember about a player, and how it is laid out as numbers in their row."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from elokit.model.arrays import Floats
from elokit.systems.fide import regulation
from elokit.systems.fide.editions import Edition
from elokit.systems.fide.regulation import JUNIOR_RATING, NEW_FOR_GAMES, POOL_MONTHS, TOP_RATING, Tally
from elokit.systems.kernel import OWN, RATING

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


_FACTS = (
    "birth_year",
    "title_rating",
    "knows_peak",
    "knows_games",
    "debut",
    "last_printed",
    "next_k",
    "k_guessed",
    "unrounded",
)
FIELDS = (
    *_FACTS,
    *(f"list_{age}_{name}" for age in range(_LISTS_KEPT) for name in Listing._fields),
    "debut_tally",
    "pool_month",
    *(f"pool_{age}" for age in range(POOL_MONTHS)),
)
LAST_PRINTED, NEXT_K, K_GUESSED, UNROUNDED = range(OWN + _FACTS.index("last_printed"), OWN + len(_FACTS))
_LISTS, _DEBUT_TALLY, _POOL_MONTH = (OWN + FIELDS.index(n) for n in ("list_0_since", "debut_tally", "pool_month"))


@dataclass
class Record:
    birth_year: float = math.nan
    title_rating: float = 0  # The rating that the player's title calls for.
    knows_peak: float = False
    knows_games: float = False
    debut: float = 0  # The key of an unrated player's first event; 0 before it.
    last_printed: float = 0  # The key of the last event and rating that a file gave.
    next_k: float = math.nan
    k_guessed: float = False
    unrounded: float = math.nan  # The last period's change.
    listings: list[Listing] = field(default_factory=list)  # Newest first.
    debut_tally: Tally = field(default_factory=Tally)  # Held back while that event is scoreless.
    pool: dict[int, Tally] = field(default_factory=dict)  # By list.

    @classmethod
    def of(cls, row: Floats) -> Record:
        values = row.tolist()
        latest, packed = int(values[_POOL_MONTH]), values[_POOL_MONTH + 1 :]
        return cls(
            **dict(zip(_FACTS, values[OWN:_LISTS], strict=True)),
            listings=listings_in(row),
            debut_tally=_unpacked(values[_DEBUT_TALLY]),
            pool={latest - age: _unpacked(number) for age, number in enumerate(packed) if number},
        )

    def save(self, row: Floats) -> None:
        listings = [*self.listings, *[Listing(math.nan)] * _LISTS_KEPT][:_LISTS_KEPT]
        latest = max(self.pool, default=0)
        row[RATING] = self.latest.rating
        row[OWN:_POOL_MONTH] = [
            *(getattr(self, name) for name in _FACTS),
            *(value for listing in listings for value in listing),
            _packed(self.debut_tally),
        ]
        row[_POOL_MONTH:] = 0
        row[_POOL_MONTH] = latest
        for month, tally in self.pool.items():
            if latest - month < POOL_MONTHS:
                row[_POOL_MONTH + 1 + latest - month] = _packed(tally)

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


def listings_in(row: Floats) -> list[Listing]:
    lines = row[_LISTS:_DEBUT_TALLY].reshape(_LISTS_KEPT, -1).tolist()
    return [Listing._make(line) for line in lines if not math.isnan(line[0])]


def in_force(listings: Sequence[Listing], month: float) -> Listing:
    """The line on that month's list. A starting rating also stands for the time before it."""
    for listing in listings:
        if listing.since <= month:
            return listing
    reaches_back = listings and (listings[-1].source == GIVEN or len(listings) >= _LISTS_KEPT)
    return listings[-1] if reaches_back else Listing(EVER)


# A month's tally is one number, written gggghhhhrrrrrrr: games, half points, and the sum of the ratings.
def _packed(tally: Tally) -> float:
    return float(tally.games * 10**11 + min(tally.half_points, 9999) * 10**7 + min(tally.ratings, 10**7 - 1))


def _unpacked(number: float) -> Tally:
    games, rest = divmod(int(number), 10**11)
    return Tally(games, *divmod(rest, 10**7))
