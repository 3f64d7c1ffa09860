"""Each thing that a player says has its cause named."""

import pytest
from pytest import approx

from elokit import DataError, Game, Start, rate, rules


def party(games, **players):
    return rate(games, "party", start=[Start(name, rating, games=n) for name, (rating, n) in players.items()])


def test_i_came_second_and_lost_points():
    result = party([Game.ranked(["A", "B", "C", "D"])], A=(1000, 20), B=(1300, 60), C=(1100, 20), D=(1050, 20))
    assert result.explain("B").summary == (
        "B came 2nd of 4 and lost 3 points: the loss to the lower-rated A outweighed the expected wins."
    )


def test_each_opponent_has_a_line():
    result = party([Game.ranked(["A", "B", "C", "D"])], A=(1100, 60), B=(1000, 20), C=(1000, 5), D=(950, 30))
    lines = result.explain("B").lines
    assert [line.points * 3 / 32 for line in lines[:3]] == approx([-0.36, 0.50, 0.43], abs=0.005)
    assert lines[0].text == "Lost to A (1000 against 1100): expected 0.36, scored 0"
    assert "K is 32" in lines[3].text


@pytest.mark.parametrize(
    ("game", "own", "other", "cause"),
    [
        (Game.win("A", "B"), (1500, 99), (1000, 99), "they were the favourite"),
        (Game.win("A", "B"), (2000, 99), (1000, 99), "the change rounded to zero"),
        (Game.win("B", "A"), (100, 99), (100, 99), "the floor of 100 held"),
        (Game.ranked(["A", "B", "House"]), (1000, 99), (1000, 99), "unrated, because a game with House in it"),
        (Game.win("A", "B"), (1000, 3), (1000, 99), "a newcomer's K of 48 lasts 6 more games"),
        (Game.draw("A", "B"), (1000, 99), (1200, 99), "a draw is more than their rating promised"),
        (Game.win("A", "B"), (1000, 99), (1200, 99), "it was an upset"),
    ],
)
def test_the_cause_is_named(game, own, other, cause):
    assert cause in party([game], A=own, B=other).explain("A").summary


def test_every_adjustment_has_a_line():
    chosen = rules("world-football", cap=50, reversion=0.5)
    games = [Game.win("A", "B", season="1"), Game.scored({"A": 3, "B": 0}, home="A", season="2", kind="Friendly")]
    text = str(rate(games, chosen).explain("A"))
    for words in ("new season", "at home: +100", "counts as 50", "margin of 3", "by 1.75", "(Friendly)", "Rounding"):
        assert words in text


def test_a_game_is_found_by_id_or_by_number():
    result = rate([Game.win("A", "B", id="x"), Game.win("B", "A", id="y")])
    assert result.explain("a", game="x") == result.explain("A", game=1)
    assert result.explain("A", game="x").change == 16
    with pytest.raises(DataError, match="latest games are y and x"):
        result.explain("A", game="z")
