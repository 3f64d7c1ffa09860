from itertools import combinations, product

import numpy as np
import pytest
from pytest import approx

from elokit import UsageError
from elokit.matchmaking.arrange import arrange


def named(ratings):
    return {f"p{index}": float(rating) for index, rating in enumerate(ratings)}


def groups(arrangement):
    rows = list(zip(arrangement.table["team"], arrangement.table["player"], strict=True))
    return [{name for team, name in rows if team == number} for number in dict.fromkeys(arrangement.table["team"])]


def gap(arrangement):
    return np.ptp(arrangement.table["average"])


def pairings(names):
    if not names:
        yield []
    for other in names[1:]:
        for rest in pairings([name for name in names[1:] if name != other]):
            yield [(names[0], other), *rest]


def test_the_split_that_a_greedy_search_misses():
    ratings = named([700, 783, 843, 953, 1100, 1253, 1360, 1593, 1904, 2599])
    first, second = (sum(ratings[name] for name in team) for team in groups(arrange(ratings, team_count=2)))
    assert abs(first - second) == 4


@pytest.mark.parametrize("seed", range(40))
def test_teams_are_as_fair_as_trying_every_split(seed, monkeypatch):
    monkeypatch.setattr("elokit.matchmaking.constraints.Constraints.improved", lambda self, group, cost: group)
    monkeypatch.setattr("elokit.matchmaking.teams.attempts", lambda players: 1)  # Leaves it all to the exact search.
    monkeypatch.setattr("elokit.matchmaking.teams._STEPS_BEFORE_TIGHTENING", seed % 4)
    random = np.random.default_rng(seed)
    size, count = int(random.integers(6, 9)), int(random.integers(2, 5))
    values = random.normal(1500, 200, size).round(-2 if seed % 2 else 2)
    splits = np.array(list(product(range(count), repeat=size)))
    members = splits[:, :, None] == np.arange(count)
    allowed = np.ptp(members.sum(axis=1), axis=1) <= 1
    wishes = {}
    if seed % 3 == 0:
        wishes = {"together": ["p0+p1"], "apart": [["p1", "p2"]]}
        allowed &= (splits[:, 0] == splits[:, 1]) & (splits[:, 1] != splits[:, 2])
    averages = (members[allowed] * values[:, None]).sum(axis=1) / members[allowed].sum(axis=1)
    assert gap(arrange(named(values), team_count=count, **wishes)) == approx(np.ptp(averages, axis=1).min())


def test_twenty_players_are_split_exactly():
    values = np.random.default_rng(0).normal(1500, 200, 20)
    totals = values[np.array(list(combinations(range(20), 10)))].sum(axis=1)
    found = arrange(named(values), team_count=2)
    assert found.is_exact
    assert gap(found) == approx(np.abs(2 * totals - values.sum()).min() / 10, abs=1e-8)


def test_a_larger_split_is_good_and_says_that_it_is_not_proven():
    ratings = named(np.random.default_rng(1).normal(1500, 200, 41))
    found = arrange(ratings, team_count=4, together=["p0+p1", "p1+p2"], apart=["p0+p3+p4+p5"])
    assert not found.is_exact
    assert "may exist" in found.summary
    assert gap(found) < 1
    assert sorted(map(len, groups(found))) == [10, 10, 10, 11]
    assert any({"p0", "p1", "p2"} <= team for team in groups(found))
    assert all(len(team & {"p0", "p3", "p4", "p5"}) == 1 for team in groups(found))


@pytest.mark.parametrize("seed", range(20))
def test_pairs_are_the_closest_that_avoid_a_rematch(seed):
    random = np.random.default_rng(seed)
    ratings = named(np.sort(random.normal(1500, 200, 8)))
    played = [("p0", "p1"), ("p2", "p3"), ("p4", "p5"), ("p6", "p7"), ("p1", "p2"), ("p3", "p5")]
    fresh = [pairs for pairs in pairings(list(ratings)) if not set(pairs) & set(played)]
    best = min(fresh, key=lambda pairs: sum((ratings[a] - ratings[b]) ** 2 for a, b in pairs))
    found = arrange(ratings, games=[[[a], [b]] for a, b in played])
    assert set(map(frozenset, groups(found))) == set(map(frozenset, best))


def test_a_rematch_that_cannot_be_avoided_is_the_oldest_and_is_noted():
    games = [[[a], [b]] for a, b in ("AB", "CD", "AC", "BD", "AD", "BC")]
    found = arrange({"A": 1800, "B": 1790, "C": 1210, "D": 1200}, games=games)
    assert groups(found) == [{"A", "D"}, {"B", "C"}]
    assert found.table["note"][0] == "rematch with D"


@pytest.mark.parametrize("size", [3, 5, 7])
def test_sitting_out_goes_round(size):
    ratings, games, rested = named(1500 + 37 * np.arange(size) ** 2), [], []
    for _ in range(size):
        *pairs, (resting,) = groups(arrange(ratings, games=games))
        games = [[[name] for name in pair] for pair in pairs] + games
        rested.append(resting)
    assert sorted(rested) == sorted(ratings)


def test_a_large_field_is_paired_with_wishes_and_no_rematch():
    ratings = named(2000 - 7 * np.arange(101))
    games = [[[f"p{i}"], [f"p{i + 1}"]] for i in range(0, 100, 2)]
    family = [f"p{i}" for i in range(30, 55)]
    found = arrange(ratings, games=games, together=["p3+p90"], apart=[family])
    assert set(found.table["note"]) == {"", "sits out"}
    assert {"p3", "p90"} in groups(found)
    assert all(len(pair & set(family)) < 2 for pair in groups(found))


def test_rooms_are_even_in_size_and_close_in_rating():
    found = arrange(named([2000, 1990, 1980, 1970, 1500, 1490, 1480, 1000, 990, 980]), size=4)
    assert groups(found) == [{"p0", "p1", "p2", "p3"}, {"p4", "p5", "p6"}, {"p7", "p8", "p9"}]


def test_rooms_are_mixed_after_a_game():
    ratings = named(1500 + np.arange(9))
    before = groups(arrange(ratings, size=3))
    after = groups(arrange(ratings, size=3, games=[[[name] for name in room] for room in before]))
    assert all(len(old & new) == 1 for old in before for new in after)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"team_count": 5}, "cannot arrange 4 players"),
        ({"team_count": 1}, "teams is 1"),
        ({"team_count": 2, "size": 2}, "one of the two"),
        ({"team_count": 2, "together": ["p0+p1+p2"]}, "cannot all be kept"),
        ({"team_count": 2, "apart": ["p0+p1+p2"]}, "cannot all be kept"),
        ({"together": ["p0+p1"], "apart": ["p1+p0"]}, "cannot all be kept"),
        ({"together": ["p0+Zed"]}, "'Zed', who is not among"),
        ({"apart": ["p0"]}, "two or more"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(UsageError, match=message):
        arrange(named([1, 2, 3, 4]), **options)
