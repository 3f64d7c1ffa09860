"""Sheets kept as score cards are: for each game a row of names, with their figures in the rows beneath."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from elokit.formats.cells.kinds import DATE, NUMBER, WORD, kind_of
from elokit.formats.vocabulary import is_word, results_vocabulary, tokens

Row: TypeAlias = tuple[int, list[str]]

HEADER = ["game", "date", "player", "score"]
_ROWS_TRIED = 80


def are_cards(rows: Sequence[Row]) -> bool:
    """Whether there are several, they hold most of the figures, and their players come again in other seats."""
    rows = [(line, cells[:40]) for line, cells in rows[:_ROWS_TRIED]]
    cards = list(_cards(rows))
    if len(cards) < 3:
        return False
    seats = [tuple(names[1][seat] for seat in columns) for names, columns, _ in cards]
    times = Counter(name for names in seats for name in names)
    has_figures = sum(any(kind_of(cell) == NUMBER for cell in cells) for _, cells in rows)
    is_whole = sum(len(below) + 1 for *_, below in cards) >= 0.8 * has_figures
    is_mixed = len(set(seats)) > 2 and 1.5 * len(times) <= times.total()
    return is_whole and is_mixed and all(_result(below) for *_, below in cards)


def as_entries(rows: Sequence[Row], note: Callable[[str], object]) -> Iterator[Row]:
    """A row for each player of each card, under `HEADER`."""
    for game, ((line, names), seats, below) in enumerate(_cards(rows), start=1):
        above = [
            cells for at, cells in rows[max(line - 3, 0) : line] if at == line - 1 and not any(map(str.isdigit, cells))
        ]
        days = [cell for cells in (names, *below, *above) for cell in cells if kind_of(cell) == DATE]
        figures = _result(below) or [""] * len(names)
        note(f"each row of names is a game, with the scores {f'in {figures[0]!r}' if _label(figures) else 'below it'}.")
        for seat in seats:
            yield line, [str(game), days[0] if days else "", names[seat], "".join(figures[seat : seat + 1])]


def _cards(rows: Sequence[Row]) -> Iterator[tuple[Row, list[int], list[list[str]]]]:
    """Each row of names, their columns, and the rows of figures that follow."""
    kinds = [[kind_of(cell) for cell in cells] for _, cells in rows]

    def has_figures(at: int, seats: list[int]) -> bool:
        found = [kind for seat in seats for kind in kinds[at][seat : seat + 1]] if at < len(rows) else []
        return found.count(NUMBER) > 1 and WORD not in found

    for at, (line, cells) in enumerate(rows[:-1]):
        seats = [seat for seat, kind in enumerate(kinds[at]) if kind == WORD]
        if seats and kinds[at + 1][seats[0] : seats[0] + 1] != [NUMBER]:  # The rows have labels.
            seats = seats[1:]
        end = at + 1
        while has_figures(end, seats):
            end += 1
        if end > at + 1 and not any(kinds[at][seat] == NUMBER for seat in range(seats[0], seats[-1])):
            yield (line, cells), seats, [cells for _, cells in rows[at + 1 : end]]


def _label(cells: list[str]) -> str:
    return cells[0] if cells and re.search(r"[^\W\d]", cells[0]) else ""


def _result(below: list[list[str]]) -> list[str] | None:
    """The only row of figures, or the total, or the first that is called a score."""
    labels = [tokens(_label(cells)) for cells in below]
    totals = [cells for cells, parts in zip(below, labels, strict=True) if any(is_word("total", p) for p in parts)]
    scores = [
        cells for cells, parts in zip(below, labels, strict=True) if results_vocabulary().candidates("score", parts)
    ]
    return next(iter(totals[-1:] or scores or (below if len(below) == 1 else [])), None)
