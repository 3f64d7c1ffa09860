"""A player's row as a dataclass, for rulebooks that are never compiled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from elokit.model.arrays import Floats
from elokit.systems.kernel import COMMON_FIELDS


class Packing(NamedTuple):
    """How a value that is not one number is spread over columns."""

    columns: tuple[str, ...]
    unpack: Callable[[list[float]], Any]
    pack: Callable[[Any], Sequence[float]]


@dataclass
class PlayerRecord:
    """Each field of a subclass is a column: the common one of that name, or else the system's next own one.

    Stored rows depend on the order of the fields. Those with a "packing" in their metadata come last.
    """

    @classmethod
    def own_columns(cls) -> tuple[str, ...]:
        return _layout(cls).own_columns

    @classmethod
    def column(cls, name: str) -> int:
        return (COMMON_FIELDS + cls.own_columns()).index(name)

    @classmethod
    def of(cls, row: Floats) -> Self:
        layout = _layout(cls)
        values = row[layout.columns].tolist()
        return cls(*values[: len(layout.plain)], *(packing.unpack(values[span]) for _, packing, span in layout.packed))

    def save(self, row: Floats) -> None:
        layout = _layout(type(self))
        values = list(map(vars(self).get, layout.plain))
        for name, packing, _ in layout.packed:
            values += packing.pack(getattr(self, name))
        row[layout.columns] = values


class _Layout:
    def __init__(self, record: type[PlayerRecord]) -> None:
        self.plain = [each.name for each in fields(record) if not each.metadata]
        self.packed: list[tuple[str, Packing, slice]] = []
        names = list(self.plain)
        for each in fields(record)[len(self.plain) :]:
            packing = each.metadata["packing"]
            self.packed.append((each.name, packing, slice(len(names), len(names) + len(packing.columns))))
            names += packing.columns
        self.own_columns = tuple(name for name in names if name not in COMMON_FIELDS)
        self.columns = np.array([(COMMON_FIELDS + self.own_columns).index(name) for name in names])


_layout: Callable[[type], _Layout] = cache(_Layout)
