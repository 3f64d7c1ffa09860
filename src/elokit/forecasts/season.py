"""How a league table may end: its fixtures are played out many times, and each final table is ranked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from elokit.boards.board import counted_board
from elokit.boards.counting.results import results_of
from elokit.boards.counting.tally import DECIMALS
from elokit.forecasts.outlook import DRAW, LOSS, WIN, Outlook
from elokit.model.arrays import Floats, Ints, owners
from elokit.model.game import Game
from elokit.model.games import Games
from elokit.model.table import Columns
from elokit.systems.boards.league_table import LeagueTable

_TOTALS = ("games", "points", "wins", "scored", "difference")
_RUNS_FOR_THE_RANGE = 20_000
_BALANCING_ROUNDS = 300


@dataclass(frozen=True)
class SeasonOdds:
    """Each array is by player."""

    names: list[str]
    now: Mapping[str, Floats]  # Games played, points and the tie-breaks so far.
    to_play: Ints
    points: Floats  # The mean at the end.
    ends: Floats  # [player, 2]: the 5% and 95% points of the final total.
    places: Floats  # [player, place]

    def columns(self, qualify: int, relegate: int) -> Columns:
        """Best first, by mean place."""
        size = len(self.names)
        order = np.lexsort((-self.points, np.round(self.places @ np.arange(size), DECIMALS)))
        columns = {
            "played": self.now["games"].astype(int),
            "points_now": self.now["points"],
            "points": self.points,
            "points_low": self.ends[:, 0],
            "points_high": self.ends[:, 1],
            "champion": self.places[:, 0],
            "qualify": _chance_of(self.places, slice(qualify)),
            "relegate": _chance_of(self.places, slice(max(size - relegate, 0), size)),
            **{f"place_{place + 1}": self.places[:, place] for place in range(size)},
        }
        return {"player": [self.names[i] for i in order]} | {name: v[order].tolist() for name, v in columns.items()}


def _chance_of(places: Floats, wanted: slice) -> Floats:
    """Exactly 1 where no other place is left, which a sum of rounded chances would miss."""
    inside = places[:, wanted].sum(axis=1)
    return np.where(np.delete(places, wanted, axis=1).any(axis=1), np.minimum(inside, 1), 1.0)


class Season:
    """One group's table so far, and its fixtures."""

    def __init__(
        self,
        board: LeagueTable,
        names: list[str],
        played: Games,
        fixtures: Games,
        deducted: Mapping[str, float] | None = None,
    ) -> None:
        """`deducted` are points taken away, by the player's key."""
        self.board, self.names, self.fixtures = board, names, fixtures
        rows = {key: row for row, key in enumerate(played.naming.keys(names))}
        self.now = {name: np.zeros(len(names)) for name in _TOTALS}
        if len(played):
            table = counted_board(board, results_of(board, played), "all", None).standings()
            listed = [rows[key] for key in played.naming.keys(table["player"].to_list())]
            for name in set(_TOTALS) & set(table.columns):
                self.now[name][listed] = table[name].fill_null(0).to_numpy()
        self.now["points"] -= [(deducted or {}).get(key, 0) for key in rows]
        self._sign = -1 if _lower_wins(played) else 1
        # Seats sorted by player, so that a player's sum is that of one stretch.
        row = np.array([rows[key] for key in played.naming.keys(fixtures.names)], int)[fixtures.player]
        self._sides = owners(fixtures.seat_start)[np.argsort(row, kind="stable")]
        self._playing, self._firsts = np.unique(np.sort(row), return_index=True)
        self.to_play = np.bincount(row, minlength=len(names))
        self._worth = _worth(board)

    def odds(self, outlook: Outlook | None, runs: int, seed: int) -> SeasonOdds:
        random, size = np.random.default_rng(seed), len(self.names)
        if outlook is None:
            points = self.now["points"]
            places = _place_counts(self._ranking({name: values[None] for name, values in self.now.items()}))
            return SeasonOdds(self.names, self.now, self.to_play, points, np.column_stack([points, points]), places)
        counts, total, kept = np.zeros((size, size)), np.zeros(size), list[Floats]()
        for batch in outlook.batches(runs):
            totals = self._totals(*outlook.played(batch, random), random)
            counts += _place_counts(self._ranking(totals))
            total += totals["points"].sum(axis=0)
            if len(kept) * batch < _RUNS_FOR_THE_RANGE:
                kept.append(totals["points"])
        ends = np.quantile(np.concatenate(kept), [0.05, 0.95], axis=0, method="inverted_cdf").T
        places = (counts + self._imaginary_run()) / (runs + 1)
        return SeasonOdds(self.names, self.now, self.to_play, total / runs, ends, places)

    def _totals(
        self, outcome: Ints, scores: tuple[Ints, Ints] | None, random: np.random.Generator
    ) -> dict[str, Floats]:
        """[run, player] for the points and each tie-break. Results without scores leave those as they stand."""
        own, other = outcome, LOSS - outcome
        if self._worth[-1] != self._worth[-2]:  # A coin decides each shoot-out.
            coin = random.integers(0, 2, outcome.shape, np.int8)
            own, other = np.where(outcome == DRAW, 3 + coin, own), np.where(outcome == DRAW, 4 - coin, other)
        gained = {"points": self._by_player(self._worth[own], self._worth[other])}
        if "wins" in self.board.tiebreaks:
            gained["wins"] = self._by_player(outcome == WIN, outcome == LOSS)
        if scores is not None:
            gained["scored"] = self._by_player(*scores)
            gained["difference"] = gained["scored"] - self._by_player(*scores[::-1])
        unchanged = np.zeros_like(gained["points"])
        return {name: self.now[name] + gained.get(name, unchanged) for name in ("points", *self.board.tiebreaks)}

    def _by_player(self, first: np.ndarray, second: np.ndarray) -> Floats:
        """Add up what the first and the second side of each fixture got."""
        by_side = np.stack([first, second], axis=2).reshape(len(first), -1)
        sums = np.zeros((len(first), len(self.names)))
        sums[:, self._playing] = np.add.reduceat(by_side[:, self._sides], self._firsts, axis=1, dtype=float)
        return sums

    def _ranking(self, totals: Mapping[str, Floats]) -> Floats:
        """[key, run, player], the lowest best."""
        signs = {"points": 1} | {name: 1 if name == "wins" else self._sign for name in self.board.tiebreaks}
        return np.round([-sign * totals[name] for name, sign in signs.items()], DECIMALS)

    def _imaginary_run(self) -> Floats:
        """One run, spread over the places that the points leave in reach, so that sampling alone rules out none."""
        least, most = (self.now["points"] + self.to_play * worth for worth in (self._worth.min(), self._worth.max()))
        is_above = least[:, None] > most + 10.0**-DECIMALS
        place = np.arange(len(least))
        spread = ((place >= is_above.sum(axis=0)[:, None]) & (place[::-1] >= is_above.sum(axis=1)[:, None])) * 1.0
        for _ in range(_BALANCING_ROUNDS):  # Until each place, like each player, has one share in all.
            spread /= spread.sum(axis=0)
            spread /= spread.sum(axis=1, keepdims=True)
        return spread  # type: ignore[no-any-return]


