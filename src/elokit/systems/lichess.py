"""Glicko-2 as Lichess runs it: each game is a period, and deviations widen by the clock."""

from __future__ import annotations

import datetime
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from elokit.model.arrays import Flags, Floats, Labels
from elokit.model.errors import DataError, RulesError, warn
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.remedies import rule_setting
from elokit.model.times import DAY, to_seconds
from elokit.systems.glicko2 import VolatileRules
from elokit.systems.glicko_kernel import (
    AGED_TO,
    VOLATILITY,
    WORK_COLUMNS,
    Q,
    forecast,
    gather,
    new_volatility,
    store,
    update,
    widen,
)
from elokit.systems.glicko_rules import PHRASES
from elokit.systems.kernel import (
    DEVIATION,
    ESTABLISHED,
    GAMES,
    LAST_PLAYED,
    PEAK,
    RATING,
    Array,
    Flat,
    Kernel,
    State,
    clamp,
    fact,
    jitable,
    time_of,
)
from elokit.systems.lichess_pools import VARIANTS, pool_key, pools_of_games
from elokit.systems.settings import setting
from elokit.systems.terms import Terms

BOT, IN_VARIANT = VOLATILITY + 1, VOLATILITY + 2
ADVANTAGE, GAIN, VARIANT = range(3)  # Columns of the facts.

PERIODS_A_DAY = 0.21436  # Takes a deviation of 60 to 110 in a year, at a volatility of 0.06.
MIN_DEVIATION, MAX_CHANGE = 45.0, 700.0
_UNSEEN_GAMES = 3.0  # A listed rating further than this from ours is no error of estimate.
PROVISIONAL_DEVIATION = 110
LEADERBOARD_DEVIATION, LEADERBOARD_VARIANT_DEVIATION, LEADERBOARD_GAMES, LEADERBOARD_DAYS = 75, 65, 30, 7

_PHRASES = {
    "home": "{side} had White, which counts for {bonus:.1f} points in the expectation",
    "gain": "In this pool, gains are multiplied by {times:g}",
    "bot": "Against a bot, a human's change is halved",
    "bot_start": "A bot starts at {rating:g}",
    "limit": "One game moves a rating by {limit:g} points at most",
    "listed": "The file lists a rating of {rating:.0f} before this game",
}


class Constants(NamedTuple):
    tau: float
    start: float
    floor: float
    max_deviation: float
    max_volatility: float
    bot_start: float
    bots: Array  # By player: 1 for a bot. Empty if there are none.
    listed: bool


@jitable
def enter(c: Constants, g: Flat, s: State, game: int, player: int, terms: Terms | None) -> None:
    is_new = s.players[player, GAMES] == 0 and not s.players[player, ESTABLISHED]
    is_new = is_new and s.players[player, RATING] == c.start
    s.players[player, IN_VARIANT] = fact(g, game, VARIANT)
    if len(c.bots) and c.bots[player]:
        s.players[player, BOT] = 1.0
        if is_new:
            if terms is not None:
                terms.add(player, "bot_start", c.bot_start - c.start, rating=c.bot_start)
            s.players[player, RATING] = s.players[player, PEAK] = c.bot_start
    if c.listed and len(g.listed):
        seat = g.seat_start[g.side_start[game]]
        take_listed(s, player, g.listed[seat if g.player[seat] == player else seat + 1], is_new, terms)
    now, last = time_of(g, game) * (PERIODS_A_DAY / DAY), s.players[player, AGED_TO]
    if now > last:
        drift = s.players[player, VOLATILITY] / Q
        widen(s, player, (now - last) * drift * drift, c.max_deviation, terms)
    if now > last or math.isnan(last):
        s.players[player, AGED_TO] = now
    s.players[player, DEVIATION] = clamp(s.players[player, DEVIATION], MIN_DEVIATION, c.max_deviation)


@jitable
def take_listed(s: State, player: int, listed: float, is_new: bool, terms: Terms | None) -> None:
    """A listed rating is truncated. One that has moved shows games elsewhere: the player was not idle."""
    rating = s.players[player, RATING]
    if math.isnan(listed) or listed <= rating < listed + 1.0:
        return
    s.players[player, RATING] = listed + 0.5
    if is_new:
        s.players[player, PEAK], s.players[player, DEVIATION] = listed + 0.5, MIN_DEVIATION
        s.players[player, ESTABLISHED] = 1.0
    if abs(listed + 0.5 - rating) > _UNSEEN_GAMES:
        s.players[player, AGED_TO] = math.nan
    if terms is not None:
        terms.add(player, "listed", listed + 0.5 - rating, rating=listed)


