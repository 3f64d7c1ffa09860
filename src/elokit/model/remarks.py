"""Notes and warnings that add up, so that games read in batches get the remarks that they would get whole."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from elokit.model.errors import held_back


class Tally(str):
    """A remark on an amount, such as a count or a list, that `+` adds up. It is empty while there is nothing to say."""

    words: Callable[..., str]
    amount: Any
    facts: tuple[Hashable, ...]

    @classmethod
    def of(cls, words: Callable[..., str], amount: Any, *facts: Hashable) -> Tally:
        """The remark `words(amount, *facts)`. To travel between processes, `words` is a module's own function."""
        tally = cls(words(amount, *facts))
        tally.words, tally.amount, tally.facts = words, amount, facts
        return tally


def if_any(count: int, message: str) -> str:
    """The words of a tally that does not show its count."""
    return message if count else ""


class Remarks:
    """The remarks on several batches: tallies added up, and anything else once."""

    def __init__(self) -> None:
        self._found: dict[Hashable, str] = {}

    def add(self, remarks: Iterable[str]) -> None:
        for remark in remarks:
            if not isinstance(remark, Tally):
                self._found.setdefault(remark, remark)
            elif isinstance(before := self._found.get(key := (remark.words, remark.facts)), Tally):
                self._found[key] = Tally.of(remark.words, before.amount + remark.amount, *remark.facts)
            else:
                self._found[key] = remark

    def __iter__(self) -> Iterator[str]:
        return filter(None, self._found.values())


@contextmanager
def held_warnings() -> Iterator[list[str]]:
    """Within the block, this thread's warnings go into the list and are not shown."""
    held: list[str] = []
    token = held_back.set(held)
    try:
        yield held
    finally:
        held_back.reset(token)
