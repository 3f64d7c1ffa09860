"""Leagues on both databases, and real server processes, for the league's and the server's tests."""

import atexit
import contextlib
import functools
import os
import re
import subprocess
import sys
import uuid

import pytest
import sqlalchemy as sa

import elokit
from elokit.league.league import League
from tests.support import missing_program

DATABASES = ("sqlite", "postgresql")


def engine_for(address, **options):
    url = (
        str(address).replace("postgresql:", "postgresql+psycopg:") if "://" in str(address) else f"sqlite:///{address}"
    )
    return sa.create_engine(url, poolclass=sa.NullPool, **options)


def execute(address, statement):
    """Run SQL behind the league's back."""
    with engine_for(address, isolation_level="AUTOCOMMIT").connect() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


@functools.cache
def _postgres():
    """A database of this run's own, dropped when it ends."""
    server, name = os.environ["ELOKIT_TEST_POSTGRES"], f"elokit_test_{uuid.uuid4().hex}"
    execute(server, f"CREATE DATABASE {name} ENCODING 'UTF8' TEMPLATE template0")
    atexit.register(execute, server, f"DROP DATABASE {name} WITH (FORCE)")
    return sa.make_url(server).set(database=name)


def new_address(database, folder):
    """Somewhere with no league yet. In PostgreSQL it is a schema, which is quicker to make than a database."""
    name = f"league_{uuid.uuid4().hex[:12]}"
    if database == "sqlite":
        return str(folder / f"{name}.db")
    if not os.environ.get("ELOKIT_TEST_POSTGRES"):
        missing_program("needs ELOKIT_TEST_POSTGRES, the URL of a PostgreSQL server on which it may make databases")
    execute(_postgres().render_as_string(hide_password=False), f"CREATE SCHEMA {name}")
    return _postgres().update_query_dict({"options": f"-csearch_path={name}"}).render_as_string(hide_password=False)


@pytest.fixture(params=DATABASES)
def address(request, tmp_path):
    return new_address(request.param, tmp_path)


@pytest.fixture
def league(address):
    """The league of the pitfalls: start 1000, K 32."""
    with League.open(address, rules=elokit.rules("elo", start=1000)) as opened:
        yield opened


def ratings_in(league, **options):
    return {row["player"]: round(row["rating"], 2) for row in league.standings(**options).to_dicts()}


def assert_same_rows(found, expected):
    assert [list(row) for row in found] == [list(row) for row in expected]
    for row, wanted in zip(found, expected, strict=True):
        assert row == {k: pytest.approx(v, abs=1e-6) if isinstance(v, float) else v for k, v in wanted.items()}


@contextlib.contextmanager
def servers(*calls):
    """`elokit serve` with each list of arguments, on free ports of this machine. Gives (process, URL) for each."""
    command = [sys.executable, "-m", "elokit", "serve", "--port", "0"]
    processes = [subprocess.Popen([*command, *call], stderr=subprocess.PIPE, text=True) for call in calls]
    try:
        yield [(process, _url_of(process)) for process in processes]
    finally:
        for process in processes:
            process.kill()
            process.wait()
            process.stderr.close()


def _url_of(process):
    process.said = ""
    for line in process.stderr:
        process.said += line
        if found := re.search(r"http://127\.0\.0\.1:\d+", line):
            return found[0]
    raise AssertionError(f"the server did not start:\n{process.said}")
