"""A norm in an unfinished event: the games that are still to come, and what they must bring."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from typing import Any

from elokit.chess import titles
from elokit.chess.event import Entry, Event
from elokit.chess.performance import average, whole_rating
from elokit.chess.titles import TITLES, Candidate, Opponent, all_met
from elokit.formats.chess.results import UNFINISHED
from elokit.formats.chess.sheet import MOST_ROUNDS
from elokit.model.errors import UsageError


def games_to_come(event: Event, entry: Entry, rounds: int | None, against: Sequence[float]) -> list[Opponent]:
    """A game for each round that is left, with its opponent where that is known."""
    rows = {each.row.number: each.row for each in event.entries}
    cells = dict(enumerate(entry.row.cells, start=1))
    paired = {
        round_: rows[cell.opponent]
        for round_, cell in cells.items()
        if cell.opponent and cell.opponent in rows and cell.result in UNFINISHED
    }
    known = [
        Opponent(round_, int(row.rating or titles.UNRATED), row.title, row.federation, 0, row.name)
        for round_, row in paired.items()
    ]
    done = max([event.rounds, *paired])
    total = rounds or event.planned_rounds or done + len(against)
    if rounds and not done <= total <= MOST_ROUNDS:
        raise UsageError(f"the rounds are {rounds}, but the event has reached round {done}. Give them all, up to 99.")
    left = [round_ for round_ in range(done + 1, min(total, MOST_ROUNDS) + 1) if not entry.row.cell(round_ - 1).result]
    if len(against) > len(left):
        raise UsageError(f"{len(against)} opponents are given for the {len(left)} rounds that are not yet paired.")
    ratings = [*map(whole_rating, against), *[None] * len(left)]
    return [*known, *(Opponent(round_, rating, None, None, 0) for round_, rating in zip(left, ratings, strict=False))]


def outlook(candidate: Candidate, games: list[Opponent], to_come: list[Opponent]) -> dict[str, Any]:
    """What the remaining rounds must bring. Unknown opponents are taken to be like those met so far.

    Gives the fields of `Norm` that say so.
    """
    scored, unknown = sum(game.half_points for game in games), sum(game.rating is None for game in to_come)

    def with_opponents_at(rating: int) -> list[Opponent]:
        return [*games, *(game._replace(rating=game.rating or rating) for game in to_come)]

    def is_enough(rating: int, extra: int) -> bool:
        return bool(all_met(candidate.strength(candidate.ratings(with_opponents_at(rating)), scored + extra)))

    assumed = average(candidate.ratings(games)) if games else TITLES[candidate.title].performance
    extras, ratings = range(2 * len(to_come) + 1), range(titles.UNRATED, 2901)
    lowest = {extra: bisect_left(ratings, True, key=partial(is_enough, extra=extra)) for extra in extras}
    counts = candidate.counts(with_opponents_at(assumed))
    lacking = {name: needed - found for name, (found, needed) in counts.items() if found < needed}
    is_open = "games" not in lacking and all(
        count <= sum(not g.federation and not g.title for g in to_come) for count in lacking.values()
    )
    return {
        "needed_score": next((extra / 2 for extra in extras if is_open and is_enough(assumed, extra)), None),
        "assumed_rating": assumed if unknown else None,
        "needed_averages": {
            e / 2: ratings[at] for e, at in lowest.items() if is_open and unknown and at < len(ratings)
        },
        "lacking": lacking,
    }
