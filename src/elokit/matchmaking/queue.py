"""Full games from a queue of parties. It keeps no state: the caller says who is waiting, and for how long."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from elokit.engine.queries import StateHolder, teams_in
from elokit.matchmaking.arrange import MOST_PLAYERS
from elokit.matchmaking.filling import Packer, evened
from elokit.model.arrays import Flags, Floats, Ints
from elokit.model.errors import UsageError, did_you_mean, listing, warn
from elokit.model.game import Team
from elokit.model.names import Naming
from elokit.model.numbers import usable_number
from elokit.model.remedies import option
from elokit.model.table import Columns
from elokit.systems.house import fixed_ratings
from elokit.systems.kernel import RATING

Waiting: TypeAlias = Mapping[Any, float] | Iterable[Team]  # Each party, with the seconds that it has waited.
_MOST_IN_A_GAME = 200
_LARGEST_TEAM = 64


@dataclass(frozen=True, kw_only=True)
class QueueTerms:
    """What makes a game. The defaults are our own choice."""

    team_size: int = 1
    teams: int = 2
    tolerance: float = 100.0
    widen: float = 5.0
    max_tolerance: float | None = None

    def __post_init__(self) -> None:
        for name, least, most in (("team_size", 1, _LARGEST_TEAM), ("teams", 2, _MOST_IN_A_GAME)):
            if type(value := getattr(self, name)) is not int or not least <= value <= most:
                raise UsageError(f"{option(**{name: ...})} is {value!r:.40}. Give a whole number, {least} to {most}.")
        if self.team_size * self.teams > _MOST_IN_A_GAME:
            raise UsageError(f"such a game has {self.team_size * self.teams} players. The most is {_MOST_IN_A_GAME}.")
        for name in ("tolerance", "widen", *(() if self.max_tolerance is None else ("max_tolerance",))):
            if usable_number(getattr(self, name), name) < 0:
                raise UsageError(f"{option(**{name: ...})} is {getattr(self, name):g}. Give 0 or more.")

    def tolerance_after(self, waited: Floats) -> Floats:
        most = math.inf if self.max_tolerance is None else self.max_tolerance
        return np.minimum(self.tolerance + self.widen * waited, most)


class Party(NamedTuple):
    players: Sequence[str]
    ratings: Sequence[float]
    waited: float


def entries(waiting: Waiting) -> list[tuple[Team, float]]:
    if isinstance(waiting, str):
        raise UsageError("the queue is one piece of text. Give a list of parties, or a dict of party: seconds.")
    return list(waiting.items()) if isinstance(waiting, Mapping) else [(party, 0.0) for party in waiting]


def parties_in(holder: StateHolder, waiting: Sequence[tuple[Team, float]]) -> list[Party]:
    """With their hidden ratings. Someone unknown plays at the start, and a bot at its fixed rating."""
    pool = holder.playing_pool([party for party, _ in waiting])
    rules, key = holder.rules_of(pool), holder.naming.key
    teams = _teams(waiting, lambda names: holder.spellings(pool, names))
    shown = holder.spellings(pool, [name for team in teams for name in team])
    teams = [tuple(shown.get(name, name) for name in team) for team in teams]
    state = holder.state(pool, list(shown.values()))
    known = dict(zip(state.codes, rules.as_at(state.rows, holder.now)[:, RATING].tolist(), strict=True))
    known = {name: rating for name, rating in known.items() if not math.isnan(rating)}
    known |= fixed_ratings(rules, holder.naming)
    start: float | None = rules.start
    start = float(np.median(list(known.values()) or 1500)) if start is None else start
    if new := [name for team in teams for name in team if key(name) not in known]:
        hint = did_you_mean(new[0], state.names) if len(new) == 1 and not holder.naming.exact else ""
        warn(f"Taken as newcomers at {start:.0f}: {listing(new)}.{hint}")
    ratings = ([known.get(key(name), start) for name in team] for team in teams)
    return [Party(*party) for party in zip(teams, ratings, (waited for _, waited in waiting), strict=True)]


def parties_rated(ratings: Mapping[str, Any], waiting: Sequence[tuple[Team, float]]) -> list[Party]:
    """With the caller's own ratings or skills, under exactly these names."""
    teams = _teams(waiting, lambda names: {name: name for name in names if name in ratings})
    if missing := [name for team in teams for name in team if name not in ratings]:
        raise UsageError(f"there is no rating for {listing(missing)}. Give one for everybody in the queue.")

    def rating(name: str) -> float:
        return usable_number(getattr(ratings[name], "rating", ratings[name]), f"the rating of {name!r}")

    return [Party(team, list(map(rating, team)), waited) for team, (_, waited) in zip(teams, waiting, strict=True)]


