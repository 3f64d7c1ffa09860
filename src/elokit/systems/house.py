"""The settings of the house rules, which `house_kernel` applies."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from elokit.model.arrays import Floats
from elokit.model.errors import RulesError
from elokit.model.games import Games
from elokit.model.names import Naming
from elokit.model.start import Start
from elokit.model.times import DAY, to_seconds
from elokit.systems.base import RatingRules, SteppingRules
from elokit.systems.house_kernel import MOVES, House, decayed, with_house_rules
from elokit.systems.kernel import LAST_PLAYED, RATING, Kernel
from elokit.systems.settings import setting

FIELDS = ("visible", "seen")  # Kept after the system's own, and only while a setting needs them.


@dataclass(frozen=True, kw_only=True)
class HouseRules(SteppingRules):
    """What a host may lay over a system that has no rulebook of its own."""

    fixed: Mapping[str, float] = setting(
        {}, "Bots, each with a rating that never moves. They count as opponents, and appear on no board."
    )
    visible: bool = setting(False, "Rank by a forgiving visible number that never falls on an outright win.")
    visible_margin: float = setting(
        25.0, "The visible number leaves a tier once the rating is this far below it.", at_least=0, needs="visible"
    )
    decay_rate: float = setting(0.0, "The points that an idle player loses each day.", at_least=0)
    decay_days: int = setting(28, "Decay begins after this many days without a game.", at_least=0, needs="decay_rate")
    decay_floor: float | None = setting(None, "Decay stops at this rating; none is the start.", needs="decay_rate")

    def __post_init__(self) -> None:
        super().__post_init__()
        if both := [name for name in self.fixed if name in (*self.ignored, *self.unrated)]:
            raise RulesError(f"{both[0]!r} has a fixed rating, and is also ignored or unrated. Keep one of them.")

    def field_names(self) -> tuple[str, ...]:
        names = super().field_names()
        wanted = zip(FIELDS, (self.visible, self.decay_rate), strict=True)
        return names + tuple(name for name, is_on in wanted if is_on and name not in names)

    def live_fields(self) -> tuple[str, ...]:
        return tuple("" if name == "visible" and not self.visible else name for name in self.field_names())

    def _field(self, name: str) -> int:
        return self.field_names().index(name)

    def newcomer(self) -> Floats:
        row = super().newcomer()
        if self.decay_rate:
            row[self._field("seen")] = math.nan
        if "visible" in self.field_names():
            row[self._field("visible")] = self.start - self.caution() * self.first_deviation()
        return row

    def first_deviation(self) -> float:
        """A newcomer's."""
        return float(getattr(self, "deviation", 0.0))

    def seed(self, row: Floats, start: Start) -> None:
        super().seed(row, start)
        if "visible" in self.field_names() and (start.rating is not None or start.deviation is not None):
            row[self._field("visible")] = self.estimates(row[None])[0]
        if self.decay_rate and start.rating is not None and start.date is not None:
            row[self._field("seen")] = to_seconds(start.date) // DAY

    def carry_over(self, rows: Floats, carry: float) -> None:
        """The visible rank keeps the same share of its distance from the estimate as the rating does from the start."""
        was = self.estimates(rows).copy()
        super().carry_over(rows, carry)
        if self.visible:
            rows[:, self._field("visible")] += self.estimates(rows) - was + (carry - 1) * (self.ranked_by(rows) - was)

    def adopted(self, rows: Floats, fields: Sequence[str]) -> Floats:
        adopted = super().adopted(rows, fields)
        if self.visible and "visible" not in fields:
            adopted[:, self._field("visible")] = self.estimates(adopted)
        return adopted

    def bots_in(self, games: Games) -> dict[int, Floats]:
        ratings = fixed_ratings(self, games.naming)
        keys = games.player_keys if ratings else []
        rows = {code: self.newcomer() for code, key in enumerate(keys) if key in ratings}
        for code, row in rows.items():
            self.seed(row, Start(games.names[code], ratings[keys[code]], deviation=0))
        return rows

    def bot_names(self) -> tuple[str, ...]:
        return (*super().bot_names(), *self.fixed)

    def whole_kernel(self) -> Kernel:
        return with_house_rules(self.kernel) if self.fixed or self.moves() else self.kernel

    def moves(self) -> tuple[str, ...]:
        return tuple(name for name in MOVES if (self.decay_rate if name == "decay" else self.visible))

    def house(self, games: Games, moves: Floats) -> House | None:
        if self.whole_kernel() is self.kernel:
            return None
        rows = self.bots_in(games)
        bots = np.full(len(games.names) if rows else 0, -1)
        bots[list(rows)] = np.arange(len(rows))
        return House(
            bots=bots,
            bot_rows=np.array(list(rows.values())).reshape(-1, len(self.field_names())),
            seen_field=self._field("seen") if self.decay_rate else -1,
            decay_days=float(self.decay_days),
            decay_rate=self.decay_rate,
            decay_floor=self._decay_floor(),
            visible_field=self._field("visible") if self.visible else -1,
            visible_margin=self.visible_margin,
            caution=self.caution(),
            placement_games=self.placement_games,
            tiers=np.array(sorted(self.tiers.values())[:0:-1], float),
            moves=moves,
        )

    def _decay_floor(self) -> float:
        return self.start if self.decay_floor is None else self.decay_floor

    def decay(self, rows: Floats, now: float) -> Floats:
        """What idle time has cost each player since their last game: zero or less."""
        seen = rows[:, self._field("seen")]
        idle = now // DAY - np.where(np.isnan(seen), np.floor(rows[:, LAST_PLAYED] / DAY), seen)
        cost, floor = np.zeros(len(rows)), self._decay_floor()
        due = np.flatnonzero((idle > self.decay_days) & (rows[:, RATING] > floor))
        pairs = zip(rows[due, RATING].tolist(), idle[due].tolist(), strict=True)
        cost[due] = [decayed(rating, days, self.decay_days, self.decay_rate, floor) - rating for rating, days in pairs]
        return cost

    def as_at(self, rows: Floats, now: float) -> Floats:
        if not self.decay_rate or math.isnan(now):
            return rows
        cost, rows = self.decay(rows, now), rows.copy()
        rows[:, [RATING, self._field("visible")] if self.visible else [RATING]] += cost[:, None]
        return rows

    def ranked_by(self, rows: Floats) -> Floats:
        return rows[:, self._field("visible")] if self.visible else super().ranked_by(rows)

    def ranked_at(self, rows: Floats, now: float) -> Floats:
        return self.ranked_by(rows) if self.visible else super().ranked_at(rows, now)

    def measures(self, rows: Floats, now: float) -> dict[str, Floats]:
        return ({"visible": rows[:, self._field("visible")]} if self.visible else {}) | super().measures(rows, now)

    def in_words(self) -> list[str]:
        bots = ", ".join(f"{name} at {rating:g}" for name, rating in self.fixed.items())
        sentences: list[tuple[object, str]] = [
            (bots, f"Bots play at a fixed rating, and appear on no board: {bots}."),
            (
                self.visible,
                "The number shown follows a hidden rating, but never falls on an outright win, and leaves a tier "
                f"only when the rating is {self.visible_margin:g} points below it.",
            ),
            (
                self.decay_rate,
                f"After {self.decay_days} days without a game, a rating above {self._decay_floor():g} loses "
                f"{self.decay_rate:g} a day until it is back there.",
            ),
        ]
        return [sentence for applies, sentence in sentences if applies] + super().in_words()


def fixed_ratings(rules: RatingRules, naming: Naming) -> dict[str, float]:
    """Each fixed bot's rating, by its key."""
    return {naming.key(name): rating for name, rating in rules.fixed.items()} if isinstance(rules, HouseRules) else {}
