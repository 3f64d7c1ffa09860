"""Damage, full disks, killed processes, readers in the way, and the ways of reaching PostgreSQL."""

import contextlib
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pytest
import sqlalchemy as sa

import elokit
from elokit import Game
from elokit.league.errors import ConflictError
from elokit.league.handle import reading
from elokit.league.league import League
from elokit.league.log import audit
from elokit.league.store import database
from elokit.league.store.transaction import Transaction
from tests.league.support import execute, new_address
from tests.support import ROOT, missing_program, run


def fill(league):
    league.record([Game.win("Zebedee", "Bob", date="2026-03-01"), Game.win("Bob", "Cy", date="2026-03-01")], by="Sam")
    league.set_starts({"Cy": 1200})
    league.set_board("quiz", "points")
    league.record_activity({"player": "Bob", "item": "q", "correct": True})
    league.record(Game.win("Cy", "Di"), id="slip")
    league.void("slip")


@pytest.fixture
def club(tmp_path):
    with League.open(tmp_path / "club.db") as league:
        fill(league)
    return tmp_path / "club.db"


DAMAGE = [
    "UPDATE seats SET player = 4 WHERE player = 1",
    "UPDATE players SET name = 'BOb' WHERE id = 2",
    "UPDATE players SET folded = 'bop' WHERE id = 2",
    "UPDATE players SET banned = true WHERE id = 2",
    "UPDATE log SET author = 'Pam' WHERE author = 'Sam'",
    "UPDATE log SET body = '{' WHERE action = 'void'",
    "UPDATE games SET fingerprint = 'x' WHERE void",
    "UPDATE starts SET slot = 'x'",
    "DELETE FROM boards",
    "UPDATE activities SET struck = true",
    "UPDATE head SET latest = 5",
    "UPDATE ratings SET place = (SELECT place FROM ratings WHERE player = 1) WHERE player = 2",
    "UPDATE pools SET draws = draws + 1",
    "UPDATE results SET at = at + 1 WHERE game = 2",
    "DROP INDEX games_in_order",
]


def test_verify_notices_damage_to_any_fact(league, address):
    fill(league)
    assert league.verify() == []
    for statement in DAMAGE:
        with league._database.transaction(write=True, commit=False) as connection:
            connection.exec_driver_sql(statement)
            assert audit.differences(Transaction(connection)), statement


@pytest.mark.parametrize("damage", ["cut", "index"])
def test_verify_notices_a_damaged_file(club, damage):
    content = bytearray(club.read_bytes())
    if damage == "cut":
        del content[-100:]
    else:
        ((page,),) = execute(club, "SELECT rootpage FROM sqlite_schema WHERE name = 'games_by_id'")
        content[content.index(b"game-1", (page - 1) * 4096)] ^= 1
    club.write_bytes(content)
    outcome = run("league", "verify", club)
    assert (outcome.code, "sound" in outcome.out) == (1, False)


def test_erase_says_when_a_reader_keeps_the_name_in_the_file(club, monkeypatch):
    monkeypatch.setattr(database, "_SCRUB_WAIT_SECONDS", 0)
    with League.open(club) as league:
        with contextlib.closing(sqlite3.connect(club, isolation_level=None)) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM players").fetchall()
            with pytest.raises(ConflictError, match=r"still in the file.*erase 'Erased player 1'"):
                league.erase("Zebedee")
            league.record(Game.win("Bob", "Cy"))
        assert (league.erase("Erased player 1").notes, league.verify()) == ((), [])
    assert not any(b"ebedee" in file.read_bytes() for file in club.parent.iterdir())


def test_erase_says_where_free_text_still_has_the_name(league):
    league.record(Game.win("Zebedee", "Bob", event="Zebedee's birthday"))
    assert "these entries of the log: 2." in league.erase("Zebedee").notes[0]


