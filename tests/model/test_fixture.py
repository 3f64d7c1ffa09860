from dataclasses import replace

import pytest

from elokit import DataError, Game, Games
from elokit.model.fixture import Fixture

FINAL = Game.scored({"Ann": 1, "Bob": 3}, home="Ann", date="2026-05-01", stage="final")


def test_a_fixture_keeps_the_facts_and_not_the_result():
    assert Fixture(FINAL) == Fixture(Game.win("Ann", "Bob", home="Ann", date="2026-05-01", stage="final"))
    assert Fixture(FINAL).teams == [("Ann",), ("Bob",)]
    assert Fixture(FINAL).played([2, 1], [1, 3]) == FINAL


def test_a_result_must_cover_every_side():
    with pytest.raises(DataError, match="has 2 sides"):
        Fixture(FINAL).played([1])


def test_joined_games_keep_every_sources_fixtures():
    part = replace(Games.of([FINAL]), fixtures=[Fixture(FINAL)])
    assert list(Games.joined([part, part]).fixtures) == [Fixture(FINAL)] * 2
