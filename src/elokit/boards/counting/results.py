"""Counts a league table."""

from __future__ import annotations

import numpy as np
import polars as pl

from elokit.boards.counting.tally import DECIMALS, Facts, Tally
from elokit.boards.days import DAY, Calendar, microseconds
from elokit.model.arrays import Flags, Floats, Ints, Labels, owners
from elokit.model.errors import DataError, did_you_mean, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remedies import rule_setting
from elokit.systems.boards.league_table import LeagueTable

_WIN, _DRAW, _LOSS = range(3)
_OUTCOMES = ("win", "draw", "loss")


class Results(Tally[LeagueTable]):
    shown = ("game", "time", "opponent", "result", "place", "scored", "conceded", "count", "points")

    def judge(self) -> None:
        if "forfeit" in self.rows:
            self.remark(np.flatnonzero(self.flags("forfeit")), "a forfeit, which counts here")

    def standings(self, first_day: int | None, previous: int | None) -> pl.DataFrame:
        times = pl.col("count") if "count" in self.rows else pl.lit(1, pl.Int64)
        sums = {"games": (pl.col("result").is_not_null() * times).sum()}
        for code, name in enumerate(("wins", "draws", "losses")):
            sums[name] = ((pl.col("result") == code) * times).sum()
        if "scored" in self.rows:
            scored, conceded = ((pl.col(name) * times).sum() for name in ("scored", "conceded"))
            for name, total in {"scored": scored, "conceded": conceded, "difference": scored - conceded}.items():
                sums[name] = total.round(DECIMALS)
        sign = -1 if self._lower_wins() else 1
        keys = [pl.col(name) * (1 if name == "wins" else sign) for name in self.rules.tiebreaks if name in sums]
        points = pl.col("points") * (sign if self.rules.totals else 1)
        return self.ranked(self.totals(first_day, previous, **sums), points, *keys)

    def _lower_wins(self) -> bool:
        """Whether winners have the lower scores, as in golf. The games say so, wherever they were read."""
        if "scored" not in self.rows:
            return False
        lead = (pl.col("scored") - pl.col("conceded")).filter(pl.col("result") == _WIN)
        return bool(self.rows.select((lead < 0).any() & ~(lead > 0).any()).item())


def results_of(rules: LeagueTable, games: Games) -> Facts:
    """A row for each player in each game."""
    games = _in_pool(games, rules.pool) if rules.pool else games
    game, firsts = owners(games.side_start), games.side_start[:-1]
    place = games.place.astype(np.int32)
    slot = firsts[game] + place - 1  # Sides that share a place share a slot.
    tied = np.bincount(slot, minlength=len(slot))[slot]
    sides = np.diff(games.side_start)[game]
    result = np.where(place > 1, _LOSS, np.where(tied > 1, _DRAW, _WIN))
    if games.forfeit is not None:
        result[games.forfeit[game] & (tied == sides)] = _LOSS
    rival = _best_rivals(game, place, firsts)
    by_side = {"result": result, "points": _points(rules, games, result, place, tied)}
    if (sides > 2).any():
        by_side["place"] = place
    if games.score is not None:
        by_side |= {"scored": games.score, "conceded": games.score[rival]}
    by_side["opponent"] = rival
    by_game: dict[str, Ints | Flags] = {"game": np.arange(len(games))}
    if games.forfeit is not None:
        by_game["forfeit"] = games.forfeit
    if games.count is not None:
        by_game["count"] = games.count.astype(np.int64)
        by_side["points"] = by_side["points"] * games.count[game]
    side = owners(games.seat_start)
    rows = pl.DataFrame(
        {"player": games.player, "time": _instants(rules, games).gather(game[side])}
        | {name: values[side] for name, values in by_side.items()}
        | {name: values[game[side]] for name, values in by_game.items()},
        nan_to_null=True,
    )
    names = pl.Series(games.names, dtype=pl.String)
    labels = {"player": names, "result": pl.Series(_OUTCOMES), "game": _ids(games), "opponent": _teams(games, names)}
    return Facts(rows, labels, games.notes, games.naming)


def _in_pool(games: Games, pool: str) -> Games:
    column = games.labels.get("pool") or Labels.repeated("", len(games))
    chosen = np.array([fold(name) == fold(pool) for name in column.values], bool)[column.codes]
    if len(games) and not chosen.any():
        warn(f"The board counts only games in {pool}, and there are none.{did_you_mean(pool, column.values)}")
    return games.take(chosen).compacted()


def _best_rivals(game: Ints, place: Ints, firsts: Ints) -> Ints:
    """For each side, the best placed of the others in its game."""
    order = np.lexsort((place, game))
    best, second = order[firsts][game], order[firsts + 1][game]
    return np.where(best == np.arange(len(game)), second, best)


def _points(rules: LeagueTable, games: Games, result: Ints, place: Ints, tied: Ints) -> Floats:
    if rules.totals:
        if games.score is None and len(games):
            raise DataError(f"the games have no scores to add up. Give {rule_setting(totals=False)} to count results.")
        return np.zeros(0) if games.score is None else np.nan_to_num(games.score)
    if rules.places:
        running = np.cumsum([0.0, *rules.places])
        points = (running.take(place - 1 + tied, mode="clip") - running.take(place - 1, mode="clip")) / tied
        points[(result == _LOSS) & (place == 1)] = 0  # Nobody turned up.
    else:
        points = np.array([rules.win, rules.draw, rules.loss])[result]
    if games.shootout is not None:
        game = owners(games.side_start)
        decided = (result == _DRAW) & (np.bincount(game, games.shootout)[game] > 0)
        for worth, sides in ((rules.shootout_win, games.shootout), (rules.shootout_loss, ~games.shootout)):
            if worth is not None:
                points[decided & sides] = worth
    return np.asarray(points, np.float64)


def _instants(rules: LeagueTable, games: Games) -> pl.Series:
    """Games keep a bare day as its midnight in UTC; here it is that day in the board's zone."""
    seconds = np.full(len(games), np.nan) if games.time is None else games.time
    instants = microseconds(seconds)
    bare = (instants % DAY == 0) & (True if games.timed is None else ~games.timed)
    instants[bare] = Calendar(rules).midnights(instants[bare] // DAY)
    return pl.Series(instants).scatter(np.flatnonzero(np.isnan(seconds)), None)


def _ids(games: Games) -> pl.Series:
    numbers = pl.Series(games.numbers()).cast(pl.String)
    if "id" not in games.labels:
        return numbers
    ids = pl.Series(games.labels["id"].values, dtype=pl.String).gather(games.labels["id"].codes)
    return ids.zip_with(ids != "", numbers)


def _teams(games: Games, names: pl.Series) -> pl.Series:
    seats = names.gather(games.player)
    if len(seats) == len(games.place):
        return seats
    frame = pl.DataFrame({"side": owners(games.seat_start), "name": seats})
    return frame.group_by("side", maintain_order=True).agg(pl.col("name").str.join("+"))["name"]
