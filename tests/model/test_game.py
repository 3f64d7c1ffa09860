import datetime
import math

import numpy as np
import pytest

from elokit import DataError, ElokitWarning, Game, Games, Side
from elokit.model.documents import game_document, game_from

RICH = Game(
    [Side(["Ann", "Bob"], score=2, home=True, listed=[1800, None]), Side("Cy", score=2, shootout=True)],
    id="g1",
    date="2026-03-01T19:30:15.25+01:00",
    kind="Cup",
    stage="final",
    season="2026",
    event="Lantern",
    pool="doubles",
    details={"surface": "clay"},
)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Game.win("Ann", " ANN"), "twice"),
        (lambda: Game.win("Ann", " \u200b"), "name is empty"),
        (lambda: Game.win("Ann", 7), "not a name"),
        (lambda: Game.win("Ann", []), "no players"),
        (lambda: Game.ranked(["Ann"]), "at least two sides"),
        (lambda: Game(["Ann", "Bob"]), "must be Side objects"),
        (lambda: Game.scored({"Ann": math.nan, "Bob": 1}), "score of 'Ann' is nan"),
        (lambda: Game([Side("Ann", score=1), Side("Bob")]), "incomplete"),
        (lambda: Game.win("Ann", "Bob", date="03/04/2026"), "not a date"),
        (lambda: Game.win("Ann", "Bob", home="Cy"), "not in the game"),
    ],
)
def test_a_bad_game_is_refused(make, message):
    with pytest.raises(DataError, match=message):
        make()


def test_places_are_stored_with_ties_sharing_the_better():
    assert [side.place for side in Game.scored({"A": 5, "B": 9, "C": 5, "D": -1}).sides] == [2, 1, 2, 4]


def test_ranked_takes_sides_one_by_one_or_as_a_list():
    assert Game.ranked("A", ["B", "C"]) == Game.ranked(["A", ["B", "C"]]) == Game.win("A", ["B", "C"])


def test_columns_and_documents_lose_nothing():
    games = [RICH, Game.ranked(["Cy", "Di", "Ed"], places=[2, 1, 2], forfeit=True), Game.win("Di", "Ann", count=3)]
    assert list(Games.of(games)) == games
    assert list(Games.joined([Games.of([game]) for game in games])) == games
    assert list(Games.of(games).take(np.array([2, 0]))) == [games[2], games[0]]
    assert [game_from(game_document(game)) for game in games] == games
    assert RICH.date == datetime.datetime(2026, 3, 1, 18, 30, 15, 250_000, tzinfo=datetime.UTC)


def test_spellings_of_a_name_meet_under_the_first():
    assert Games.of([Game.win("Zoë  Varn", "Bob"), Game.win("BOB", "zoe\u0308 va\u00adrn")]).names == [
        "Zoë Varn",
        "Bob",
    ]


def test_order_is_by_time_and_an_undated_game_keeps_its_place():
    dates = ["2026-03-02", None, "2026-03-01T20:00", "2026-03-01T09:00", "2026-03-02"]
    assert Games.of(Game.win("A", "B", date=date) for date in dates).in_order().numbers().tolist() == [4, 2, 3, 1, 5]


@pytest.mark.filterwarnings("error::elokit.ElokitWarning")
def test_a_name_that_looks_like_a_team_is_one_player_with_a_warning():
    with pytest.warns(ElokitWarning, match=r"For a team give \['Ann', 'Bob'\]"):
        assert Game.win("Ann+Bob", "Cy").sides[0].players == ("Ann+Bob",)
    assert [side.players for side in Game.win(["Ann+Bob"], "C++").sides] == [("Ann+Bob",), ("C++",)]
