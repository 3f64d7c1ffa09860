"""Players: who they are, and what they start from."""

from __future__ import annotations

from fastapi import APIRouter, Response

from elokit.league import calls
from elokit.model.start import Start
from elokit.server.api import shapes
from elokit.server.api.common import FAULTS, ROWS, Admin, Limit, Offset, Preview, Reader, answer, correction, page

router = APIRouter(tags=["players"], responses=FAULTS)
_ONE = "/players/{player:path}"  # A model's name may hold a slash.


@router.get("/players", response_model=shapes.Page[shapes.Player])
def players(league: Reader, limit: Limit = ROWS, offset: Offset = 0) -> Response:
    return page(league.players(limit=limit, offset=offset).to_dicts(), limit, offset)


@router.get(_ONE, response_model=shapes.Profile)
def profile(league: Reader, player: str) -> Response:
    """The player's row of the standings in each pool."""
    return answer(calls.player_profile(league, player)._asdict())


@router.patch(_ONE, response_model=shapes.Profile)
def change(writer: Admin, player: str, wanted: shapes.PlayerChange) -> Response:
    """Rename a player, give them a display name, ban them from the boards, or hide them from the standings."""
    changes = wanted.model_dump()
    if "display_name" in wanted.model_fields_set:  # Null removes it, while leaving it out does not.
        changes["display_name"] = wanted.display_name or ""
    changed = calls.change_player(writer.league, player, **changes, by=writer.by)
    return answer(changed._asdict())


@router.delete(_ONE, response_model=shapes.Correction)
def erase(writer: Admin, player: str) -> Response:
    """Remove a person's names for good. Their games stay, under a number."""
    return correction(writer.league.erase(player, by=writer.by))


@router.post("/merges", response_model=shapes.Correction)
def merge(writer: Admin, names: shapes.Merge, preview: Preview = False) -> Response:
    """Say that two names are one person."""
    return correction(writer.league.merge(names.player, names.into, preview=preview, by=writer.by))


@router.post("/starts", response_model=shapes.Correction)
def set_starts(writer: Admin, batch: shapes.Starts, preview: Preview = False) -> Response:
    """Starting ratings. Each replaces the one of that player, pool and date."""
    starts = [Start(**start.model_dump()) for start in batch.starts]
    return correction(writer.league.set_starts(starts, preview=preview, by=writer.by))