def test_a_write_is_flushed_past_the_drives_cache(club):
    with League.open(club) as league, reading(league) as tx:
        assert tx.connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_full_disk_is_an_error_in_words_and_leaves_nothing(club, tmp_path):
    (out := tmp_path / "out").mkdir()
    script = f"""
import resource, signal
from tests.support import run
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
for size, call in [
    (60_000, ["league", "backup", {str(club)!r}, {str(out / "copy.db")!r}]),
    (500, ["read", "examples/quiz.csv", "-o", {str(out / "x.parquet")!r}]),
    (500, ["read", "examples/quiz.csv", "-o", {str(out / "x.xlsx")!r}]),
]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    outcome = run(*call)
    assert outcome.code == 1 and "cannot " in outcome.err and "Traceback" not in outcome.err, outcome
"""
    done = subprocess.run([sys.executable, "-B", "-c", script], cwd=ROOT, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr, list(out.iterdir())) == (0, "", [])


@pytest.mark.skipif(os.name != "posix", reason="elsewhere a draft is given a day")
def test_the_drafts_of_a_killed_process_go_at_the_next_write(club, tmp_path):
    site = tmp_path / "site"
    elokit.site(club, site)
    script = "import sys, pathlib; from elokit.model.atomic import draft_in\n"
    script += "draft_in(pathlib.Path(sys.argv[1])).mkdir(); draft_in(pathlib.Path(sys.argv[2]), '.db-wal').touch()"
    subprocess.run([sys.executable, "-c", script, site, tmp_path], check=True)
    assert len(list(tmp_path.rglob(".elokit-draft*"))) == 2
    elokit.site(club, site)
    assert run("league", "backup", club, tmp_path / "copy.db").code == 0
    assert list(tmp_path.rglob(".elokit-draft*")) == []


def test_urls_are_read_as_libpq_reads_them(tmp_path):
    address = new_address("postgresql", tmp_path)
    url, query = sa.make_url(address), address.partition("?")[2]
    user = f"{url.username}:{quote(url.password)}" if url.password else url.username
    host = f"{url.host}:{url.port or 5432}"
    addresses = [f"postgresql://{user}@{host},{host}/{url.database}?{query}", f"{address}&prepare_threshold=0"]
    folder = execute(address, "SHOW unix_socket_directories")[0][0].partition(",")[0]
    if Path(folder, f".s.PGSQL.{url.port or 5432}").exists():
        addresses.append(f"postgres://{user}@{quote(folder, safe='')}:{url.port or 5432}/{url.database}?{query}")
    for count, each in enumerate(addresses, start=1):
        with League.open(each) as league:
            league.record(Game.win("A", "B"))
            assert league.summary().games == count


@contextlib.contextmanager
def pgbouncer(url, folder):
    """A pooler in transaction mode, on loopback, with fewer server connections than it has clients."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None:
        missing_program("needs PgBouncer")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    password = f"password={url.password}" if url.password else ""
    (folder / "pooler.ini").write_text(
        f"[databases]\nclub = host={url.host} port={url.port or 5432} dbname={url.database} user={url.username} "
        f"{password} connect_query='SET {url.query['options'].removeprefix('-c')}'\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
        "pool_mode = transaction\ndefault_pool_size = 2\nserver_round_robin = 1\n"
    )
    as_user = ["--user", "nobody"] * (os.getuid() == 0)
    with subprocess.Popen([program, "--quiet", *as_user, folder / "pooler.ini"]) as process:
        try:
            for _ in range(200):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"postgresql://{url.username}@127.0.0.1:{port}/club"
        finally:
            process.terminate()


def test_writes_go_through_pgbouncer_in_transaction_mode(tmp_path):
    direct = new_address("postgresql", tmp_path)
    with pgbouncer(sa.make_url(direct), tmp_path) as pooled, League.open(pooled) as league:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda n: (league.record(Game.win("A", f"B{n}")), league.standings()), range(20)))
        assert league.import_games(ROOT / "examples" / "ladder.csv", sync=True).added == 80
    with League.open(direct) as league, reading(league) as tx:
        assert (tx.head.games, league.verify()) == (100, [])
        assert tx.connection.connection.driver_connection.prepare_threshold is not None
