"""The league's server under load, which goes only to processes started here, on 127.0.0.1. league.py runs this."""

import asyncio
import contextlib
import itertools
import json
import re
import statistics
import subprocess
import sys
import time
import uuid
from pathlib import Path

from harness import best_seconds, names, row

from elokit.league.league import League

PLAYERS = names(10_000).to_list()
WRITERS, READERS, IN_FLIGHT = 32, 8, 20
numbers = itertools.count()


def next_pair():
    number = next(numbers) * 7919
    return PLAYERS[number % len(PLAYERS)], PLAYERS[(number + 1) % len(PLAYERS)]


@contextlib.contextmanager
def started(*arguments):
    """The port of a server."""
    with subprocess.Popen([sys.executable, *arguments], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
        finally:
            server.kill()


@contextlib.contextmanager
def served(address):
    """The league's port, and a function that makes the request for a new game."""
    with League.open(address) as league:
        token = league.add_token("reporter")

    def write():
        sides = [{"players": [name], "place": place} for place, name in enumerate(next_pair())]
        return request("/games", {"id": uuid.uuid4().hex, "date": "2030-01-01", "sides": sides}, token)

    with started("-m", "elokit", "serve", address, "--port", "0", "--write-limit", "1000000") as port:
        yield port, write


def request(path, content=None, token=None):
    """As bytes, since a client library would take more of the machine than the server does."""
    body = b"" if content is None else json.dumps(content, separators=(",", ":")).encode()
    lines = [f"{'POST' if body else 'GET'} /api/v1{path} HTTP/1.1", "Host: 127.0.0.1", f"Content-Length: {len(body)}"]
    lines += ["Content-Type: application/json", *([f"Authorization: Bearer {token}"] if token else [])]
    return "\r\n".join([*lines, "", ""]).encode() + body


async def client(port, make, count):
    """Send so many requests, one after another, and give the seconds that each took."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    taken = []
    with contextlib.closing(writer):
        for _ in range(count):
            began = time.perf_counter()
            writer.write(make())
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            assert head[9:12] in (b"200", b"201"), body
            taken.append(time.perf_counter() - began)
    return taken


def load(port, make, clients, each):
    async def everyone():
        await asyncio.gather(*(client(port, make, each) for _ in range(clients)))

    return lambda: asyncio.run(everyone())


def throughput(address, database, scale):
    each = max(2, int(60 * scale))
    with served(address) as (port, write), started(str(Path(__file__).with_name("floor.py")), address) as floor:
        times = best_seconds(load(port, write, WRITERS, each), load(floor, write, WRITERS, each), repeat=2)
        ours, least = (WRITERS * each / seconds for seconds in times)
        task, rival = f"Server: writes, {WRITERS} clients, {database}", f"one bare row each: {least:,.0f}"
        row(task, f"{ours:,.0f} a second", rival, f"{ours / least:.2f} of its rate", "0.8", ours >= 0.8 * least)
        (seconds,) = best_seconds(load(port, lambda: request("/standings?limit=25"), READERS, 2 * each), repeat=1)
        rate = READERS * 2 * each / seconds
        task = f"Server: reads of the top 25, {READERS} clients, {database}"
        row(task, f"{rate:,.0f} a second", "", "", 500, rate >= 500)


def costliest(scale):
    """The largest prediction, and the match with the most constraints that a body has room for."""
    players = [f"p{number}" for number in range(max(20, int(200 * min(scale, 1))))]
    trios = itertools.islice(itertools.combinations(players[: len(players) // 2], 3), int(400_000 * min(scale, 1)))
    together = [list(trio) for trio in itertools.islice(itertools.cycle(trios), int(400_000 * min(scale, 1)))]
    return {
        f"predictions of {len(players)} sides": request(
            "/prediction", {"sides": [[name] for name in players], "newcomers": True}
        ),
        f"matches with {len(together):,} constraints": request(
            "/match", {"players": players, "teams": 2, "together": together}
        ),
    }


def under_strain(address, scale):
    """How long a health check and a write take while strangers' costliest requests are in flight."""

    async def probes(port, write, rounds):
        makers = (lambda: request("/health"), write)
        return [await client(port, make, rounds) for make in makers]

    async def strained(port, write, costly):
        crowd = [asyncio.create_task(client(port, lambda: costly, 100)) for _ in range(IN_FLIGHT)]
        await asyncio.sleep(0.5)
        taken = await probes(port, write, 15)
        assert not any(each.done() for each in crowd), "the costly requests did not outlast the probes"
        for each in crowd:  # They hang up, so the server owes them nothing more.
            each.cancel()
        await asyncio.gather(*crowd, return_exceptions=True)
        return taken

    with served(address) as (port, write):
        asyncio.run(probes(port, write, 2))
        idle = asyncio.run(probes(port, write, 15))
        for name, costly in costliest(scale).items():
            alone = min(asyncio.run(client(port, lambda costly=costly: costly, 2)))
            busy = asyncio.run(strained(port, write, costly))
            for what, usual, taken in zip(("`/health`", "a write"), idle, busy, strict=True):
                task = f"Server: {what} behind {IN_FLIGHT} {name}, of {alone:.2f} s each"
                ours = f"{statistics.median(taken) * 1000:.0f} ms, at worst {max(taken) * 1000:.0f}"
                row(task, ours, f"idle: {statistics.median(usual) * 1000:.0f} ms", "", "under 1 s", max(taken) < 1)