def _teams(
    waiting: Sequence[tuple[Team, float]], spellings: Callable[[list[str]], Mapping[str, str]]
) -> list[tuple[str, ...]]:
    teams = teams_in([party for party, _ in waiting[: MOST_PLAYERS + 1]], spellings)
    if sum(map(len, teams)) > MOST_PLAYERS:
        raise UsageError(f"the queue holds over {MOST_PLAYERS:,} players. Split it, by region or by rating.")
    return teams


def games_from(parties: Sequence[Party], terms: QueueTerms, naming: Naming) -> Columns:
    """A row for each player: those with a game, and then those left waiting."""
    _check(parties, terms, naming)
    sizes = np.array([len(party.players) for party in parties], int)
    ratings = np.array([sum(party.ratings) / len(party.ratings) for party in parties])
    waited = np.array([party.waited for party in parties], float)
    tolerance, packer = terms.tolerance_after(waited), Packer(terms.team_size, terms.teams)
    game, team = np.zeros((2, len(parties)), int)
    by_rating = np.argsort(ratings, kind="stable")
    for first in np.argsort(-waited, kind="stable").tolist():
        if not game[first]:
            is_near = (game == 0) & (np.abs(ratings - ratings[first]) <= tolerance[first])
            is_near[first] = False
            others = by_rating[is_near[by_rating]]
            if chosen := _game_for(first, others, sizes, ratings, tolerance[first], packer):
                dealt = (np.cumsum(sizes[chosen]) - 1) // terms.team_size
                game[chosen] = game.max() + 1
                team[chosen] = _numbered(evened(dealt, sizes[chosen], (sizes * ratings)[chosen]))
    return _table(parties, game, team, tolerance)


def _check(parties: Sequence[Party], terms: QueueTerms, naming: Naming) -> None:
    seen = set()
    for party in parties:
        name = "+".join(party.players)
        if len(party.players) > terms.team_size:
            remedy = f"Split the party, or raise {option(team_size=...)}."
            raise UsageError(f"{name:.80} is a party of {len(party.players)}, for teams of {terms.team_size}. {remedy}")
        if usable_number(party.waited, f"the wait of {name:.80}") < 0:
            raise UsageError(f"{name:.80} has waited {party.waited:g} seconds. Give 0 or more.")
        for player in party.players:
            if naming.key(player) in seen:
                raise UsageError(f"{player!r} is in the queue twice. Name each player once.")
            seen.add(naming.key(player))


def _game_for(first: int, others: Ints, sizes: Ints, ratings: Floats, tolerance: float, packer: Packer) -> list[int]:
    """The parties of a game for `first`, team after team, or none. `others` are within reach, by rating."""
    own, size, near = ratings[first], int(sizes[first]), ratings[others]
    if sizes[others].sum() + size < packer.team_size * packer.teams:
        return []

    def counts_of(parties: Ints) -> Ints:
        return np.bincount(sizes[parties] - 1, minlength=packer.team_size)

    def suffices(parties: Ints, count: int | None = None) -> bool:
        return packer.sizes(counts_of(parties[:count]), size) is not None

    if not suffices(others):
        return []
    lows = np.append(near[near < own], own)  # Each band of ratings that holds `first`, the best centred leading.
    lows = lows[np.argsort(np.abs(lows + tolerance / 2 - own), kind="stable")]
    bands = zip(np.searchsorted(near, lows), np.searchsorted(near, lows + tolerance, "right"), strict=True)
    for low, high in dict.fromkeys(bands):
        band = others[low:high]
        if suffices(band):
            band = band[np.lexsort((band, np.abs(ratings[band] - own)))]
            band = band[: bisect_left(range(len(band)), True, key=partial(suffices, band))]
            nearest = {each: iter(band[sizes[band] == each].tolist()) for each in set(sizes[band].tolist())}
            return [first, *(next(nearest[each]) for each in (packer.sizes(counts_of(band), size) or ())[1:])]
    return []


def _numbered(team: Ints) -> Ints:
    """From 1, in order of first appearance."""
    return np.argsort(np.argsort(np.unique(team, return_index=True)[1]))[team] + 1


def _table(parties: Sequence[Party], game: Ints, team: Ints, tolerance: Floats) -> Columns:
    is_waiting: Flags = game == 0
    members: dict[tuple[int, int], list[float]] = {}
    for index, party in enumerate(parties):
        members.setdefault((game[index], team[index]), []).extend(party.ratings)
    names = ("game", "team", "party", "player", "rating", "average", "waited", "tolerance", "note")
    table: Columns = {name: [] for name in names}
    for index in np.lexsort((team, game, is_waiting)).tolist():
        party, mates = parties[index], members[game[index], team[index]]
        seat = (None, None) if is_waiting[index] else (int(game[index]), int(team[index]))
        average, note = (None, "waiting") if is_waiting[index] else (sum(mates) / len(mates), "")
        for player, rating in zip(party.players, party.ratings, strict=True):
            row = (*seat, index + 1, player, rating, average, float(party.waited), float(tolerance[index]), note)
            for name, value in zip(names, row, strict=True):
                table[name].append(value)
    return table
