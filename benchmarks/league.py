"""A league at scale: python benchmarks/league.py [--games 1000000] [--postgres URL]

Without a URL the leagues are SQLite files. With one, each is a schema in that database, dropped afterwards.
"""

import argparse
import contextlib
import functools
import http.client
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import sqlalchemy as sa
from harness import best_seconds, duels, names, row, scratch_file

import elokit
from elokit.league.league import League
from elokit.league.store import schema

PLAYERS = names(10_000).to_list()
CLIENTS = 8
numbers = itertools.count()


def fill(address, games):
    with League.open(address) as league:
        league.import_games(duels(games))


@contextlib.contextmanager
def league_of(games, postgres):
    """The address of a league that may be written to."""
    if postgres is None:
        made = scratch_file(f"league-{schema.REVISION}-{games}.db", lambda path: fill(path, games))
        with tempfile.TemporaryDirectory() as folder:
            yield str(shutil.copy(made, Path(folder, "league.db")))
        return
    url, name = sa.make_url(postgres), f"benchmark_{uuid.uuid4().hex}"
    with sa.create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT").connect() as server:
        server.exec_driver_sql(f"CREATE SCHEMA {name}")
        try:
            address = url.update_query_dict({"options": f"-csearch_path={name}"}).render_as_string(hide_password=False)
            fill(address, games)
            yield address
        finally:
            server.exec_driver_sql(f"DROP SCHEMA {name} CASCADE")


def next_pair():
    number = next(numbers) * 7919
    return PLAYERS[number % len(PLAYERS)], PLAYERS[(number + 1) % len(PLAYERS)]


def growth(small, large, games, calls=100):
    tasks = {
        "record a game": lambda league: league.record(elokit.Game.win(*next_pair(), date="2030-01-01")),
        "read the top 25": lambda league: league.standings(limit=25),
    }
    with League.open(small) as one, League.open(large) as other:
        for name, task in tasks.items():
            jobs = [lambda each=each, task=task: [task(each) for _ in range(calls)] for each in (one, other)]
            few, many = (seconds / calls * 1000 for seconds in best_seconds(*jobs))
            ours, rival = f"{many:.2f} ms at {games:,} games", f"{few:.2f} ms at 10,000"
            row(f"League: {name}", ours, rival, f"{many / few:.2f}x the cost", "2x at most", many <= 2 * few)


def correction(address):
    waits, done = [], threading.Event()
    with League.open(address) as league:

        def read():
            while not done.wait(0.02):
                began = time.perf_counter()
                league.standings(limit=25)
                waits.append(time.perf_counter() - began)

        (reader := threading.Thread(target=read)).start()
        began = time.perf_counter()
        try:
            league.amend("game-1", elokit.Game.win(*next_pair()))
        finally:
            seconds = time.perf_counter() - began
            done.set()
            reader.join()
    meanwhile = f"{len(waits)} reads meanwhile, the slowest {max(waits):.2f} s"
    row("League: correct the first of 100,000 games", f"{seconds:.1f} s", meanwhile, "", "seconds", seconds < 10)


def throughput(address):
    with League.open(address) as league:
        headers = {"Authorization": f"Bearer {league.add_token('reporter')}", "Content-Type": "application/json"}

    def write(connection):
        sides = [{"players": [name], "place": place} for place, name in enumerate(next_pair())]
        game = {"id": uuid.uuid4().hex, "date": "2030-01-01", "sides": sides}
        connection.request("POST", "/api/v1/games", json.dumps(game).encode(), headers)

    def read(connection):
        connection.request("GET", "/api/v1/standings?limit=25")

    command = [sys.executable, "-m", "elokit", "serve", address, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            for name, send, target in (("writes", write, 200), ("reads of the top 25", read, 500)):
                (seconds,) = best_seconds(functools.partial(load, port, send, target // 2), repeat=2)
                rate = CLIENTS * (target // 2) / seconds
                row(f"Server: {name}, {CLIENTS} clients", f"{rate:,.0f} a second", "", "", target, rate >= target)
        finally:
            server.terminate()


def load(port, send, requests_each):
    def client(_):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            for _ in range(requests_each):
                send(connection)
                answer = connection.getresponse()
                content = answer.read()
                assert answer.status in (200, 201), content

    with ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(client, range(CLIENTS)))


def main(games=1_000_000, postgres=None):
    with league_of(10_000, postgres) as small:
        with league_of(games, postgres) as large:
            growth(small, large, games)
        throughput(small)
    with league_of(100_000, postgres) as address:
        correction(address)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000)
    parser.add_argument("--postgres", metavar="URL")
    main(**vars(parser.parse_args()))
