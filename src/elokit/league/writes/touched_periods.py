"""Under rules that rate by event: the periods that a change touches, and those that close after them.

Events overlap, so these are no stretch of the order of play. A game's period depends on the other games of its event,
which are read too. Wherever a replay of these periods alone might differ from a whole one, there is no answer.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from elokit.league.store import codec, derived, stretches
from elokit.league.store.codec import Stored
from elokit.league.store.stretches import Rated
from elokit.league.store.transaction import Transaction
from elokit.model.arrays import Flags
from elokit.model.games import Games
from elokit.systems.by_event import EventRules
from elokit.systems.events import BEGAN
from elokit.systems.kernel import DUELS


class Periods(NamedTuple):
    stored: list[Rated]  # In the order in which they were rated.
    games: Games  # As they now are, in the order of play.


def touched(
    tx: Transaction, key: str, rules: EventRules, old: Sequence[Stored], new: Sequence[Stored]
) -> Periods | None:
    if any(row.time is None for row in (*old, *new)):  # It takes its day from whichever game is before it.
        return None
    removed = {row.number for row in old}
    events = set(derived.event_marks(rules, codec.decoded(tx, [*old, *new])))
    fellows = [codec.as_stored(row) for row in stretches.in_events(tx, key, events) if row.number not in removed]
    before, after = (_timings(tx, rules, [*fellows, *own]) for own in (old, new))
    changed = {number for number, _ in before.items() ^ after.items()} | removed | {row.number for row in new}
    first = min(timings[number][0] for timings in (before, after) for number in changed if number in timings)

    stored = stretches.closing_from(tx, key, first)
    numbers = {row.number for row in stored}
    if any(row.closes == derived.UNDATED or (row.period and row.period not in numbers) for row in stored):
        return None
    others = stretches.in_events(tx, key, {row.event for row in stored} - events)
    around = {row.number: codec.as_stored(row) for row in (*stored, *others) if row.number not in removed}
    around |= {row.number: row for row in (*fellows, *new)}
    games = rules.arranged(codec.decoded(tx, sorted(around.values())))
    chosen = np.isin(games.numbers(), [*(numbers - removed), *(row.number for row in new)])
    if not removed <= numbers or (len(games) and not _stand_alone(rules, games, chosen, first)):
        return None
    part = games.take(chosen)
    places = [around[number][:2] for number in part.numbers().tolist()]
    part = part.take(np.array(sorted(range(len(part)), key=places.__getitem__), int)).compacted()
    return Periods(sorted(stored, key=_rating_order), part)


def _timings(tx: Transaction, rules: EventRules, rows: Sequence[Stored]) -> dict[int, tuple[Any, ...]]:
    """By number: when each game closes, and what else of its event bears on it. A long event's end does not."""
    if not rows:
        return {}
    games = rules.arranged(codec.decoded(tx, sorted(rows)))
    facts = zip(games.numbers().tolist(), rules.schedule(games).closes.tolist(), rules.events(games), strict=True)
    return {
        number: (closes, event.start, games.label(BEGAN, game) or event.end)
        for game, (number, closes, event) in enumerate(facts)
    }


def _stand_alone(rules: EventRules, games: Games, chosen: Flags, first: float) -> bool:
    """Whether the chosen games are whole periods from `first` on, with or without the games around them."""
    unrated = rules.unrated_games(games)
    for kept in (np.ones(len(games), bool), *(() if unrated is None or not unrated.any() else [~unrated])):
        if not kept.any():
            continue
        every, own = games if kept.all() else games.take(kept), chosen[kept]
        closes, period = rules.schedule(every)
        if ((closes >= first) != own).any() or np.isin(period[~own], period[own]).any():
            return False
        if own.any() and not own.all():
            events = rules.events(every)
            if rules.events(every.take(own)) != [events[game] for game in np.flatnonzero(own).tolist()]:
                return False
    return True


def _rating_order(row: Rated) -> tuple[float, float, int]:
    """Every game is a duel, so the pool's count of them grows from each period to the next."""
    return (derived.unpacked([row.pool_row], 1)[DUELS, 0] if row.pool_row else 0.0, row.at, row.number)
