"""Pairs, rooms or teams from plain ratings, with no replay."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from elokit.matchmaking import rooms, teams
from elokit.matchmaking.wishes import Wishes
from elokit.model.arrays import Floats, Ints
from elokit.model.errors import UsageError, counted, did_you_mean, listing
from elokit.model.game import Team
from elokit.model.names import fold
from elokit.model.table import Columns

MOST_PLAYERS = 2_000
RECENT_GAMES = 3
Seat = tuple[int, int]  # A player and their side.


@dataclass(frozen=True)
class Arrangement:
    table: Columns  # team, player, rating, average, note. `team` numbers the pair, room or team.
    summary: str
    is_exact: bool


def arrange(
    ratings: Mapping[str, float],
    *,
    games: Iterable[Sequence[Sequence[str]]] = (),
    team_count: int | None = None,
    size: int | None = None,
    together: Sequence[Team] = (),
    apart: Sequence[Team] = (),
    recent: int = RECENT_GAMES,
) -> Arrangement:
    """Arrange everyone in `ratings`. `games` are the latest games, newest first, each as its sides' names."""
    _check(len(ratings), team_count, size, recent)
    names = sorted(ratings, key=lambda name: (-ratings[name], fold(name)))
    values, codes = np.array([ratings[name] for name in names], float), {fold(n): i for i, n in enumerate(names)}
    wishes = Wishes.of(len(names), _coded(together, codes, "together"), _coded(apart, codes, "apart"))
    if team_count is not None:
        group = teams.fairest_teams(values, team_count, wishes)
        is_exact = len(names) <= teams.EXACT_PLAYERS
        verdict = "No split is fairer." if is_exact else "This is the best split found; a fairer one may exist."
        summary = f"The teams' averages are at most {teams.gap(values, group):.1f} points apart. {verdict}"
        return Arrangement(_table(names, values, group, {}), summary, is_exact)

    seated = [
        [(codes[fold(name)], side) for side, team in enumerate(game) for name in team if fold(name) in codes]
        for game in games
    ]
    lately = _lately(seated, len(names), recent)
    if size is None or size == 2:
        group = rooms.fairest_pairs(values, lately, wishes, _may_rest(seated, wishes))
    else:
        group = rooms.fairest_rooms(values, size, lately, wishes)
    shared, alone = group[:, None] == group, np.bincount(group)[group] == 1
    notes = {
        player: f"rematch with {listing(names[other] for other in np.flatnonzero(met))}"
        for player, met in enumerate(shared & (lately > 0))
        if met.any()
    }
    widest = np.abs(values[:, None] - values)[shared].max()
    summary = f"{counted(len(set(group[~alone])), 'game')}; the widest gap in one is {widest:.0f} points."
    is_exact = size in (None, 2) and len(names) <= rooms.EXACT_PLAYERS
    return Arrangement(_table(names, values, np.where(alone, -1, group), notes), summary, is_exact)


def _check(players: int, team_count: int | None, size: int | None, recent: int) -> None:
    for name, value, least in (("teams", team_count, 2), ("size", size, 2), ("recent", recent, 0)):
        if value is not None and not (isinstance(value, Integral) and value >= least):
            raise UsageError(f"{name} is {value!r}. Give a whole number, {least} or more.")
    if team_count is not None and size is not None:
        raise UsageError("teams splits everyone for one game, and size divides them among games. Give one of the two.")
    if not (team_count or 2) <= players <= MOST_PLAYERS:
        raise UsageError(f"cannot arrange {counted(players, 'player')}. Name {team_count or 2} to {MOST_PLAYERS:,}.")


def _coded(parties: Sequence[Team], codes: Mapping[str, int], option: str) -> list[list[int]]:
    coded = []
    for party in [parties] if isinstance(parties, str) else parties:
        names = party.split("+") if isinstance(party, str) else party
        for name in names:
            if fold(name) not in codes:
                raise UsageError(f"{option} names {name!r}, who is not among the players.{did_you_mean(name, codes)}")
        if len(set(map(fold, names))) < 2:
            raise UsageError(f"{option} is {party!r}. Name two or more players at a time, as in Ann+Bob.")
        coded.append([codes[fold(name)] for name in names])
    return coded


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


def _may_rest(games: list[list[Seat]], wishes: Wishes) -> Ints:
    """Those who have played the most rounds in a row, so that sitting out goes round."""
    rounds: list[set[int]] = []
    for game in games:
        players = {player for player, _ in game}
        if not rounds or rounds[-1] & players:
            rounds.append(set())
        rounds[-1] |= players
    unbroken = set(np.flatnonzero(~wishes.together.any(axis=1)).tolist())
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
