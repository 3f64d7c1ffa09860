"""What a check reports."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    detail: str  # Names nobody, unless the finding has a `player`.
    player: str | None = None
    members: str = ""  # A further sentence that names a group's players, and so is not for publishing.
    points: float | None = None
    chance: float | None = None  # That luck alone would show as much, for anyone among those examined.


def odds_in_words(chance: float, examined: str) -> str:
    pools = float(f"{1 / max(chance, 1e-6):.2g}")
    often = "under 1 pool in a million" if chance < 1e-6 else f"about 1 pool in {pools:,.0f}"
    return f"Among {examined} examined, luck alone would show as much in {often}."
