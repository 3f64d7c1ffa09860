import pytest

import elokit
from elokit import ElokitWarning, Game, UsageError
from tests.support import ROOT, run

START = {"Ann": 1800, "Bob": 1790, "Cy": 1500, "Di": 1400}


def test_the_last_opponent_is_avoided_unless_recent_is_zero():
    ratings = elokit.rate([Game.draw("Ann", "Bob")], start=START)
    assert elokit.match(ratings)["player"].to_list() == ["Ann", "Cy", "Bob", "Di"]
    assert elokit.match(ratings, ["di", "cy", "bob", "ann"], recent=0)["player"].to_list() == list(START)


def test_a_newcomer_plays_at_the_starting_rating_and_may_be_a_typo():
    with pytest.warns(ElokitWarning, match="'Anne' has no rating.*Did you mean 'Ann'"):
        table = elokit.match([Game.draw("Ann", "Bob")], ["Anne", "Bob"], start=START)
    assert table.select("player", "rating", "note").row(1) == ("Anne", 1500, "newcomer")


def test_where_newcomers_are_unrated_they_play_at_the_median():
    table = elokit.match([Game.draw("Ann", "Bob", date="2025-05-01")], ["Ann", "New"], "fide", start=START)
    assert table.select("player", "rating").row(1) == ("New", 1645)


def test_a_player_named_twice_and_rules_for_finished_ratings_are_refused():
    ratings = elokit.rate([Game.draw("Ann", "Bob")])
    with pytest.raises(UsageError, match="twice"):
        elokit.match(ratings, ["Ann", "ann"])
    with pytest.raises(UsageError, match="rules would do nothing"):
        elokit.match(ratings, rules="glicko2")


def even(a, b, count):
    return [Game.win(a, b, count=count), Game.win(b, a, count=count)]


def test_the_most_informative_pair_spans_the_weakest_link():
    votes = [*even("A", "B", 500), *even("B", "C", 500), *even("C", "D", 2), *even("D", "E", 500)]
    assert set(elokit.match(votes, rules="bradley-terry", informative=True)["player"]) == {"A", "E"}


def test_a_foregone_comparison_teaches_little():
    votes = [*even("A", "B", 10), Game.win("A", "C", count=40), Game.win("C", "A"), Game.win("B", "C", count=40)]
    table = elokit.match([*votes, *even("A", "D", 3), *even("B", "D", 4)], rules="bradley-terry", informative=True)
    assert "D" in table["player"]
    assert "C" not in table["player"]


@pytest.mark.parametrize("rules", ["elo", "glicko2", "weng-lin"])
def test_other_systems_choose_the_least_known_players(rules):
    games = [Game.draw("A", "B")] * 30 + [Game.draw("C", "A"), Game.draw("D", "B")]
    assert set(elokit.match(games, rules=rules, informative=True)["player"]) == {"C", "D"}


def test_a_heuristic_split_is_labelled():
    with pytest.warns(ElokitWarning, match="heuristic"):
        elokit.match(elokit.simulate(players=22, games=200)[0], teams=2)


def test_the_command_gives_team_player_and_rating():
    ladder = ROOT / "examples" / "ladder.csv"
    names = list(elokit.rate(ladder))[:4]
    rows = run("match", ladder, *names, "--teams", 2, "--together", "+".join(names[:2]), "--format", "csv").rows
    assert [(row["team"], row["player"]) for row in rows] == list(zip("1122", names, strict=True))
    assert float(rows[0]["rating"]) == elokit.rate(ladder)[names[0]].rating
    assert run("match", ladder, names[0]).code == 2
