"""A rating job: games, rules and where they start from, divided into pools."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from elokit.engine.pool import Pool, PoolState
from elokit.engine.snapshot import SavedPool, Snapshot
from elokit.model.arrays import Labels
from elokit.model.errors import DataError, RulesError, UsageError, counted, listing, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remedies import option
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

    @property
    def _rules_name(self) -> str:
        return self.rules.name or self.rules.system

    def check(self) -> None:
        """Refuse what the rules cannot rate, and warn of input that they will not use."""
        self.rules.check(self.games)
        self.rules.check_history(self.games)
        if len(self.games):
            self.rules.warn_of_idle_settings(self.games)
        self._check_starts()
        if self.earlier:
            self._check_saved_state(self.earlier)
        self.check_as_of()

    def check_as_of(self) -> None:
        if self.as_of is not None and len(self.games) and math.isnan(self.games.latest):
            raise UsageError(
                f"the games have no dates, so they cannot be cut off at one. Leave out {option(as_of=...)}."
            )

    def _check_starts(self) -> None:
        given = [name for name in NUMBERS if any(getattr(start, name) is not None for start in self.starts)]
        if unused := [name for name in given if name not in self.rules.start_columns]:
            warn(f"{self._rules_name} does not use the {listing(unused, 8)} given with the starting ratings.")
        has_ratings = self.starts or self.earlier or self.games.entrants or self.games.listed is not None
        if self.rules.needs_ratings() and len(self.games) and not has_ratings:
            remedy = option(start="FILE")
            warn(f"Nobody has a rating, and {self._rules_name} rates only games against rated players. Give {remedy}.")

    def _check_saved_state(self, earlier: Snapshot) -> None:
        if earlier.rules.system != self.rules.system:
            raise RulesError(
                f"the saved state is that of {earlier.rules.system}, so {self._rules_name} cannot go on from it. "
                "Use the same system, or start from a file of player,rating."
            )
        if earlier.rules != self.rules:
            warn("The saved state was made with other settings. The new ones apply from here on.")
        if len(self.games) and earlier.naming.exact and not self.games.naming.exact:
            raise UsageError(
                f"the saved state has exact names, and these games do not. Give {option(exact_names=True)}."
            )
        if self.games.naming.exact and not earlier.naming.exact:
            warn("The saved state was made without exact names. Its players are now known only as it spells them.")

    def warn_of_unused_ratings(self) -> None:
        """For a leaderboard, where a master who starts afresh is a surprise."""
        can_use = self.rules.uses_entrants or "listed" in self.rules.settings()
        if self.games.listed is not None and not (can_use or self.starts or self.earlier):
            warn(
                f"{self._rules_name} starts everyone afresh, not from the ratings printed with "
                f"the games. To use them, give {option(rules='fide')} or {option(rules='us-chess')}; "
                f"or give {option(start='FILE')}."
            )

    def pools(self) -> dict[str, Pool]:
        """Each pool by name, ready to solve. The name of the only pool, or of the overall one, is empty."""
        games, now = self._games_until_now()
        saved = {fold(name): pool for name, pool in self._saved_pools.items()}
        pools = {}
        for key, (name, part) in self._every_pool(games).items():
            if key in saved:
                opening, part = saved[key].state, _resumed(saved[key], part)
            else:
                waiting = _starts_in(key, self.earlier.starts if self.earlier else ())
                opening = PoolState.empty(self.rules, waiting, games.naming)
            entrants = games.entrants if self.rules.uses_entrants else ()
            starts = [*opening.starts, *_starts_in(key, [*entrants, *self.starts])]
            pools[name] = Pool(self.rules, part, replace(opening, starts=starts), name, now)
        return dict(sorted(pools.items()))

    @property
    def _saved_pools(self) -> Mapping[str, SavedPool]:
        return self.earlier.pools if self.earlier else {}

    def _games_until_now(self) -> tuple[Games, float]:
        """The games in order, and the time at which the ratings are read: `as_of`, or else the latest game's."""
        games = self.games.in_order()
        if self.earlier and self.earlier.naming.exact:
            games = replace(games, naming=self.earlier.naming)
        times = [time for pool in self._saved_pools.values() for time in (pool.closed_at, pool.open_games.latest)]
        if self.as_of is None:
            return games, float(np.fmax.reduce([games.latest, *times]))
        now = end_of(self.as_of)
        if any(time > now for time in times):
            raise UsageError(f"the saved state holds games after {self.as_of}. Rate the games afresh instead.")
        return games.until(now).compacted(), now

    def _every_pool(self, games: Games) -> dict[str, tuple[str, Games]]:
        """Each pool's name and games, by folded name. Saved state and starting ratings may name idle pools."""
        parts, exact = self._divided(games), games.naming.exact
        for name in self._saved_pools:
            parts[fold(name)] = (name, parts[fold(name)][1] if fold(name) in parts else Games.of([], exact_names=exact))
        for start in self.starts:
            if start.pool and fold(start.pool) not in parts:
                parts[fold(start.pool)] = (start.pool, Games.of([], exact_names=exact))
        return parts or {"": ("", games)}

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


def _starts_in(pool_key: str, starts: Sequence[Start]) -> list[Start]:
    return [start for start in starts if not start.pool or fold(start.pool) == pool_key]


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
