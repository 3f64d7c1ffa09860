"""Opening, migrating and failing."""

import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from elokit import DataError, Game, UsageError
from elokit.league.errors import StorageError
from elokit.league.handle import reading, writing
from elokit.league.league import League
from elokit.league.queries.view import holder_of
from elokit.league.store import schema
from elokit.league.writes import results
from elokit.model.games import Games
from tests.league.support import execute, new_address, ratings_in


def test_the_migrations_make_the_tables_that_the_code_expects(league, address):
    with reading(league) as tx:
        context = MigrationContext.configure(tx.connection, opts={"version_table": schema.VERSION_TABLE})
        assert compare_metadata(context, schema.metadata) == []
        assert context.get_current_revision() == schema.REVISION


def test_a_league_from_a_newer_version_is_refused(league, address):
    execute(address, f"UPDATE {schema.VERSION_TABLE} SET version_num = '999'")
    with pytest.raises(DataError, match=r"newer elokit.*Upgrade"):
        League.open(address)


def test_ratings_stored_by_another_version_are_made_again(league, address):
    league.record(Game.win("A", "B"))
    execute(address, "DELETE FROM ratings")
    execute(address, "UPDATE head SET engine = '0.0.1 rating'")
    assert ratings_in(league) == {"A": 1016, "B": 984}


def test_nothing_is_made_unless_asked_for(address, tmp_path):
    with pytest.raises(DataError, match="no league"):
        League.open(address, create=False)
    assert list(tmp_path.iterdir()) == []


def test_several_may_make_the_same_league_at_once(address):
    def join(number):
        with League.open(address) as league:
            league.record(Game.win("A", "B"), id=f"g{number}")

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(join, range(4)))
    with League.open(address) as league:
        assert (league.summary().games, league.summary().entries, league.verify()) == (4, 5, [])


def test_other_files_are_refused_and_left_alone(tmp_path):
    (tmp_path / "results.csv").write_text("winner,loser\nA,B\n" * 50)
    execute(tmp_path / "other.db", "CREATE TABLE recipes (name TEXT)")
    for path in list(tmp_path.iterdir()):
        before = path.read_bytes()
        with pytest.raises(DataError, match="other than a league"):
            League.open(path)
        assert path.read_bytes() == before
    with pytest.raises(StorageError, match="unable to open"):
        League.open(tmp_path / "no folder" / "club.db")
    with pytest.raises(UsageError, match="postgresql://"):
        League.open("mysql://127.0.0.1/club")


def test_an_error_does_not_show_the_password(tmp_path):
    with pytest.raises(StorageError) as error:
        League.open(f"postgresql://host:hunter2@/club?host={tmp_path}")  # An empty folder holds no server's socket.
    assert "hunter2" not in str(error.value)


def test_readers_carry_on_during_a_write_and_see_none_of_it(league):
    league.record(Game.win("A", "B"))
    seen = []
    with writing(league) as tx:
        results.record(tx, Games.of([Game.win("B", "A")]))
        reader = threading.Thread(target=lambda: seen.append(ratings_in(league)))
        reader.start()
        reader.join(30)
    assert seen == [{"A": 1016, "B": 984}]


def test_a_dropped_connection_is_made_again(tmp_path):
    address = new_address("postgresql", tmp_path)
    with League.open(address) as league:
        for ask in (lambda: league.record(Game.win("A", "B")), lambda: holder_of(league, "token")):
            with reading(league) as tx:
                own = tx.connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
            execute(address, f"SELECT pg_terminate_backend({own}, 5000)")
            ask()
        assert league.summary().games == 1


def test_a_full_database_gives_an_error_and_stays_whole(tmp_path):
    with League.open(tmp_path / "club.db") as league:
        league.record(Game.win("A", "B"))
        with reading(league) as tx:  # SQLite then fails just as it does when the disk is full.
            tx.connection.exec_driver_sql("PRAGMA max_page_count = 1")
        with pytest.raises(StorageError, match="full"):
            league.record([Game.win("A", f"P{n}") for n in range(500)])
        assert (league.summary().games, league.players().height, league.verify()) == (1, 2, [])


def test_a_full_postgresql_gives_an_error_and_stays_whole(tmp_path):
    address = new_address("postgresql", tmp_path)
    with League.open(address) as league:
        league.record(Game.win("A", "B"))
        refusal = "BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END"
        execute(address, f"CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS $${refusal}$$")
        execute(address, "CREATE TRIGGER no_room BEFORE INSERT ON results FOR EACH ROW EXECUTE FUNCTION no_room()")
        for count in (1, 500):
            with pytest.raises(StorageError, match="No space"):
                league.record([Game.win("A", f"P{n}") for n in range(count)])
        assert (league.summary().games, league.players().height, league.verify()) == (1, 2, [])


FILL_UP = """
import resource, sys
from elokit import Game
from elokit.league.errors import StorageError
from elokit.league.league import League

with League.open(sys.argv[1]) as league:
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
    try:
        for number in range(1000):
            print(league.record(Game.win("A", f"P{number}")).id)
    except StorageError:
        sys.exit(3)
"""


def test_a_write_that_the_system_cuts_short_loses_no_earlier_one(tmp_path):
    pytest.importorskip("resource")
    League.open(path := tmp_path / "club.db").close()
    writer = subprocess.run([sys.executable, "-c", FILL_UP, path], capture_output=True, text=True)
    assert writer.returncode == 3, writer.stderr
    with League.open(path) as league:
        assert [game.id for game in league.games()] == writer.stdout.split() != []
        assert league.verify() == []
    assert sqlite3.connect(path).execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("rules", ["elo", "glicko2"])
def test_everyday_calls_do_no_more_work_in_a_larger_league(rules, tmp_path):
    """Counts SQLite's own steps, so a query that scans a table fails here and not only in the benchmark."""

    def steps(games):
        with League.open(tmp_path / f"{games}.db", rules=rules) as league:
            days = [date(2020, 1, 1) + timedelta(days=n) for n in range(games)]
            league.record([Game.win(f"P{n // 2}", f"P{n // 2 + 1}", date=day) for n, day in enumerate(days)])
            league.record([Game.win("A", "B", date="2030-01-01")] * 9 + [Game.win("A", "C", date="2031-01-01")])
            taken = []
            with reading(league) as tx:
                tx.connection.connection.driver_connection.set_progress_handler(lambda: taken.append(1), 1)
            id = league.record(Game.win("A", "B")).id
            league.amend(id, Game.win("B", "A", date="2031-01-02"))
            league.standings(limit=1), league.history("A"), league.history(limit=5), league.latest(limit=5)
            league.explain("A"), league.predict("A", "B"), league.rating("A"), league.log(limit=5)
            league.void(id)
            return len(taken)

    assert steps(600) < 1.5 * steps(30)
