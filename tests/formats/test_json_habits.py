"""JSON as people's own programs write it."""

import json

import pytest
import yaml

from elokit.model.errors import DataError
from tests.formats.reading import brief, file, games_in, read

ONE, TWO = {"winner": "Ann", "loser": "Bob"}, {"winner": "Bob", "loser": "Cy"}
PEOPLE = [{"id": 7, "name": "Ann", "points": 3}, {"id": 8, "name": "Bob", "points": 1}, {"id": 9, "name": "Cy"}]
DUELS, SCORES = "Ann > Bob; Bob > Cy", "Ann 3 > Bob 1; Cy 5 > Bob 2"
PAIRS = [{"Ann": 3, "Bob": 1}, {"Bob": 2, "Cy": 5}]
SEATS = [[{"name": name, "score": score} for name, score in pair.items()] for pair in PAIRS]


def match(**score):
    return {"team1": "Ann", "team2": "Bob", "score": score}


HABITS = {
    "groups": ({"spring": [ONE], "summer": [TWO], "players": PEOPLE}, DUELS),
    "a list set aside": ({"matches": [ONE, TWO], "deletedMatches": [ONE]}, DUELS),
    "rounds": ({"winner": "Cy", "rounds": [{"round": 1, "results": [ONE]}, {"round": 2, "results": [TWO]}]}, DUELS),
    "a list of rounds": ([{"round": 1, "matches": [ONE]}, {"round": 2, "matches": [TWO]}], DUELS),
    "lists in a list": ([[ONE], [TWO]], DUELS),
    "by id": ({"users": {"a": {"name": "Di"}, "b": {"name": "Ed"}}, "log": {"-Nx": ONE, "-Ny": TWO}}, DUELS),
    "by number": ({"1": ONE, "2": TWO}, DUELS),
    "by day": ({"2026-03-01": [ONE], "2026-03-08": [TWO]}, DUELS),
    "by season and id": ({"s1": {"games": {"1": ONE}}, "s2": {"games": {"1": TWO}}}, DUELS),
    "wrapped result": ([{"result": ONE}, {"result": TWO}], DUELS),
    "ids": ({"players": PEOPLE, "log": [{"winnerId": 7, "loserId": 8}, {"winnerId": 8, "loserId": 9}]}, DUELS),
    "ids as keys": (
        {"players": {"x": "Ann", "y": "Bob", "z": "Cy"}, "games": [{"winners": ["x", "y"], "losers": ["z"]}]},
        "Ann+Bob > Cy",
    ),
    "namesakes": ({"players": {"x": "Al", "y": "Al"}, "games": [{"winner": "x", "loser": "y"}]}, "Al (x) > Al (y)"),
    "ids in seats": (
        {
            "players": PEOPLE,
            "games": [{"id": 7, "name": "Tiles"}],
            "plays": [{"playerScores": [{"playerRefId": 7, "score": 3}, {"playerRefId": 8, "score": 1}]}],
        },
        "Ann 3 > Bob 1",
    ),
    "names as keys": ([{"result": pair} for pair in PAIRS], SCORES),
    "names of records": ([{"players": {n: {"points": s} for n, s in pair.items()}} for pair in PAIRS], SCORES),
    "places by name": ([{"ranks": {"Ann": 2, "Bob": 1, "Cy": 3}}], "Bob > Ann > Cy"),
    "seats": ({"games": [{"date": "2026-03-01", "results": seats} for seats in SEATS]}, SCORES),
    "lists of seats": (SEATS, SCORES),
    "named lists of seats": ({"monday": SEATS[0], "friday": SEATS[1]}, SCORES),
    "parallel lists": ([{"players": list(pair), "scores": list(pair.values())} for pair in PAIRS], SCORES),
    "teams and ranks": ([{"teams": [["Ann", "Bob"], ["Cy"]], "ranks": [2, 1]}], "Cy > Ann+Bob"),
    "winner by position": ([{"teams": ["Ann", "Bob"], "winner": 0}, {"teams": ["Cy", "Bob"], "winner": 1}], DUELS),
    "a name that is a word": ([{"result": {"Victor": 3, "Bob": 1}}], "Victor 3 > Bob 1"),
    "names by place": ([{"placements": {"1": "Cy", "2": "Ann"}}], "Cy > Ann"),
    "name and score": ([{"results": list(pair.items())} for pair in PAIRS], SCORES),
    "days of scores": ({"results": dict(zip(("2026-03-01", "2026-03-08"), PAIRS, strict=True))}, SCORES),
    "seats under any key": ([{"date": "2026-03-01", "entries": seats} for seats in SEATS], SCORES),
    "two players": ([{"players": ["Ann", "Bob"], "score": "3-1"}, {"players": ["Bob", "Cy"], "score": "2-5"}], SCORES),
    "sets as pairs": ([{"p1": "Ann", "p2": "Bob", "sets": [[11, 5], [9, 11], [11, 2]]}], "Ann 2 > Bob 1"),
    "teams of records": (
        [{"teams": [{"members": PEOPLE[:2], "score": 9}, {"members": PEOPLE[2:], "score": 4}]}],
        "Ann+Bob 9 > Cy 4",
    ),
    "own logs": (
        {"Ann": [{"opponent": "Bob", "result": "W"}], "Cy": [{"opponent": "Bob", "result": "L"}]},
        "Ann > Bob; Bob > Cy",
    ),
    "finishing order": ([{"ranking": ["Cy", "Ann", "Bob"]}, {"ranking": ["Ann", "Cy"]}], "Cy > Ann > Bob; Ann > Cy"),
    "objects of sides": (
        [{"teams": {"red": {"players": ["Ann", "Cy"], "score": 10}, "blue": {"players": ["Bob"], "score": 4}}}],
        "Ann+Cy 10 > Bob 4",
    ),
    "sets under a match": ([{**ONE, "games": [{"score1": 11, "score2": 4}, {"score1": 11, "score2": 9}]}], "Ann > Bob"),
    "extra time": (
        [match(ft=[2, 0]), match(ft=[1, 1], et=[1, 2]), match(ft=[1, 1], et=[1, 0])],
        "Ann 2 > Bob 0; Bob 2 > Ann 1; Ann 2 > Bob 1",
    ),
    "penalties": ([match(ft=[2, 0]), match(ft=[1, 1], et=[2, 2], p=[3, 4])], "Ann 2 > Bob 0; Ann 2 = Bob 2*"),
}


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("habit", HABITS)
def test_habits(habit, indent):
    document, expected = HABITS[habit]
    assert brief(games_in(json.dumps(document, indent=indent))) == expected


