"""Sends a webhook's messages in order, with no transaction open, so that a slow receiver delays no write."""

from __future__ import annotations

import asyncio
import functools
import ssl
from typing import TYPE_CHECKING

from elokit.league import club_calls
from elokit.league.club_calls import Turn
from elokit.league.league import League
from elokit.model.errors import UsageError
from elokit.server.news.addresses import allowed_addresses
from elokit.server.news.messages import request_for

if TYPE_CHECKING:
    import httpx

SECONDS = 10.0  # For the whole of one try: well within a turn.
_SECONDS_TO_CONNECT = 4.0


async def deliver(league: League, name: str, *, allow_private: bool) -> None:
    """Until there is nothing left, or a message has to wait for its next try."""
    while turn := await asyncio.to_thread(club_calls.take_turn, league, name):
        fault = None
        try:
            fault = await _try(turn, allow_private)
        finally:
            await asyncio.to_thread(club_calls.end_turn, league, turn, fault)


async def _try(turn: Turn, allow_private: bool) -> str:
    """What went wrong, if anything. It never quotes the address or the answer."""
    trusted = await asyncio.to_thread(_certificates)
    import httpx

    try:
        async with asyncio.timeout(SECONDS):
            addresses = await asyncio.to_thread(allowed_addresses, turn.hook.url, allow_private=allow_private)
            # A proxy named in the environment would look the host up again.
            async with httpx.AsyncClient(verify=trusted, trust_env=False, follow_redirects=False) as client:
                status = await _post(client, turn, addresses)
    except UsageError as error:
        return str(error)
    except TimeoutError:
        return f"it did not answer within {SECONDS:g} seconds."
    except (httpx.HTTPError, httpx.InvalidURL, OSError):
        return "it could not be reached."
    return "" if 200 <= status < 300 else f"it answered with status {status}."


async def _post(client: httpx.AsyncClient, turn: Turn, addresses: list[str]) -> int:
    """To the first of the checked addresses that takes a connection, under the host's own name."""
    import httpx

    url, (body, headers) = httpx.URL(turn.hook.url), request_for(turn.hook.format, turn.content, turn.hook.key)
    try:
        async with client.stream(  # The answer's body is never read, so its size does not matter.
            "POST",
            url.copy_with(host=addresses[0]),
            content=body,
            headers=headers | {"Host": url.netloc.decode()},
            extensions={"sni_hostname": url.raw_host.decode()},
            timeout=httpx.Timeout(None, connect=_SECONDS_TO_CONNECT),
        ) as answer:
            return answer.status_code
    except (httpx.ConnectError, httpx.ConnectTimeout):
        if len(addresses) == 1:
            raise
        return await _post(client, turn, addresses[1:])


@functools.cache
def _certificates() -> ssl.SSLContext:
    """Slow, as is the import, so a server with no webhook does neither."""
    import httpx

    return httpx.create_ssl_context()
