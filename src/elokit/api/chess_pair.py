"""`elokit.chess_pair`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from elokit.api.chess_events import read_event
from elokit.chess.pair import Request, pairing
from elokit.chess.starts import starts_for
from elokit.formats.chess import detect
from elokit.formats.starts import read_starts
from elokit.formats.tables import files
from elokit.model.errors import DataError, UsageError
from elokit.model.games import Games
from elokit.model.options import ReadKeywords
from elokit.model.reading import ReadOptions
from elokit.model.start import Start
from elokit.model.table import Columns, as_frame

if TYPE_CHECKING:
    import polars as pl


def chess_pair(
    source: Any,
    *,
    show: str = "round",
    rounds: int | None = None,
    check: int | None = None,
    absent: Sequence[str] = (),
    teams: Mapping[str, Sequence[str]] | None = None,
    start: Any = None,
    **reading: Unpack[ReadKeywords],
) -> pl.DataFrame:
    """Pair the next Swiss round by FIDE's Dutch system, check a past one, or put players in order of rating.

    Args:
        source: An event so far, or a list of players and ratings.
        show: The next "round", the "seeds", or each team's "boards".
        rounds: How many rounds the event has in all.
        check: A past round to pair again. Each board then says whether it `agrees`, and else what is `in_the_file`.
        absent: Players to leave out.
        teams: Each team's players, where the file does not say.
        start: Ratings and other facts of the players, such as a federation's rating list.
        **reading: The options of `read`.

    Returns:
        A row for each board of the round, or for each player.
    """
    request = Request(show=show, rounds=rounds, check=check, absent=absent, teams=teams)
    return as_frame(pairing_for(source, request, start, reading))


def pairing_for(source: Any, request: Request, start: Any, reading: Mapping[str, Any]) -> Columns:
    options = ReadOptions().updated(reading)
    games, starts = _event_or_players(source, options)
    return pairing(games, [*starts, *starts_for(games, start, options)], request)


def _event_or_players(source: Any, options: ReadOptions) -> tuple[Games, list[Start]]:
    """Before the first round there are no games: only a TRF's players, or a list of ratings."""
    if isinstance(source, Mapping):
        return Games.of([]), read_starts(source, options)
    try:
        return read_event(source, options), []
    except (DataError, UsageError) as not_games:
        try:
            if files.is_file(source):
                with files.opened(source, options.encoding) as file:
                    if reader := detect(file.inner_name, file.head):
                        return reader(file.stream, file.name, options), []
            return Games.of([]), read_starts(source, options)
        except (DataError, UsageError):
            raise not_games from None
