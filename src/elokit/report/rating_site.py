"""The pages of a site of ratings."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from typing import IO, Any, NamedTuple

import numpy as np

from elokit.analysis.audit import pool_findings
from elokit.engine import queries
from elokit.engine.explanation import Explanation, explain, explanations
from elokit.engine.history import SeatValues, seat_values
from elokit.engine.pool import Pool
from elokit.engine.ratings import Ratings, rated_pools
from elokit.forecasts.result import Forecast
from elokit.model import progress
from elokit.model.arrays import owners
from elokit.model.errors import counted
from elokit.model.names import fold
from elokit.model.table import Columns, as_columns, as_rows, row_count
from elokit.model.times import from_seconds
from elokit.model.zones import local_day
from elokit.report.addresses import file_stem
from elokit.report.cells import rating_formats
from elokit.report.folder import Draft
from elokit.report.forecast_site import add_forecast_pages, menu_of
from elokit.report.grid import Grid, as_shown, day_text, standings_grid
from elokit.report.html import pool_title, templates
from elokit.report.profile import profile
from elokit.report.results import PeriodShares, Results
from elokit.report.section import Section, page_file, pager, pages_of

GAMES_ON_A_PAGE = 200
BYTES_OF_GAMES_ON_A_PAGE = 600_000  # Large rooms have long explanations.
_LEADERS = 10
HALL_OF_FAME = "hall-of-fame.html"


class LeagueParts(NamedTuple):
    """What the site of a league has beyond ratings."""

    pool: str = ""  # Where its new games go.
    zone: tzinfo = UTC
    menu: Sequence[tuple[str, str]] = ()  # The name and front page of each board.
    display_names: Mapping[str, str] = {}
    honours: Sequence[Mapping[str, Any]] = ()  # The rows of `League.seasons` that have a champion.


def add_rating_pages(
    draft: Draft, ratings: Ratings, title: str, forecasts: Mapping[str, Sequence[Forecast]], league: LeagueParts
) -> None:
    """`forecasts` are by the name of their pool."""
    names = [pool.name for pool in rated_pools(ratings).shown]
    has_overall = names == [""] and ratings.rules.pool_share() is not None
    names += ratings.pools if names == [""] else ()
    current = "" if has_overall else league.pool
    names.sort(key=lambda name: bool(current) and fold(name) != fold(current))
    is_unplayed = bool(current) and fold(current) not in map(fold, names)
    has_folders = len(names) + is_unplayed > 1
    folders = {name: f"pools/{file_stem(name)}/" if has_folders and (name or current) else "" for name in names}
    tabs = [(pool_title(name, ratings.rules), folder) for name, folder in folders.items()] if has_folders else []
    root = Section(draft=draft, title=title, folder="", players=(), tabs=tabs, formats=rating_formats(ratings.rules))
    root = replace(root, others=league.menu, display_names=league.display_names)
    leaders = [(current, "", Grid([]))] if is_unplayed else []
    for name, folder in folders.items():
        own = ratings.pool(name)
        table = queries.standings(rated_pools(own)).table
        if league.display_names:
            table |= {"display_name": list(map(league.display_names.get, table["player"]))}
        section = replace(
            root,
            formats=rating_formats(own.rules),
            folder=folder,
            players=set(table["player"]),
            naming=rated_pools(own).naming,
        )
        section = replace(section, pages=menu_of(forecasts.get(name, ())))
        root = root if folder else replace(root, pages=section.pages)
        _add_pool(section, own, table, league.zone)
        for forecast in forecasts.get(name, ()):
            add_forecast_pages(section, forecast)
        grid = standings_grid(as_columns(table, limit=_LEADERS), root.formats, _in(section))
        leaders.append((pool_title(name, ratings.rules), folder, grid))
    if "" not in folders.values():
        root.add("index.html", "pools.html", pools=leaders)
    if league.honours:
        root.add(HALL_OF_FAME, "fame.html", seasons=league.honours)
    root.add("rules.html", "rules.html", rules=ratings.rules, pool_rules=rated_pools(ratings).job.pool_rules)


def _in(section: Section) -> Callable[[str], str]:
    return lambda name: f"{section.folder}players/{file_stem(name, section.naming)}.html"


def _add_pool(section: Section, ratings: Ratings, table: Columns, zone: tzinfo) -> None:
    (pool,) = rated_pools(ratings).shown
    results, is_fit = _results(pool, zone), not pool.rules.changes_by_game
    search = section.search_of(as_shown(table), "player", "rating")
    for file, rows, page in pages_of(table, "index"):
        form = {} if is_fit else {name: results.form(pool.codes[pool.key(name)]) for name in rows["player"]}
        section.add(
            file,
            "standings.html",
            heading=pool.name or "Standings",
            lead=_lead(pool, row_count(table), zone),
            grid=standings_grid(rows, section.formats, section.frame(file).player, form, has_rooms=results.has_rooms),
            pager=page,
            search=search,
            highlights=results.highlights()._replace(findings=pool_findings(ratings)) if file == "index.html" else None,
        )
    with tempfile.TemporaryFile(dir=section.draft.root) as scratch:
        entries = _Entries(scratch, section, pool, results)
        for done, row in enumerate(as_rows(table)):
            progress.report("Writing pages", done, row_count(table))
            player = pool.codes[pool.key(row["player"])]
            account = explain(pool, row["player"]) if is_fit else None
            stem = file_stem(row["player"], section.naming)
            top = profile(section.frame(f"players/{stem}.html"), row, results, player, account)
            pages = [[]] if is_fit else entries.pages(player)
            for number, seats in enumerate(pages):
                section.add(
                    f"players/{page_file(stem, number)}",
                    "player.html",
                    profile=top,
                    is_first=not number,
                    entries=[entries[seat] for seat in seats],
                    pager=pager(stem, number, len(pages), "Newer games", "Older games"),
                )


def _results(pool: Pool, zone: tzinfo) -> Results:
    values = seat_values(pool)
    if not pool.rules.changes_by_game:
        values = SeatValues.unknown(pool.games)._replace(expected=values.expected, deviation=values.deviation)
    return Results(pool.games, values, _period_shares(pool), zone)


def _period_shares(pool: Pool) -> PeriodShares | None:
    if not pool.rules.changes_by_game or not len(bounds := pool.replay.bounds):
        return None
    period = len(bounds) + np.arange(len(pool.games))  # An unrated game is in no period but its own.
    period[slice(None) if pool.unrated is None else ~pool.unrated] = owners(bounds)
    return PeriodShares.of(pool.games.player, period[owners(pool.games.first_seats)])


def _lead(pool: Pool, players: int, zone: tzinfo) -> str:
    games = pool.rated
    played = counted(len(games) if games.count is None else games.count.sum(), "game")
    latest = from_seconds(games.latest)
    until = "" if latest is None else f", up to {day_text(local_day(latest, zone))}"
    return f"{counted(players, 'player')} and {played}{until}."


class _Entries:
    """Each seat's entry on its player's page. They are made in the order of play, and wait on disk until wanted."""

    def __init__(self, scratch: IO[bytes], section: Section, pool: Pool, results: Results) -> None:
        self.scratch, self.results = scratch, results
        self.start, self.size = np.zeros((2, len(pool.games.player)), np.int64)
        if not pool.rules.changes_by_game:
            return
        frame, written = section.frame("players/"), 0
        entry = templates().get_template("parts.html").module.entry  # type: ignore[attr-defined]
        for done, (seat, why, is_rated) in enumerate(_explained_seats(pool)):
            progress.report("Explaining games", done, len(self.start))
            self.start[seat] = written
            self.size[seat] = size = scratch.write(entry(frame, results.appearance(seat), why, is_rated).encode())
            written += size

    def __getitem__(self, seat: int) -> str:
        self.scratch.seek(int(self.start[seat]))
        return self.scratch.read(int(self.size[seat])).decode()

    def pages(self, player: int) -> list[list[int]]:
        """The player's seats, newest first, a list for each page."""
        pages: list[list[int]] = [[]]
        used = 0
        for seat in self.results.seats_of(player)[::-1].tolist():
            used += self.size[seat]
            if pages[-1] and (len(pages[-1]) == GAMES_ON_A_PAGE or used > BYTES_OF_GAMES_ON_A_PAGE):
                pages.append([])
                used = self.size[seat]
            pages[-1].append(seat)
        return pages


def _explained_seats(pool: Pool) -> Iterator[tuple[int, Explanation | None, bool]]:
    """Every seat, whether it was rated, and its explanation. A period has one, at the player's last game of it."""
    games = pool.games
    is_rated = np.ones(len(games), bool) if pool.unrated is None else ~pool.unrated
    rated, is_left = np.flatnonzero(is_rated), np.ones(len(games.player), bool)
    for index, player, explanation in explanations(pool):
        first, end = games.first_seats[rated[index] : rated[index] + 2].tolist()
        seat = first + games.player[first:end].tolist().index(player)
        is_left[seat] = False
        yield seat, explanation, True
    seat_is_rated = np.repeat(is_rated, np.diff(games.first_seats))
    for seat in np.flatnonzero(is_left).tolist():
        yield seat, None, bool(seat_is_rated[seat])
