"""The settings of US Chess, how games become sections, and its terms in words."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from elokit.model.arrays import Floats
from elokit.model.errors import counted, warn
from elokit.model.games import Games
from elokit.model.remedies import rule_setting
from elokit.model.start import Start
from elokit.model.times import day_of, to_seconds
from elokit.systems.by_event import EventRules
from elokit.systems.chess_events import ListEntry, minutes_for_60_moves
from elokit.systems.events import Event, texts
from elokit.systems.kernel import EARLIER_RATING, PEAK, RATING
from elokit.systems.settings import setting
from elokit.systems.us_chess import formulas
from elokit.systems.us_chess.kernel import BIRTH_YEAR, KERNEL, Conditions, Constants, Record

_SPECIAL = "The special formula, as %s, weighs these games against {effective:.1f} earlier ones (step 5)"
PHRASES = {
    "game": "{result} {side} ({own:.0f} against {rating:.0f} after step 4): expected {expected:.2f}, "
    "scored {score:g} (step 5, standard formula)",
    "special_game": "{result} {side} ({rating:.0f} after step 4)",
    "special": _SPECIAL % "the rating rests on 8 games or fewer",
    "all_wins": _SPECIAL % "every earlier game was won",
    "all_losses": _SPECIAL % "every earlier game was lost",
    "k": "K is {k:.2f}: 800 / ({effective:.1f} effective games + {played} played) (step 2)",
    "k_dual": "K is {k:.2f}: on {effective:.1f} effective games + {played} played, reduced for a master in a "
    "dual-rated event (step 2)",
    "bonus": "Bonus: the gain beyond {threshold:g} × √{root} counts twice (step 5)",
    "age": "Unrated, so {rating:.0f} to begin with, for an age of {age:.0f} (step 1)",
    "unknown": "Unrated and of unknown age, so {rating:.0f} to begin with (step 1)",
    "printed": "The event's file gives {rating:.0f}, where the earlier games had led to {was:.0f}",
    "unrated": "{result} {side}: not rated, as {why}",
    "given_floor": "The floor given for this player is {floor:g}",
    "earned_floor": "The earned floor is {floor:g}: the peak less 200, cut down to a whole hundred",
    "master_floor": "The floor is {floor:g} after 300 games as a master",
    "absolute_floor": "The absolute floor is {floor:g}: 100, plus 4 a win, 2 a draw and 1 an event",
}


@dataclass(frozen=True, kw_only=True)
class UsChess(EventRules):
    system = "us-chess"
    kernel = KERNEL
    fields = Record.own_columns()
    phrases = PHRASES
    start_columns = ("rating", "games", "peak", "floor", "birth_year")
    pause_days = 21  # A round a week is one section; the same name a month later is the next.
    uses_entrants = True

    start: float = setting(
        750.0, "Where an unrated player of unknown age begins; 1300 if all are adults.", at_least=100
    )
    provisional_games: int = setting(26, "A rating is marked provisional below this many games.", at_least=0)
    speed: Literal["regular", "quick", "blitz"] = setting("regular", "Which rating: regular, quick or blitz.")
    online: bool = setting(False, "Online ratings, which have no absolute floor and no dual rating.")
    bonus: float | None = setting(None, "The bonus threshold B; none goes by the event's last day.", at_least=0)
    dual: bool | None = setting(None, "Whether events are dual rated; none goes by their time control.")
    time_check: bool = setting(True, "Leave out games whose time control does not fit this rating.")

    def constants(self, games: Games) -> Constants:
        counts = zip(texts(games, "first_games"), texts(games, "second_games"), strict=True)
        printed = [float(text) if text.isdecimal() else None for pair in counts for text in pair]
        return Constants(self._conditions(games), printed, self.start, self.online)

    def _conditions(self, games: Games) -> list[Conditions]:
        columns = self.events(games), texts(games, "time_control"), texts(games, "variant")
        return list(map(cache(self._conditions_of), *columns))

    def _conditions_of(self, event: Event, time_control: str, variant: str) -> Conditions:
        last_day, minutes = day_of(event.end), minutes_for_60_moves(time_control)
        speeds = (self.speed,) if minutes is None else formulas.speeds_of(minutes, online=self.online)
        unfit = f"the game is {variant}" if variant else None
        if self.time_check and self.speed not in speeds:
            unfit = f"the time control is {' and '.join(speeds) or 'too fast for any rating'}"
        dual = self.speed == "regular" and (len(speeds) > 1 if self.dual is None else self.dual)
        threshold = formulas.bonus_threshold(last_day) if self.bonus is None else self.bonus
        return Conditions(last_day, threshold, dual, unfit)

    def newcomer(self) -> Floats:
        row = super().newcomer()
        row[[RATING, PEAK, EARLIER_RATING, BIRTH_YEAR]] = math.nan
        return row

    def own_start(self, start: Start) -> Start:
        """Step 1 for a row of a FIDE list."""
        if not isinstance(start, ListEntry):
            return start
        rating, games = (
            formulas.from_fide(start.rating, day_of(to_seconds(start.date))) if start.rating else (None, None)
        )
        return start.as_start(rating=rating, games=games, k=None)

    def seed(self, row: Floats, start: Start) -> None:
        super().seed(row, start)
        record = Record.of(row)
        record.is_given = record.is_given or start.rating is not None
        record.established = record.established and start.games is None
        if start.peak is not None:
            record.established_peak = start.peak
        elif start.floor is not None:
            record.waived_floor = math.nan
        record.save(row)

    def check(self, games: Games) -> None:
        super().check(games)
        conditions = self._conditions(games)
        if self.bonus is None and any(each.last_day is None for each in conditions):
            warn(
                f"The games have no dates, so the newest bonus threshold ({formulas.bonus_threshold(None)}) is used. "
                f"For another, give {rule_setting(bonus=...)}"
            )
        for why, count in Counter(each.unfit for each in conditions if each.unfit).items():
            remedy = f" Give {rule_setting(speed=...)}, or {rule_setting(time_check=False)}."
            advice = remedy if "time control" in why else ""
            warn(f"{counted(count, 'game')} not rated as {self.speed}, as {why}.{advice}")

    def ranked_by(self, rows: Floats) -> Floats:
        """The official rating, on which the classes go: the nearest whole number."""
        return np.floor(rows[:, RATING] + 0.5)

    def in_words(self) -> list[str]:
        bonus = "a threshold that goes by the event's date" if self.bonus is None else f"{self.bonus:g} × √games"
        return [
            f"An estimate of US Chess {self.speed} ratings. A whole section is rated at once.",
            "Everybody is rated twice: first against the opponents' old ratings, then against their new ones.",
            "K is 800 divided by the games played plus those that the old rating is worth, at most 50.",
            "A rating on 8 games or fewer is close to the performance so far.",
            f"From three games up, a gain beyond {bonus} counts twice.",
            "No rating falls below 100, nor far below an established peak: 200 less, cut down to a whole hundred.",
            *super().in_words(),
        ]
