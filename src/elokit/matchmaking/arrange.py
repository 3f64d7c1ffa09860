"""Pairs, rooms or teams from plain ratings, with no replay."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from numbers import Integral
from typing import NamedTuple

import numpy as np

from elokit.matchmaking import rooms, teams
from elokit.matchmaking.constraints import Constraints
from elokit.model.arrays import Floats, Ints
from elokit.model.errors import UsageError, counted, did_you_mean, listing
from elokit.model.game import Team
from elokit.model.names import FOLDED, Naming
from elokit.model.table import Columns

MOST_PLAYERS = 2_000
RECENT_GAMES = 3


class Seat(NamedTuple):
    player: int
    side: int


@dataclass(frozen=True)
class Arrangement:
    table: Columns  # team, player, rating, average, note. `team` numbers the pair, room or team.
    summary: str
    is_exact: bool


@dataclass(frozen=True, eq=False)
class _Entrants:
    """Those to be arranged, strongest first. A player's code is their place in this order."""

    names: list[str]
    ratings: Floats
    naming: Naming

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {key: code for code, key in enumerate(self.naming.keys(self.names))}

    def seats(self, game: Sequence[Sequence[str]]) -> list[Seat]:
        keys = [(key, side) for side, team in enumerate(game) for key in map(self.naming.key, team)]
        return [Seat(self._codes[key], side) for key, side in keys if key in self._codes]

    def parties(self, parties: Sequence[Team], option: str) -> list[list[int]]:
        """Each once, however often it is named."""
        given = [parties] if isinstance(parties, str) else parties
        distinct = {party if isinstance(party, str) else tuple(party): party for party in given}
        key_of = cache(self.naming.key)
        return [self._party(party, option, key_of) for party in distinct.values()]

    def _party(self, party: Team, option: str, key_of: Callable[[str], str]) -> list[int]:
        codes = []
        for name in party.split("+") if isinstance(party, str) else party:
            if (key := key_of(name)) not in self._codes:
                hint = did_you_mean(name, self.names)
                raise UsageError(f"{option} names {name!r}, who is not among the players.{hint}")
            codes.append(self._codes[key])
        if len(set(codes)) < 2:
            raise UsageError(f"{option} is {party!r}. Name two or more players at a time, as in Ann+Bob.")
        return codes


def arrange(
    ratings: Mapping[str, float],
    *,
    games: Iterable[Sequence[Sequence[str]]] = (),
    team_count: int | None = None,
    size: int | None = None,
    together: Sequence[Team] = (),
    apart: Sequence[Team] = (),
    recent: int = RECENT_GAMES,
    naming: Naming = FOLDED,
) -> Arrangement:
    """Arrange everyone in `ratings`. `games` are the latest games, newest first, each as its sides' names."""
    _check(len(ratings), team_count, size, recent)
    names = sorted(ratings, key=lambda name: (-ratings[name], naming.key(name)))
    entrants = _Entrants(names, np.array([ratings[name] for name in names], float), naming)
    constraints = Constraints.of(len(names), entrants.parties(together, "together"), entrants.parties(apart, "apart"))
    if team_count is not None:
        return _into_teams(entrants, team_count, constraints)
    return _into_games(entrants, size or 2, constraints, [entrants.seats(game) for game in games], recent)


def _into_teams(entrants: _Entrants, count: int, constraints: Constraints) -> Arrangement:
    group = teams.fairest_teams(entrants.ratings, count, constraints)
    is_exact = len(entrants.names) <= teams.EXACT_PLAYERS
    verdict = "No split is fairer." if is_exact else "This is the best split found; a fairer one may exist."
    summary = f"The teams' averages are at most {teams.gap(entrants.ratings, group):.1f} points apart. {verdict}"
    return Arrangement(_table(entrants.names, entrants.ratings, group, {}), summary, is_exact)


def _into_games(
    entrants: _Entrants, size: int, constraints: Constraints, latest: list[list[Seat]], recent: int
) -> Arrangement:
    names, values = entrants.names, entrants.ratings
    lately = _lately(latest, len(names), recent)
    if size == 2:
        group = rooms.fairest_pairs(values, lately, constraints, _may_rest(latest, constraints))
    else:
        group = rooms.fairest_rooms(values, size, lately, constraints)
    shared, alone = group[:, None] == group, np.bincount(group)[group] == 1
    notes = {
        player: f"rematch with {listing(names[other] for other in np.flatnonzero(met))}"
        for player, met in enumerate(shared & (lately > 0))
        if met.any()
    }
    widest = np.abs(values[:, None] - values)[shared].max()
    summary = f"{counted(len(set(group[~alone])), 'game')}; the widest gap in one is {widest:.0f} points."
    is_exact = size == 2 and len(names) <= rooms.EXACT_PLAYERS
    return Arrangement(_table(names, values, np.where(alone, -1, group), notes), summary, is_exact)


def _check(players: int, team_count: int | None, size: int | None, recent: int) -> None:
    for name, value, least in (("teams", team_count, 2), ("size", size, 2), ("recent", recent, 0)):
        if value is not None and not (isinstance(value, Integral) and value >= least):
            raise UsageError(f"{name} is {value!r}. Give a whole number, {least} or more.")
    if team_count is not None and size is not None:
        raise UsageError("teams splits everyone for one game, and size divides them among games. Give one of the two.")
    if not (team_count or 2) <= players <= MOST_PLAYERS:
        raise UsageError(f"cannot arrange {counted(players, 'player')}. Name {team_count or 2} to {MOST_PLAYERS:,}.")


def _lately(games: list[list[Seat]], size: int, recent: int) -> Floats:
    """1 / n for each pair who met n games ago, by the count of whichever has played less since."""
    lately, ago = np.zeros((size, size)), [0] * size
    for game in games:
        for player, side in game:
            ago[player] += 1
            if ago[player] <= recent:
                others = [other for other, their_side in game if their_side != side]
                lately[player, others] = np.maximum(lately[player, others], 1 / ago[player])
    return np.maximum(lately, lately.T)


def _may_rest(games: list[list[Seat]], constraints: Constraints) -> Ints:
    """Those who have played the most rounds in a row, so that sitting out goes round."""
    rounds: list[set[int]] = []
    for game in games:
        players = {player for player, _ in game}
        if not rounds or rounds[-1] & players:
            rounds.append(set())
        rounds[-1] |= players
    unbroken = set(np.flatnonzero(~constraints.together.any(axis=1)).tolist())
    for players in rounds:
        unbroken = unbroken & players or unbroken
    return np.array(sorted(unbroken), np.intp)


def _table(names: list[str], ratings: Floats, group: Ints, notes: Mapping[int, str]) -> Columns:
    """Groups are numbered by their strongest player. A group of -1 sits out, and comes last."""
    members = defaultdict(list)
    for player, key in enumerate(group.tolist()):
        members[key].append(player)
    resting = members.pop(-1, [])
    rows = [
        (number, names[player], float(ratings[player]), float(ratings[players].mean()), notes.get(player, ""))
        for number, players in enumerate(members.values(), start=1)
        for player in players
    ]
    every = [*rows, *((None, names[player], float(ratings[player]), None, "sits out") for player in resting)]
    return dict(zip(("team", "player", "rating", "average", "note"), map(list, zip(*every, strict=True)), strict=True))
