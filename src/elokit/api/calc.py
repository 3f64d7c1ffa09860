"""`elokit.calc`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from elokit.engine.calculator import calculate
from elokit.engine.job import rating_rules
from elokit.model.table import as_frame
from elokit.systems.loader import RulesSource

if TYPE_CHECKING:
    import polars as pl


def calc(
    ratings: Sequence[float | str],
    rules: RulesSource = "elo",
    *,
    scores: Sequence[float] | None = None,
    places: Sequence[float] | None = None,
    games: Sequence[float] | None = None,
    kind: str | None = None,
    stage: str | None = None,
    neutral: bool = False,
    details: Mapping[str, str | float] | None = None,
) -> pl.DataFrame:
    """Rate one game from typed ratings, with no file.

    Args:
        ratings: The sides, in finishing order unless `scores` or `places` say otherwise. A side is a rating, or
            text: "1500+1620" is a team, and "1500/200/0.06" adds deviation and volatility.
        rules: A preset's name, a TOML file or `rules(...)`.
        scores: Each side's score. The higher wins.
        places: Each side's place. Equal places are a draw.
        games: How many games each player has played before.
        kind: The kind of game, for rules that weigh it.
        stage: The stage of the competition, likewise.
        neutral: Nobody is at home. Otherwise the first of two sides is.
        details: What the rules need to know besides, such as {"length": 7} or {"handicap": 3}.

    Returns:
        A row for each player, with their `side`, `expected` score, and rating `before` and `after`.
    """
    facts = {"kind": kind, "stage": stage, "details": details or {}}
    return as_frame(calculate(ratings, rating_rules(rules), scores, places, games, neutral, facts))