@jitable
def expect(c: Constants, g: Flat, s: State, game: int, side: int, other: int) -> float:
    return forecast(g, s, side, other, fact(g, game, ADVANTAGE))


@jitable
def step(c: Constants, g: Flat, s: State, game: int, end: int, terms: Terms | None) -> None:
    gather(g, s, game, fact(g, game, ADVANTAGE), terms)
    seat = g.seat_start[g.side_start[game]]
    for i in range(2):
        player, opponent = g.player[seat + i], g.player[seat + 1 - i]
        move(c, s, player, fact(g, game, GAIN), s.players[opponent, BOT] > s.players[player, BOT], terms)


@jitable
def move(c: Constants, s: State, player: int, gain: float, met_bot: bool, terms: Terms | None) -> None:
    rating, was = s.players[player, RATING], s.players[player, DEVIATION]
    volatility = new_volatility(s, player, c.tau, 2.0 * c.max_volatility)  # The true cap comes after any halving.
    change, deviation = update(s, player, was * was, terms)  # Time has been counted, so no volatility is added.
    if change > 0.0 and gain != 1.0:
        if terms is not None:
            terms.add(player, "gain", change * gain - change, times=gain)
        change *= gain
    if met_bot:
        change, deviation = 0.5 * change, 0.5 * (deviation + was)
        volatility = 0.5 * (volatility + s.players[player, VOLATILITY])
        if terms is not None:
            terms.add(player, "bot", -change)
    limited = clamp(change, -MAX_CHANGE, MAX_CHANGE)
    if terms is not None and limited != change:
        terms.add(player, "limit", limited - change, limit=MAX_CHANGE)
    if terms is not None and rating + limited < c.floor:
        terms.add(player, "floor", c.floor - (rating + limited), floor=c.floor)
    store(s, player, max(rating + limited, c.floor), clamp(deviation, MIN_DEVIATION, c.max_deviation), terms)
    s.players[player, VOLATILITY] = min(volatility, c.max_volatility)


