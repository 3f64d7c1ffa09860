"""Who should play whom."""

from __future__ import annotations

from itertools import groupby
from typing import Any

from fastapi import Response

from elokit.api.match import match
from elokit.league import calls
from elokit.model.errors import DataError, UsageError
from elokit.model.table import as_rows
from elokit.server.limits import PLAYERS_IN_A_QUESTION
from elokit.server.pages.entry import everyone, newcomers, playing_pool, regulars
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest

pages = Pages()
SHAPES: dict[str, tuple[str, dict[str, Any]]] = {
    "pairs": ("Pairs", {}),
    **{f"teams-{count}": (f"{count} teams", {"teams": count}) for count in (2, 3, 4)},
    **{f"rooms-{size}": (f"Rooms of {size}", {"size": size}) for size in (3, 4, 6)},
}


@pages.get("/match")
def who_plays_whom(request: PageRequest) -> Response:
    chosen, shape = list(filter(None, request.texts("player"))), request.text("shape") or "pairs"
    groups, fault = [], ""
    if shape not in SHAPES or len(chosen) > PLAYERS_IN_A_QUESTION:
        raise UsageError(f"choose one of {', '.join(SHAPES)}, and up to {PLAYERS_IN_A_QUESTION} players.")
    if chosen:
        try:
            rows = matched(request, chosen, **SHAPES[shape][1])
            groups = [list(group) for _, group in groupby(rows, key=lambda row: row["team"])]
        except (DataError, UsageError) as error:
            fault = str(error)
    return request.show(
        "match.html",
        status=422 if fault else 200,
        regulars=regulars(request),
        everyone=everyone(request),
        newcomers=newcomers(request, chosen),
        shapes={name: text for name, (text, _) in SHAPES.items()},
        groups=groups,
        teams=["\n".join(row["player"] for row in group) for group in groups] if shape.startswith("teams") else None,
        pool=playing_pool(request),
        fault=fault,
    )


def matched(request: PageRequest, names: list[str], **options: Any) -> list[dict[str, Any]]:
    pool = playing_pool(request)
    if not request.rules.needs_whole_pool:
        return as_rows(request.league.match(*names, pool=pool, **options))
    whole_pool = request.cached(("fit", pool), lambda: calls.ratings_to_match(request.league, pool))
    return as_rows(match(whole_pool, names, **options))
