"""A rating job: games, rules and where they start from, divided into pools."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from elokit.engine.pool import Pool, PoolState
from elokit.engine.snapshot import SavedPool, Snapshot
from elokit.model.arrays import Labels
from elokit.model.errors import DataError, RulesError, UsageError, counted, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.start import NUMBERS, Start
from elokit.model.times import When, end_of, from_seconds
from elokit.systems.base import RatingRules
from elokit.systems.loader import RulesSource, rules


def rating_rules(source: RulesSource) -> RatingRules:
    found = rules(source)
    if not isinstance(found, RatingRules):
        raise RulesError(
            f"{found.name or found.system} is a board: it counts, and gives no ratings. Use `elokit board`."
        )
    return found


@dataclass(frozen=True, eq=False)
class Job:
    games: Games
    rules: RatingRules
    starts: Sequence[Start] = ()
    earlier: Snapshot | None = None
    as_of: When | None = None

    def check(self) -> None:
        """Refuse what the rules cannot rate, and warn of input that they will not use."""
        self.rules.check(self.games)
        self.rules.check_history(self.games)
        if len(self.games):
            self.rules.warn_of_idle_settings(self.games)
        system = self.rules.name or self.rules.system
        given = [name for name in NUMBERS if any(getattr(start, name) is not None for start in self.starts)]
        if unused := [name for name in given if name not in self.rules.start_columns]:
            warn(f"{system} does not use the {listing(unused, 8)} given with the starting ratings.")
        has_ratings = self.starts or self.earlier or self.games.entrants or self.games.listed is not None
        if self.rules.needs_ratings() and len(self.games) and not has_ratings:
            warn(f"Nobody has a rating, and {system} rates only games against rated players. Give --start FILE.")
        if self.earlier and self.earlier.rules.system != self.rules.system:
            raise RulesError(
                f"the saved state is that of {self.earlier.rules.system}, so {system} cannot go on from it. "
                "Use the same system, or start from a file of player,rating."
            )
        if self.earlier and self.earlier.rules != self.rules:
            warn("The saved state was made with other settings. The new ones apply from here on.")
        if self.as_of is not None and len(self.games) and math.isnan(self.games.latest):
            raise UsageError("the games have no dates, so they cannot be cut off at one. Leave out --as-of.")

    def warn_of_unused_ratings(self) -> None:
        """For a leaderboard, where a master who starts afresh is a surprise."""
        can_use = self.rules.uses_entrants or "listed" in self.rules.settings()
        if self.games.listed is not None and not (can_use or self.starts or self.earlier):
            warn(
                f"{self.rules.name or self.rules.system} starts everyone afresh, not from the ratings printed with "
                "the games. To use them, give --rules fide or --rules us-chess; or give --start FILE."
            )

    def pools(self) -> dict[str, Pool]:
        """Each pool by name, ready to solve. The name of the only pool, or of the overall one, is empty."""
        games = self.games.in_order()
        saved = {fold(name): (name, pool) for name, pool in self.earlier.pools.items()} if self.earlier else {}
        times = [time for _, pool in saved.values() for time in (pool.closed_at, pool.open_games.latest)]
        now = float(np.fmax.reduce([games.latest, *times]))
        if self.as_of is not None:
            now = end_of(self.as_of)
            if any(time > now for time in times):
                raise UsageError(f"the saved state holds games after {self.as_of}. Rate the games afresh instead.")
            games = games.until(now).compacted()
        parts = self._divided(games)
        for key, (name, _) in saved.items():
            parts[key] = (name, parts[key][1] if key in parts else Games.of([]))
        for start in self.starts:
            if start.pool:
                parts.setdefault(fold(start.pool), (start.pool, Games.of([])))
        pools = {}
        for key, (name, part) in (parts or {"": ("", games)}).items():
            opening = PoolState.empty(self.rules, self._starts_in(key, self.earlier.starts if self.earlier else ()))
            if key in saved:
                opening, part = saved[key][1].state, _resumed(saved[key][1], part)
            entrants = games.entrants if self.rules.uses_entrants else ()
            starts = [*opening.starts, *self._starts_in(key, [*entrants, *self.starts])]
            pools[name] = Pool(self.rules, part, replace(opening, starts=starts), name, now)
        return dict(sorted(pools.items()))

    def _divided(self, games: Games) -> dict[str, tuple[str, Games]]:
        column = self.rules.pools(games)
        if column is None:
            return {"": ("", games)} if len(games) else {}
        keys = Labels.of(map(fold, column.values))
        codes, parts = keys.codes[column.codes], {}
        for code in Labels(codes, keys.values).used():
            chosen = codes == code
            parts[keys.values[code]] = (column[int(chosen.argmax())], games.take(chosen).compacted())
        return parts | ({"": ("", games)} if self.rules.pool_share() is not None else {})

    @staticmethod
    def _starts_in(key: str, starts: Sequence[Start]) -> list[Start]:
        return [start for start in starts if not start.pool or fold(start.pool) == key]


def _resumed(saved: SavedPool, games: Games) -> Games:
    """The open period's games, then the new ones, which must not reach back into what is closed."""
    if games.time is not None and (too_early := np.flatnonzero(games.time < saved.closed_at)).size:
        game = int(too_early[0])
        raise DataError(
            games.problem(
                game,
                f"this game of {from_seconds(games.time_of(game))} is older than the saved state, which runs to "
                f"{from_seconds(saved.closed_at)}. Give only the newer games, or rate them all without the state.",
            )
        )
    last = np.fmax(saved.closed_at, saved.open_games.latest)
    if games.file and games.time is not None and (overlap := int((games.time <= last).sum())):
        warn(
            f"The saved state runs to {from_seconds(last)}, and {counted(overlap, 'game')} given here "
            f"{'is' if overlap == 1 else 'are'} no later. Any that the state already holds is now rated twice."
        )
    if not len(saved.open_games):
        return games
    numbers = np.concatenate([np.arange(1 - len(saved.open_games), 1, dtype=np.int32), games.numbers()])
    return replace(Games.joined([saved.open_games, games]), number=numbers).in_order()
