import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest import approx

from elokit import DataError, Game, RulesError, rate

MARCH = [Game.win("A", "B", date="2026-03-01"), Game.draw("C", "D", date="2026-03-01"), Game.draw("C", "D")]


def test_equal_ratings_share_a_rank():
    assert rate(MARCH).standings().select("rank", "player").rows() == [(1, "A"), (2, "C"), (2, "D"), (4, "B")]


def test_a_row_holds_the_record_the_peak_and_the_last_days_change():
    games = [Game.win("A", "B", date="2026-03-01"), *[Game.win("B", "A", date="2026-03-08T20:00")] * 2]
    row = rate(games)["a"]
    assert (row.games, row.wins, row.draws, row.losses, row.peak, row.status) == (3, 1, 0, 2, 1516, "provisional")
    assert row.change == approx(row.rating - 1516)
    assert row.last_played == datetime.date(2026, 3, 8)


def test_as_of_takes_in_the_whole_day():
    games = [Game.win("A", "B", date="2026-03-01T23:59"), Game.win("C", "A", date="2026-03-02")]
    assert list(rate(games, as_of="2026-03-01")) == ["A", "B"]


def test_saved_state_refuses_games_from_before_it(tmp_path):
    rate(MARCH).save(tmp_path / "state.json")
    with pytest.raises(DataError, match="older than the saved state"):
        rate([Game.win("A", "B", date="2026-02-01")], start=tmp_path / "state.json")


def test_saved_state_brings_its_rules_and_refuses_another_system(tmp_path):
    rate(MARCH, "party").save(tmp_path / "state.json")
    assert rate([], start=tmp_path / "state.json")["A"].rating == 1024
    with pytest.raises(RulesError, match="cannot go on from it"):
        rate([], "glicko2", start=tmp_path / "state.json")


@pytest.mark.parametrize(
    "text", ['{"elokit_state": 99}', '{"elokit_state": 1, "rul', '{"elokit_state": 1, "rules": 3}']
)
def test_damaged_or_newer_state_is_refused(text, tmp_path):
    (tmp_path / "state.json").write_text(text)
    with pytest.raises(DataError, match="cannot use this saved state"):
        rate(MARCH, start=tmp_path / "state.json")


def test_pools_on_an_executor_equal_pools_in_turn():
    games = [Game.win("A", "B", pool=pool) for pool in "xyx"]
    with ThreadPoolExecutor(2) as executor:
        assert rate(games, executor=executor) == rate(games)
