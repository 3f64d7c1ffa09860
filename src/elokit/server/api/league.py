"""The league as a whole: its settings, rules, log and health."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response

from elokit.league.queries.view import rules_of
from elokit.model.errors import RulesError, did_you_mean
from elokit.server.access import service_of
from elokit.server.api import shapes
from elokit.server.api.common import (
    FAULTS,
    ROWS,
    Admin,
    Limit,
    Offset,
    Overseer,
    Preview,
    Reader,
    answer,
    correction,
    page,
)
from elokit.systems import loader
from elokit.systems.rules import Rules

router = APIRouter(tags=["league"], responses=FAULTS)


@router.get("/health")
async def health(request: Request) -> dict[str, str]:
    """200 while the database answers, and 503 when it does not. It needs no token."""
    await asyncio.to_thread(service_of(request).league.summary)  # Not among the threads that readers can use up.
    return {"status": "ok"}


@router.get("/league", response_model=shapes.Summary)
def summary(league: Reader) -> Response:
    """`entries` grows with every change, so it tells a cache when to look again."""
    return answer(asdict(league.summary()))


@router.patch("/league", response_model=shapes.Summary)
def configure(writer: Admin, settings: shapes.Settings) -> Response:
    writer.league.configure(**settings.model_dump(), by=writer.by)
    return summary(writer.league)


@router.get("/rules", response_model=shapes.Rules)
def rules(league: Reader, pool: str | None = None) -> Response:
    """The league's, or those that rate one pool."""
    return answer(described(rules_of(league, pool, known=True)))


@router.put("/rules", response_model=shapes.Correction)
def set_rules(writer: Admin, wanted: shapes.RulesChange, pool: str | None = None, preview: Preview = False) -> Response:
    """Rate the whole history by other rules, or give one pool its own."""
    chosen = rules_asked_for(wanted, lambda: rules_of(writer.league, pool))
    return correction(writer.league.set_rules(chosen, pool=pool, preview=preview, by=writer.by))


@router.delete("/rules", response_model=shapes.Correction)
def remove_rules(writer: Admin, pool: str, preview: Preview = False) -> Response:
    """Rate the pool by the league's rules again."""
    return correction(writer.league.set_rules(None, pool=pool, preview=preview, by=writer.by))


@router.get("/log", response_model=shapes.Page[shapes.Entry])
def log(league: Overseer, id: str | None = None, limit: Limit = ROWS, offset: Offset = 0) -> Response:
    """Who changed what, the latest first; or only the entries about one game or activity. For admins."""
    rows = league.log(id=id, limit=limit, offset=offset).to_dicts()
    return page(rows, limit, offset, league.summary().entries if id is None else None)


def described(rules: Rules) -> dict[str, Any]:
    return {"name": rules.name, "system": rules.system, "settings": rules.settings(), "words": rules.in_words()}


def rules_asked_for(wanted: shapes.RulesChange, present: Callable[[], Rules]) -> Rules:
    """Only presets may be named: a request must not be able to name a file on the server."""
    if wanted.rules is not None and wanted.rules not in loader.preset_names():
        hint = did_you_mean(wanted.rules, loader.preset_names()) or " `elokit rules` lists them."
        raise RulesError(f"there is no preset {wanted.rules!r:.60}.{hint}")
    return (present() if wanted.rules is None else loader.rules(wanted.rules)).changed(wanted.settings)