@dataclass(frozen=True, kw_only=True)
class Lichess(VolatileRules):
    system = "lichess"
    kernel = Kernel(enter, expect, step, WORK_COLUMNS, microseconds=20.0)
    fields = ("aged_to", "volatility", "bot", "in_variant")
    phrases = PHRASES | _PHRASES
    duels_only = True
    truncated = True

    provisional_games: int = setting(0, "Also mark a rating provisional below this many games.", at_least=0)
    home: float = setting(
        11.782457, "White's advantage in standard chess, in the expectation only.", search=(-100, 300)
    )
    deviation: float = setting(500.0, "A newcomer's deviation, and the largest.", at_least=MIN_DEVIATION)
    volatility: float = setting(0.09, "A newcomer's volatility.", at_least=0, at_most=10, search=(0.005, 0.1))
    tau: float = setting(0.75, "How freely a volatility changes.", at_least=0, at_most=10)
    floor: float | None = setting(400.0, "No rating is below this after a game.")
    home_from: str | None = setting("2025-12-01", "White has no advantage in games before this date.")
    pool: str = setting("", "The pool, such as blitz, of games that give no pool, variant or time control.")
    bots: tuple[str, ...] = setting((), "Players who are bots, besides those whom the file gives the title BOT.")
    bot_start: float = setting(3000.0, "A new bot's rating.")
    listed: bool = setting(False, "Begin each game from the ratings that the file lists, as for one account's export.")
    leaderboard: bool = setting(False, "Give a rank only to players who meet the site's leaderboard conditions.")
    variant_home: Mapping[str, float] = setting({"crazyhouse": 20.30966}, "White's advantage by variant; else none.")
    gain: Mapping[str, float] = setting(
        {
            "ultrabullet": 1.013,
            "bullet": 1.01,
            "blitz": 1.005,
            "rapid": 1.015,
            "classical": 1.01,
            "atomic": 1.02,
            "antichess": 1.02,
        },
        "What a gain is multiplied by in each pool; else 1.",
        above=0,
        at_most=10,
    )

    def __post_init__(self) -> None:
        if isinstance(given := vars(self)["home_from"], datetime.date):  # TOML reads a date without quotes as one.
            vars(self)["home_from"] = given.isoformat()
        super().__post_init__()
        try:
            to_seconds(self.home_from)
        except DataError as error:
            raise RulesError(f"home_from: {error}") from None
        if self.floor is not None and self.floor > self.start:
            raise RulesError(f"floor is {self.floor:g}, above the start of {self.start:g}. Lower it, or raise start.")

    def clock(self, times: Floats) -> Floats:
        return times * (PERIODS_A_DAY / DAY)

    def pools(self, games: Games) -> Labels | None:
        pools = pools_of_games(games, self.pool)
        return pools if any(pools.values) else None

    def constants(self, games: Games) -> Constants:
        titled = [entrant.player for entrant in games.entrants if fold(entrant.title or "") == "bot"]
        bots = set(map(games.naming.key, [*self.bots, *titled]))
        return Constants(
            tau=self.tau,
            start=self.start,
            floor=-math.inf if self.floor is None else self.floor,
            max_deviation=self.deviation,
            max_volatility=self.max_volatility,
            bot_start=self.bot_start,
            bots=np.array([key in bots for key in games.player_keys] if bots else [], float),
            listed=self.listed,
        )

    def facts(self, games: Games) -> Floats:
        pools = pools_of_games(games, self.pool)
        homes, gains = ({pool_key(name): v for name, v in table.items()} for table in (self.variant_home, self.gain))
        by_pool = [
            (homes.get(key, 0 if key in VARIANTS else self.home), gains.get(key, 1), key in VARIANTS)
            for key in map(pool_key, pools.values)
        ]
        facts: Floats = np.array(by_pool, float)[pools.codes]
        if games.time is not None:
            facts[games.time < to_seconds(self.home_from), ADVANTAGE] = 0
        return facts

    def warn_of_idle_settings(self, games: Games) -> None:
        super().warn_of_idle_settings(games)
        if self.listed and games.listed is None:
            warn("The setting listed does nothing: the games list no ratings.")

    def check(self, games: Games) -> None:
        super().check(games)
        if not self.listed and games.listed is not None and len(games.names) > 2:
            played = np.bincount(games.player)
            if played.max() == len(games):
                warn(
                    f"Every game is one of {games.names[int(played.argmax())]}'s, so the opponents count as newcomers. "
                    f"To use the ratings in the file, {rule_setting(listed=True)}."
                )
        if len(games) > 1 and math.isnan(games.latest):
            warn("The games have no dates, so no deviation widens between them.")

    def provisional(self, rows: Floats, now: float) -> Flags:
        marked: Flags = super().provisional(rows, now) | (self.deviations(rows, now) >= PROVISIONAL_DEVIATION)
        return marked

    def on_leaderboard(self, rows: Floats, now: float) -> Flags:
        limit = np.where(rows[:, IN_VARIANT], LEADERBOARD_VARIANT_DEVIATION, LEADERBOARD_DEVIATION)
        is_out = (now - rows[:, LAST_PLAYED] > LEADERBOARD_DAYS * DAY) | (rows[:, BOT] > 0)
        qualified: Flags = (self.deviations(rows, now) <= limit) & (rows[:, GAMES] >= LEADERBOARD_GAMES) & ~is_out
        return qualified

    def unranked(self, rows: Floats, now: float) -> Flags:
        return super().unranked(rows, now) | (self.leaderboard & ~self.on_leaderboard(rows, now))

    def remarks(self, rows: Floats, now: float) -> dict[str, Flags]:
        return {
            "?": self.provisional(rows, now),
            "bot": rows[:, BOT] > 0,
            "leaderboard": self.on_leaderboard(rows, now),
        }

    def home_in_words(self) -> str:
        since = f", in games from {self.home_from}" if self.home_from else ""
        return f"In standard chess White is treated as {self.home:.1f} points stronger{since}."

    def in_words(self) -> list[str]:
        gains = ", ".join(f"{times:g} in {pool}" for pool, times in self.gain.items())
        sentences: list[tuple[object, str]] = [
            (True, "Each game is rated as it comes. Each speed and each variant has its own ratings."),
            (gains, f"Gains, but not losses, are multiplied by {gains}."),
            (True, f"Bots start at {self.bot_start:g}, and a human who plays one moves half as far."),
            (True, f"No deviation is below {MIN_DEVIATION:g}, and no game is worth over {MAX_CHANGE:g} points."),
            (self.floor is not None, f"No rating falls below {self.floor or 0:g}."),
            (self.listed, "Each game begins from the ratings listed with it."),
            (True, f"A rating is provisional, marked ?, while its deviation is {PROVISIONAL_DEVIATION} or more."),
            (
                True,
                f"A {'rank' if self.leaderboard else 'leaderboard mark'} needs {LEADERBOARD_GAMES} games, one in the "
                f"last week, and a deviation of at most {LEADERBOARD_DEVIATION} ({LEADERBOARD_VARIANT_DEVIATION} in "
                "a variant).",
            ),
        ]
        return super().in_words() + [sentence for applies, sentence in sentences if applies]
