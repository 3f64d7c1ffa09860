"""Ratings in memory and ratings in a database answer alike."""

import random

import pytest
from polars.testing import assert_frame_equal

import elokit
from elokit import Game

NAMES = ["Ann", "Bob", "Cy", "Di+Ed"]


def season(pools):
    chance = random.Random(3)
    scores = [{name: chance.randint(0, 2) for name in chance.sample(NAMES, 2)} for _ in range(24)]
    return [
        Game.scored(score, id=f"g{day}", date=f"2025-01-{day:02}", pool=pools[day % len(pools)])
        for day, score in enumerate(scores, 1)
    ]


@pytest.mark.parametrize("rules", ["elo", "glicko", elokit.rules("elo", pool_weight=0.5)])
def test_both_holders_give_the_same_answers(rules, tmp_path):
    games = season(["Blitz", "Rapid"])
    ratings = elokit.rate(games, rules)
    with elokit.League.open(tmp_path / "league.db", rules=rules) as league:
        league.record(games)
        assert_frame_equal(league.standings(limit=3, offset=2), ratings.standings()[2:5])
        for pool in ("blitz", "RAPID"):
            own = ratings.pool(pool)
            assert league.rating("ann", pool=pool) == own["ann"]
            for sides in (["ann", "di+ed"], ["Cy", "Bob"]):
                assert_frame_equal(league.predict(*sides, pool=pool), own.predict(*sides))
            columns = ["game", "date", "side", "player", "place", "score", "before", "expected", "after", "change"]
            stored, replayed = (table.select(columns).rows() for table in (league.history(pool=pool), own.history()))
            assert sorted(stored) == sorted(replayed)


def test_both_holders_ask_for_a_pool_in_the_same_words(tmp_path):
    games = season(["Blitz", "Rapid"])
    with elokit.League.open(tmp_path / "league.db") as league:
        league.record(games)
        for ask in (elokit.rate(games).__getitem__, league.rating):
            with pytest.raises(elokit.UsageError, match=r"choose a pool \(`pool=\.\.\.`.*: Blitz and Rapid\."):
                ask("Ann")


def test_ids_that_differ_in_case_stay_apart_in_answers_and_on_a_site(tmp_path):
    games = [Game.win("aB", "Ab", exact_names=True)]
    rules = elokit.rules("elo", k=20)
    ratings = elokit.rate(games, rules)
    assert (ratings["aB"].rating, ratings["Ab"].rating, "ab" in ratings) == (1510, 1490, False)
    assert ratings.history("Ab")["change"].to_list() == [ratings.explain("Ab").change] == [-10]
    assert ratings.predict("Ab", "aB")["rating"].to_list() == [1490, 1510]
    elokit.site(ratings, tmp_path / "site")
    assert len({page.name.lower() for page in (tmp_path / "site" / "players").iterdir()}) == 2
