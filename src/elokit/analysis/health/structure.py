"""Who meets whom, and how often: islands, thin bridges and short records."""

from __future__ import annotations

import math

import numpy as np

from elokit.analysis.health.finding import Finding
from elokit.engine.islands import islands, islands_in_words
from elokit.engine.pool import Pool
from elokit.model.arrays import Flags, Floats, Ints, owners
from elokit.model.errors import counted, listing
from elokit.model.games import Games
from elokit.systems.bradley_terry.links import FEW_PLAYERS
from elokit.systems.kernel import ESTABLISHED, GAMES

FEW_GAMES = 10
_THIN_GAMES = 15  # A bridge is thin with at most this many games, if each end has so many times more of its own:
_TIMES_BUSIER = 10
_SMALLEST_GROUP = 3
_MOST_CUTS_TRIED = 12
_ONE_GAME_ERROR = 800 / math.log(10)  # The standard error, in points, of a gap measured by one even game.


def separations(games: Games) -> list[Finding]:
    groups = islands(games)
    findings = []
    if len(groups) > 1:
        sizes = listing((f"{len(group):,}" for group in groups), 6)
        detail = f"{len(groups):,} groups never meet, so their ratings cannot be compared. Their sizes are {sizes}."
        findings.append(
            Finding("islands", detail, members=f"They are{islands_in_words(games, groups).split(':', 1)[1]}")
        )
    for _ in range(_MOST_CUTS_TRIED):
        groups = sorted((group for group in groups if len(group) >= 2 * _SMALLEST_GROUP), key=len)
        if groups and (bridge := _thin_bridge(games, groups.pop())):
            findings.append(bridge[0])
            groups += bridge[1]
    return findings


def _thin_bridge(games: Games, group: Ints) -> tuple[Finding, list[Ints]] | None:
    index = np.full(len(games.names), -1)
    index[group] = np.arange(len(group))
    game, seated = owners(games.first_seats), index[games.player]
    counts = np.ones(len(games)) if games.count is None else games.count
    hub = seated[games.first_seats[:-1]][game]  # A game links its first player to each of the others.
    linked = (seated >= 0) & (hub >= 0) & (seated != hub)
    near = _weakest_cut(len(group), hub[linked], seated[linked], counts[game[linked]])
    if near is None:
        return None
    ends = sorted((group[near], group[~near]), key=len)
    plays, other_plays = (np.bincount(game, np.isin(games.player, end), len(games)) > 0 for end in ends)
    across = counts[plays & other_plays].sum()
    within = min(counts[plays].sum(), counts[other_plays].sum()) - across
    if not 0 < across <= min(_THIN_GAMES, within / _TIMES_BUSIER):
        return None
    detail = (
        f"A group of {len(ends[0]):,} players meets another of {len(ends[1]):,} in only {counted(across, 'game')}, so "
        f"the gap between their ratings is uncertain by {_ONE_GAME_ERROR / math.sqrt(across):.0f} points or more."
    )
    members = f"The first is {listing(sorted(games.names[code] for code in ends[0].tolist()), 6)}."
    return Finding("thin bridge", detail, members=members), ends


def _weakest_cut(size: int, these: Ints, those: Ints, weight: Floats) -> Flags | None:
    """One side of the cut with the least conductance along the Fiedler vector (Shi and Malik 2000)."""
    degree = np.maximum(np.bincount(these, weight, size) + np.bincount(those, weight, size), 1e-9)
    vector = _second_eigenvector(size, these, those, weight / np.sqrt(degree[these] * degree[those]))
    position = np.argsort(np.argsort(vector / np.sqrt(degree), kind="stable"))
    low, high = np.minimum(position[these], position[those]), np.maximum(position[these], position[those])
    crossing = np.cumsum(np.bincount(low, weight, size) - np.bincount(high, weight, size))
    volume = np.cumsum(np.bincount(position, degree, size))
    cuts = np.arange(_SMALLEST_GROUP - 1, size - _SMALLEST_GROUP)
    cuts = cuts[crossing[cuts] > 0]
    if not len(cuts):
        return None
    return np.asarray(position <= cuts[(crossing[cuts] / np.minimum(volume, volume[-1] - volume)[cuts]).argmin()])


def _second_eigenvector(size: int, these: Ints, those: Ints, weight: Floats) -> Floats:
    if size <= FEW_PLAYERS:
        matrix = np.bincount(these * size + those, weight, size * size).reshape(size, size)
        return np.asarray(np.linalg.eigh(matrix + matrix.T)[1][:, -2], float)
    from scipy.sparse import csr_array, linalg

    sparse = csr_array((weight, (these, those)), shape=(size, size))
    guess = np.random.default_rng(0).random(size)
    return np.asarray(linalg.eigsh(sparse + sparse.T, k=2, which="LA", v0=guess, tol=1e-4)[1][:, 0])


def short_records(pool: Pool) -> list[Finding]:
    """The count first, then each player. A starting rating with no count of games is taken as well founded."""
    rows, names = pool.state.rows, pool.state.names
    short = np.flatnonzero((rows[:, GAMES] < FEW_GAMES) & (rows[:, ESTABLISHED] == 0)).tolist()
    if not short:
        return []
    share = f"{len(short):,} of {counted(len(rows), 'player')} {'has' if len(short) == 1 else 'have'}"
    return [
        Finding("too few games", f"{share} played fewer than {FEW_GAMES} games, so their ratings mean little yet."),
        *(
            Finding("too few games", f"The rating rests on {counted(rows[code, GAMES], 'game')}.", names[code])
            for code in sorted(short, key=lambda code: (rows[code, GAMES], names[code]))
        ),
    ]