def _worth(board: LeagueTable) -> Floats:
    """The points for a win, a draw and a loss; then for a draw won, and one lost, on a shoot-out."""
    games = Games.of([Game.win("a", "b"), Game.draw("a", "b", shootout="a")])
    win, loss, won, lost = results_of(board, games).rows["points"]
    return np.array([win, (won + lost) / 2, loss, won, lost])


def _lower_wins(games: Games) -> bool:
    if games.score is None:
        return False
    game = owners(games.side_start)
    lead = (games.score - games.score[games.side_start[game]]) * (games.place[games.side_start[game]] - games.place)
    return bool((lead < 0).any() and not (lead > 0).any())


def _place_counts(keys: Floats) -> Floats:
    """[player, place]: in how many runs each took each. Players who are still level share their places equally."""
    size = keys.shape[2]
    order = np.lexsort(keys[::-1], axis=1)
    ranked = np.take_along_axis(keys, order[None], axis=2)
    is_first = np.ones(order.shape, bool)
    is_first[:, 1:] = (ranked[..., 1:] != ranked[..., :-1]).any(axis=0)
    starts = np.flatnonzero(is_first)
    sizes = np.diff(starts, append=order.size)
    first, level = np.repeat(starts % size, sizes), np.repeat(sizes, sizes)
    # Each player's share is switched on at the first place of the tie, and off after its last.
    slots = order.ravel() * (size + 1) + first
    on, off = (np.bincount(at, 1 / level, size * (size + 1)) for at in (slots, slots + level))
    counts = (on - off).reshape(size, size + 1).cumsum(axis=1)[:, :-1]
    return np.where(counts > 0.5 / size, counts, 0.0)  # Less than the least share is only rounding.
