"""What the server does unasked: it lets results stand when their time has come, and sends the news."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager

from fastapi import FastAPI

from elokit.league import club_calls
from elokit.server.access import Service
from elokit.server.news.delivery import deliver

PAUSE_SECONDS = 1.0
_PAUSE_AFTER_A_FAULT = 30.0


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    task = asyncio.create_task(_keep_up(app.state.service))
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _keep_up(service: Service) -> None:
    league, deliveries = service.league, dict[str, asyncio.Task[None]]()

    async def look() -> None:
        await asyncio.to_thread(league.settle_reports)
        for name in await asyncio.to_thread(club_calls.ready_webhooks, league):
            if name not in deliveries or deliveries[name].done():  # A task each, so none waits for another.
                delivery = deliver(league, name, allow_private=service.private_webhooks)
                deliveries[name] = group.create_task(_surviving(delivery))

    async with asyncio.TaskGroup() as group:
        while True:
            await asyncio.sleep(PAUSE_SECONDS)
            await _surviving(look())


async def _surviving(chore: Awaitable[None]) -> None:
    """The database may be away for a while, and the chore is still to be done when it is back."""
    try:
        await chore
    except Exception as error:
        logging.getLogger("uvicorn.error").error("A background chore failed, and will be tried again: %r", error)
        await asyncio.sleep(_PAUSE_AFTER_A_FAULT)
