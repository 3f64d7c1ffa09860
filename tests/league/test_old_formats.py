"""A league and an export from each format, never regenerated: A > B (voided), B > C, C > A, and one quiz answer."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

import elokit
from elokit.league.league import League
from tests.league.support import engine_for, execute, ratings_in


@pytest.mark.parametrize("file", sorted(Path(__file__).with_name("formats").iterdir()), ids=lambda file: file.name)
def test_it_still_opens_and_still_knows_a_retry(file, tmp_path):
    if file.suffix == ".sql":
        with closing(sqlite3.connect(tmp_path / "club.db")) as database:
            database.executescript(file.read_text(encoding="utf-8"))
    with League.open(tmp_path / "club.db") as league:
        if file.suffix == ".jsonl":
            league.import_games(file)
        assert ratings_in(league) == {"A": 983.26, "B": 1016, "C": 1000.74}
        assert league.record(elokit.Game.win("B", "C", id="g1", date="2026-03-01")).added == 0
        assert elokit.board(league, "quiz").standings()["points"].to_list() == [125]
        assert league.verify() == []


def test_a_league_of_format_1_is_migrated_whole(address, tmp_path):
    """The sample's rows are put into the first revision's tables, on either database."""
    config = Config()
    config.set_main_option("script_location", "elokit.league.store:migrations")
    with closing(sqlite3.connect(":memory:")) as sample, engine_for(address).begin() as connection:
        sample.executescript(Path(__file__).with_name("formats").joinpath("1.sql").read_text(encoding="utf-8"))
        config.attributes["connection"] = connection
        command.upgrade(config, "1")
        old = sa.MetaData()
        old.reflect(connection)
        for name, table in old.tables.items():
            connection.execute(table.delete())
            for row in sample.execute(f"SELECT * FROM {name}"):
                connection.execute(table.insert().values(row))
        entries = sample.execute("SELECT count(*) FROM log").fetchone()[0]
    with League.open(address, create=False) as league:
        assert ratings_in(league) == {"A": 983.26, "B": 1016, "C": 1000.74}
        assert (league.summary().entries, league.verify()) == (entries, [])
        league.configure(timezone="los angeles")
        league.export(tmp_path / "new.jsonl")
    assert execute(address, "SELECT version_num FROM elokit_version") == [("2",)]
    assert (tmp_path / "new.jsonl").read_text(encoding="utf-8").startswith('{"elokit_league": 2}')
    with League.open(tmp_path / "copy.db") as copy:
        copy.import_games(tmp_path / "new.jsonl")
        assert (copy.summary().timezone, copy.verify()) == ("America/Los_Angeles", [])
