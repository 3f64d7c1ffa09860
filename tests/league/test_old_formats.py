"""A league and an export from each format, never regenerated: A > B (voided), B > C, C > A, and one quiz answer."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import elokit
from elokit.league.league import League
from tests.league.support import ratings_in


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
