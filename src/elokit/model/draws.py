"""Who meets whom in a cup. Entrants are numbered from 0, the best seed first, and None is a bye."""

from __future__ import annotations

_LAST_ROUNDS = {1: "Final", 2: "Semi-finals", 4: "Quarter-finals"}


def knockout(entrants: int) -> list[int | None]:
    """The order of the draw: neighbours meet, the best seeds meet last, and they get the byes."""
    order = [0]
    while len(order) < entrants:
        order = [each for seed in order for each in (seed, 2 * len(order) - 1 - seed)]
    return [seed if seed < entrants else None for seed in order]


def knockout_stage(round: int, games: int) -> str:
    return _LAST_ROUNDS.get(games, f"Round {round}")


def round_robin(entrants: int, legs: int = 1) -> list[list[tuple[int | None, int | None]]]:
    """Each round's pairs, as in the Berger tables (FIDE C.05, annex 1). Every other leg has the sides swapped."""
    last = entrants - 1 + entrants % 2  # This seat stays put while the others go round. It is empty in an odd field.
    fixed, rounds = last if last < entrants else None, []
    for round in range(last):
        first = round * (last + 1) // 2 % last
        pairs: list[tuple[int | None, int | None]] = [(fixed, first) if round % 2 else (first, fixed)]
        rounds.append(pairs + [((first + n) % last, (first - n) % last) for n in range(1, (last + 1) // 2)])
    return [[(b, a) if leg % 2 else (a, b) for a, b in pairs] for leg in range(legs) for pairs in rounds]