@pytest.mark.parametrize("habit", HABITS)
def test_yaml_has_the_same_habits(habit):
    document, expected = HABITS[habit]
    assert brief(read(file(yaml.safe_dump(json.loads(json.dumps(document)), sort_keys=False), "x.yml"))) == expected


def test_yaml_values_stay_as_typed():
    text = "# Spring\n- a: &n No\n  b: 007\n  score: 3:1\n- a: Yes\n  b: *n\n  score: 0:2\n"
    assert brief(games_in(text)) == "No 3 > 007 1; No 2 > Yes 0"
    for more, fault in (("- a: X\n  b: X\n  score: 1:0", "line 8: 'X' is in"), ("- a: [", "not valid YAML")):
        with pytest.raises(DataError, match=fault):
            games_in(text + more)
    with pytest.raises(DataError, match="line 3: this is an alias of a whole block"):
        games_in("- a: &x [1]\n  b: 2\n  c: *x\n")


def test_a_day_above_the_games_dates_them():
    by_day = {"2026-03-01": [ONE], "2026-03-08": [TWO]}
    for document in (by_day, [{"date": day, "log": games} for day, games in by_day.items()]):
        assert [game.date.day for game in games_in(json.dumps(document))] == [1, 8]


def test_a_note_names_the_lists():
    games = games_in(json.dumps({"spring": [ONE], "summer": [TWO], "pending": [ONE]}))
    assert "results.csv: read the lists 'spring' and 'summer', not 'pending'." in games.notes


@pytest.mark.parametrize(("indent", "place"), [(None, "record 3"), (0, "line 13")])
def test_a_fault_is_placed_by_line_or_else_by_record(indent, place):
    with pytest.raises(DataError, match=f"results.csv, {place}: 'Di' is in this game twice"):
        games_in(json.dumps({"a1": [ONE, TWO], "a2": [{"winner": "Di", "loser": "Di"}]}, indent=indent))


def test_a_repeated_key_cannot_hide_games():
    with pytest.raises(DataError, match="same key twice"):
        games_in(f'{{"2026-03-01": [{json.dumps(ONE)}], "2026-03-01": [{json.dumps(TWO)}]}}')
