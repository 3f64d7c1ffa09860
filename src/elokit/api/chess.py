"""`elokit.chess_report`, `chess_trf`, `chess_performance` and `chess_norm`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

from elokit.api.chess_events import chess_job
from elokit.api.inputs import AnySource
from elokit.chess.event import Event
from elokit.chess.norm import Checker
from elokit.chess.norm_result import Norm
from elokit.chess.performance import performances, typed_performance
from elokit.chess.rating import rated_event
from elokit.chess.report import report
from elokit.chess.submission import sheet_to_submit, still_needed
from elokit.chess.tiebreaks import Order, order_of
from elokit.chess.titles import GAMES_FOR_A_NORM
from elokit.engine.job import rating_rules
from elokit.formats.chess.trf_writer import trf_bytes
from elokit.model.atomic import replacing
from elokit.model.options import ReadKeywords
from elokit.model.table import as_frame
from elokit.systems.loader import RulesSource

if TYPE_CHECKING:
    import polars as pl


def chess_report(
    source: AnySource,
    rules: RulesSource | None = None,
    *,
    event: str | None = None,
    tiebreaks: str | Sequence[str] | None = None,
    unrated: float | None = None,
    exemption: str | None = None,
    minimum_games: int = GAMES_FOR_A_NORM,
    start: Any = None,
    **reading: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """An event's final standings, with each player's change of rating, performance and norms.

    Args:
        source: A TRF, a PGN, a crosstable, or whatever else `rate` takes.
        rules: By default, those of the list that the event belongs on.
        tiebreaks: FIDE's codes, such as "BH/C1,SB,DE", or "auto" for the file's own list or else a usual one.
            Each gets a column, and `rank` follows them.
        unrated: As for `chess_performance`.
        exemption: As for `chess_norm`.
        minimum_games: As for `chess_norm`.
        event: The event or section to take, where the source holds several.
        start: Ratings and other facts of the players, such as a federation's rating list.
        **reading: The options of `read`.

    Returns:
        A row for each player. `points` include byes and forfeits; `games` and `score` are those at the board.
        `expected` and `change`, which is not rounded, belong to `rated_games` and `rated_score`.
    """
    rated = rated_event(chess_job(source, rules, start, reading, event=event))
    return as_frame(report(Checker(rated, exemption, minimum_games), order_of(rated, tiebreaks, unrated), unrated))


def chess_trf(
    source: AnySource,
    path: str | os.PathLike[str],
    rules: RulesSource | None = None,
    *,
    event: str | None = None,
    tiebreaks: str | Sequence[str] | None = None,
    unrated: float | None = None,
    start: Any = None,
    **reading: Unpack[ReadKeywords],
) -> list[str]:
    """Write one event as FIDE's Tournament Report File.

    Args:
        source: An event, as for `chess_report`.
        path: The file to write.
        rules: By default, those of the list that the event belongs on.
        event: The event or section to take, where the source holds several.
        tiebreaks: As for `chess_report`. They give the ranks, and are named in the file.
        unrated: A rating for unrated players, in tie-breaks that go by ratings.
        start: Ratings and other facts of the players, such as a federation's rating list.
        **reading: The options of `read`.

    Returns:
        What FIDE would still need, such as the arbiter or the players' ids: a line for each thing.
    """
    rated = rated_event(chess_job(source, rules, start, reading, event=event))
    return write_trf(rated, order_of(rated, tiebreaks, unrated), path)


def write_trf(event: Event, order: Order, path: str | os.PathLike[str]) -> list[str]:
    """Gives what FIDE would still need."""
    sheet = sheet_to_submit(event, order)
    with replacing(path) as draft:
        draft.write_bytes(trf_bytes(sheet))
    return still_needed(event, sheet)


def chess_performance(
    source: Any,
    rules: RulesSource | None = None,
    *,
    score: float | None = None,
    rating: float | None = None,
    unrated: float | None = None,
    event: str | None = None,
    start: Any = None,
    **reading: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """Everyone's performance rating in an event, or that of one score against a list of ratings.

    Args:
        source: An event, as for `chess_report`. With `score`, the opponents' ratings.
        rules: By default, those of the list that the event belongs on.
        score: The points made against those ratings.
        rating: The player's own rating, which only the edition pre2009 asks for.
        unrated: A rating for unrated opponents. Without it, games against them are left out.
        event: The event or section to take, where the source holds several.
        start: Ratings and other facts of the players, such as a federation's rating list.
        **reading: The options of `read`.

    Returns:
        A row for each player, best first: FIDE's `performance` and `perfect`, and three other measures.
    """
    if score is not None:
        return as_frame(typed_performance(source, score, rating_rules(rules or "fide"), rating))
    return as_frame(performances(rated_event(chess_job(source, rules, start, reading, event=event)), unrated))


def chess_norm(
    source: AnySource,
    player: str,
    rules: RulesSource | None = None,
    *,
    title: str | None = None,
    exemption: str | None = None,
    minimum_games: int = GAMES_FOR_A_NORM,
    rounds: int | None = None,
    against: Sequence[float] = (),
    earlier_games: int = 0,
    event: str | None = None,
    start: Any = None,
    **reading: Unpack[ReadKeywords],
) -> Norm:
    """Check a player's result against the numerical requirements for a GM, IM, WGM or WIM norm.

    Args:
        source: An event, as for `chess_report`.
        player: The player's name.
        rules: By default, those of the list that the event belongs on.
        title: By default the highest that they meet, or else the next one up.
        exemption: From the rules on foreign opponents: "national", "national-team", "zonal" or "big-swiss".
        minimum_games: 9; 8 for a World Cup; 7 for a world or continental team championship.
        rounds: How many rounds an unfinished event has in all.
        against: The ratings of the opponents to come.
        earlier_games: The games that their earlier norms were credited with.
        event: The event or section to take, where the source holds several.
        start: Ratings and other facts of the players, such as a federation's rating list.
        **reading: The options of `read`.

    Returns:
        Whether the norm is met, each requirement, and what is still needed.
    """
    rated = rated_event(chess_job(source, rules, start, reading, event=event))
    checker = Checker(rated, exemption, minimum_games)
    return checker.norm(rated.entry(player), title, rounds=rounds, against=against, earlier_games=earlier_games)
