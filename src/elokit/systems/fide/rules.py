"""FIDE's settings, and how games and starting ratings reach the kernel."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Literal

import numpy as np

from elokit.model.arrays import Flags, Floats, Labels
from elokit.model.errors import RulesError, counted, listing, warn
from elokit.model.games import Games
from elokit.model.remedies import option, rule_setting
from elokit.model.start import Start
from elokit.model.times import day_of, to_seconds
from elokit.systems.base import RatingRules
from elokit.systems.by_event import EventRules, Schedule
from elokit.systems.chess_events import ListEntry, has_unequal_clocks, minutes_for_60_moves
from elokit.systems.events import BEGAN, texts
from elokit.systems.fide import words
from elokit.systems.fide.editions import LIFT_OF_2024, NEWEST
from elokit.systems.fide.kernel import KERNEL, LIFT_MONTH, Conditions, Constants, look_ahead, misses_lift
from elokit.systems.fide.lists import LONGEST_EVENT, Calendar, month_of, parsed_month
from elokit.systems.fide.record import EVER, FIELDS, GIVEN, K_GUESSED, NEXT_K, UNROUNDED, Record, listings_in
from elokit.systems.fide.regulation import minutes_needed, speed_of
from elokit.systems.fide.tables import PERFECT_SCORE
from elokit.systems.kernel import EARLIER_RATING, GAMES, PEAK, RATING, round_half_away
from elokit.systems.settings import setting
from elokit.systems.terms import Term

PRESETS = {"standard": "fide", "rapid": "fide-rapid", "blitz": "fide-blitz"}
_RATING_FOR_TITLE = {"GM": 2500, "IM": 2400, "FM": 2300, "WGM": 2300}


@dataclass(frozen=True, kw_only=True)
class Fide(EventRules):
    system = "fide"
    kernel = KERNEL
    fields = FIELDS
    pool_fields = ("last_list",)
    phrases = words.PHRASES
    start_columns = ("rating", "games", "peak", "k", "birth_year")
    uses_entrants = True

    start: float | None = setting(  # type: ignore[assignment]
        None, "A rating for those who have none. FIDE gives none: they earn a first rating.", above=0
    )
    provisional_games: int = setting(0, "A rating is marked provisional below this many games.", at_least=0)
    inactive_days: float | None = setting(365.0, "A player is inactive after this long without a rated game.", above=0)
    speed: Literal["standard", "rapid", "blitz"] = setting("standard", "The list: standard, rapid or blitz.")
    edition: Literal["auto", "pre2009", "2009", "2011", "2012", "2014", "2017", "2022", "2024", "2025"] = setting(
        "auto", "The edition of the regulations; auto goes by each event's first day."
    )
    rated_on: str | None = setting(
        None, "Rate all games on this one list, such as 2026-04; none is the first list that each event can make."
    )
    unrated_below: int | None = setting(
        None, "A lower rating is not published; none is the edition's limit, today 1400.", at_least=1
    )
    time_check: bool = setting(True, "Leave out games whose time control does not fit this list.")
    perfect_score: int = setting(
        PERFECT_SCORE,
        "What 100% adds to the opponents' average in a performance; older calculators used 677.",
        at_least=677,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rated_on is not None and parsed_month(self.rated_on) is None:
            raise RulesError(f"rated_on is {self.rated_on!r}. Give the month of the list, such as 2026-04.")

    def needs_ratings(self) -> bool:
        return self.start is None

    def calendar(self) -> Calendar:
        pinned = None if self.edition == "auto" else self.edition
        return Calendar(self.speed, pinned, parsed_month(self.rated_on or ""), self.unrated_below)

    def arranged(self, games: Games) -> Games:
        """List by list. A long event is marked, so that its last month, resumed, is not taken for a short one."""
        events = self.events(games)
        began = {each: str(day_of(each.start)) for each in set(events) if each.end - each.start > LONGEST_EVENT}
        if began:
            games = replace(games, labels={**games.labels, BEGAN: Labels.of(map(began.get, events))})
        return super().arranged(games)

    def schedule(self, games: Games) -> Schedule:
        """A period is a rating list, which holds many events."""
        lists = np.array([timing.rated_on for timing in self.calendar().timings(games)], np.int64)
        return Schedule(closes=lists, period=lists)

    def constants(self, games: Games) -> Constants:
        timings, tournaments = self.calendar().timings(games), defaultdict(list)
        for seat, player in enumerate(games.player.tolist()):
            if (timing := timings[seat // 2]).edition.cap_once:
                tournaments[timing.event, timing.rated_on, player].append(seat)
        return Constants(self.calendar(), timings, self._conditions(games), tournaments, self.start)

    def _conditions(self, games: Games) -> list[Conditions]:
        columns = (texts(games, label) for label in ("time_control", "variant", "kind"))
        return list(map(cache(self._conditions_of), *columns))

    def _conditions_of(self, time_control: str, variant: str, kind: str) -> Conditions:
        minutes = minutes_for_60_moves(time_control) if self.time_check else None
        unfit = None
        if variant:
            unfit = f"the game is {variant}"
        elif self.time_check and self.speed != "standard" and has_unequal_clocks(time_control):
            unfit = "the clocks were unequal"
        elif minutes is not None and speed_of(minutes) != self.speed:
            unfit = f"the time control is {speed_of(minutes) or 'too fast for any list'} (1.1)"
        return Conditions(unfit, minutes, kind.lower() == "match")

    def newcomer(self) -> Floats:
        row = super().newcomer()
        row[[RATING, PEAK, EARLIER_RATING]] = math.nan
        Record().save(row)
        return row

    def own_start(self, start: Start) -> Start:
        """From a combined list, this speed's rating. Without one, the standard rating stands in."""
        if not isinstance(start, ListEntry):
            return start
        if self.speed == "standard" or not start.faster:
            return start.as_start()
        rating, k = start.faster[self.speed]
        return start.as_start(rating=rating or start.rating, k=k)

    def seed(self, row: Floats, start: Start) -> None:
        record, day = Record.of(row), day_of(to_seconds(start.date))
        if start.birth_year:
            record.birth_year = start.birth_year
        if self.speed == "standard" and start.title:
            record.title_rating = _RATING_FOR_TITLE.get(start.title.upper(), 0)
        rating = round_half_away(start.rating) if start.rating and start.rating > 0 else None
        if any(value is not None for value in (rating, start.games, start.peak, start.k)):
            if rating:
                super().seed(row, replace(start, rating=rating, k=None, birth_year=None))
            elif start.games is not None:
                row[GAMES] = start.games
            self._take_start(record, start, rating, day)
            look_ahead(self.calendar(), record, month_of(day or NEWEST.since))
        record.save(row)

    def _take_start(self, record: Record, start: Start, rating: float | None, day: date | None) -> None:
        listing = record.latest
        if rating:
            if math.isnan(listing.rating):
                record.knows_peak = record.knows_games = False
            since = self.calendar().list_in_force(day) if day else EVER
            listing = listing._replace(since=since, rating=rating, source=GIVEN)
            record.listings = [each for each in record.listings if each.since < since]
        if start.games is not None:
            listing, record.knows_games = listing._replace(games=start.games), True
        if start.peak is not None:
            listing, record.knows_peak = listing._replace(peak=start.peak), True
        if start.k is not None:
            listing = listing._replace(k=start.k)
        record.enter(listing._replace(peak=float(np.fmax(listing.peak, listing.rating))))

    def warn_of_idle_settings(self, games: Games) -> None:
        """Inactivity is part of the regulations, and `check` says what becomes of undated games."""

    def check(self, games: Games) -> None:
        super().check(games)
        if not len(games):
            return
        if self.edition == "auto" and not any(timing.is_dated for timing in self.calendar().timings(games)):
            warn(
                f"The games have no dates, so they are one period under the newest edition ({NEWEST.name}). "
                f"For another, give {rule_setting(edition=...)}"
            )
        conditions = self._conditions(games)
        for why, count in Counter(each.unfit for each in conditions if each.unfit).items():
            warn(f"{counted(count, 'game')} not rated on the {self.speed} list, as {why}.{_advice(why)}")
        if self.speed == "standard":
            self._warn_of_short_games(games, conditions)
        if self.edition == "auto":
            self._warn_of_the_lift(games)

    def _warn_of_the_lift(self, games: Games) -> None:
        last_list = np.zeros(len(games.names), np.int64)
        np.maximum.at(last_list, games.player, np.repeat(self.periods(games), 2))
        if last_list.max() >= LIFT_MONTH and (idle := np.flatnonzero((last_list > 0) & (last_list < LIFT_MONTH))).size:
            warn(
                "In March 2024 FIDE lifted every rating under 2000 by two fifths of the shortfall. Here that reaches "
                f"a player at their next game, so not yet {listing((games.names[code] for code in idle.tolist()), 3)}."
            )

    def _warn_of_short_games(self, games: Games, conditions: Sequence[Conditions]) -> None:
        strongest = 9999 if games.listed is None else int(np.nan_to_num(games.listed).max())
        short = [each.minutes for each in conditions if each.minutes and not each.unfit]
        if short and min(short) < minutes_needed(strongest):
            warn(
                f"The time control gives {min(short):g} minutes for 60 moves. Since March 2024 a game is not rated "
                "under 90 if either player has 1800, or under 120 with 2400. If FIDE approved the event, give "
                f"{rule_setting(time_check=False)}."
            )

    def measures(self, rows: Floats, now: float) -> dict[str, Floats]:
        return {"k": rows[:, NEXT_K], "unrounded": rows[:, UNROUNDED]}

    def remarks(self, rows: Floats, now: float) -> dict[str, Flags]:
        listings, calendar = list(map(listings_in, rows)), self.calendar()
        fell = [len(own) > 1 and math.isnan(own[0].rating) and own[1].rating > 0 for own in listings]
        is_due = now >= to_seconds(LIFT_OF_2024)
        return {
            "K guessed": rows[:, K_GUESSED] == 1,
            "fell below the lowest rating": np.array(fell, bool),
            "before the lift of 2024": np.array([is_due and misses_lift(calendar, own) for own in listings], bool),
        }

    def opening(self, player: str, change: float, terms: Sequence[Term]) -> str:
        return words.opening(player, terms)

    def in_words(self) -> list[str]:
        edition = self.calendar().edition(None)
        which = "The edition goes by each event's date; the newest follows." if self.edition == "auto" else ""
        head = f"An estimate of FIDE's {self.speed} ratings. {which or f'The edition is {edition.name}.'}"
        return [head, *words.edition_in_words(edition), *super().in_words()]


def as_fide(rules: RatingRules) -> Fide | None:
    """For chess reports, which take any rules and have more to say under FIDE's."""
    return rules if isinstance(rules, Fide) else None


def _advice(why_unfit: str) -> str:
    if why_unfit.startswith("the game is"):  # A variant belongs on no list.
        return ""
    presets = [name for speed, name in PRESETS.items() if f"is {speed}" in why_unfit]
    opening = f"Use {option(rules=presets[0])}, or" if presets else "To rate them,"
    return f" {opening} give {rule_setting(time_check=False)}."
