"""The terms of a change, as a kernel records them. `engine.wording` turns them into sentences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple


class Term(NamedTuple):
    kind: str  # Names a phrase.
    points: float | None  # Its share of the change. None is a fact that bears on the other terms.
    values: Mapping[str, Any]


class Terms:
    """Collects the terms of one period, by player. Each player's points must add up to their change.

    A value named `side` is a side's index, and is shown as its players' names; `score` (1, 0.5, 0) is also
    offered as `{result}` ("Beat"). Terms with `side`, `score` and `expected` feed the opening sentence.
    """

    def __init__(self) -> None:
        self.by_player: dict[int, list[Term]] = defaultdict(list)

    def add(self, player: int, kind: str, points: float | None = None, /, **values: Any) -> None:
        self.by_player[player].append(Term(kind, points, values))
