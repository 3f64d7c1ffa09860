import pytest
from pytest import approx

from elokit import DataError, Game, rate, rules


def test_a_duel_has_its_chances_and_stakes():
    row = rate([], start={"Ann": 1500, "Bob": 1700}).predict("Ann", "Bob").row(0, named=True)
    assert [row[name] for name in ("expected", "win", "if_win", "if_loss")] == approx(
        [0.24025, 0.24025, 32 * 0.75975, -32 * 0.24025], abs=0.001
    )


@pytest.mark.parametrize("lead", [2000, 1_000_000])
def test_an_overwhelming_favourite_among_ten_is_near_certain(lead):
    start = {f"P{n}": 1000 + lead * (n == 0) for n in range(10)}
    chances = rate([], start=start).predict(*start)["win"]
    assert chances[0] > 0.999
    assert chances.min() >= 0
    assert chances.sum() == approx(1)


def test_a_plus_makes_a_team_unless_it_is_in_a_name():
    result = rate([], start={"A": 1400, "B": 1600, "C": 1500, "A+C": 1900})
    assert result.predict("A+B", "C")["expected"].to_list() == [0.5, 0.5]
    assert result.predict("A+C", "B")["rating"].to_list() == [1900, 1600]


def test_draw_chances_follow_the_pool_and_keep_the_expected_score():
    cycle = [Game.win("A", "B"), Game.draw("A", "B"), Game.win("B", "A"), Game.draw("A", "B")]
    table = rate(cycle * 100).predict("A", "B")
    assert table["draw"][0] == approx(0.5, abs=0.01)
    assert (table["win"] + table["draw"] + table["loss"]).to_list() == approx([1, 1])
    assert (table["win"] + table["draw"] / 2).to_list() == approx(table["expected"].to_list())


def test_an_unknown_player_gets_a_suggestion():
    with pytest.raises(DataError, match="Did you mean 'Bram'"):
        rate([Game.win("Ilka", "Bram")]).predict("Ilka", "Brahm")


def test_a_new_season_reverts_before_the_prediction():
    result = rate([Game.win("A", "B", season="1")], rules("elo", reversion=0.5))
    assert result.predict("A", "B", season="1")["rating"].to_list() == [1516, 1484]
    assert result.predict("A", "B", season="2")["rating"].to_list() == [1508, 1492]
    assert result.predict("A", "B", season="2")["win"][0] == approx(1 / (1 + 10 ** (-16 / 400)))
