"""Games from a queue."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import elokit
from elokit import UsageError
from tests.support import ROOT, run


def seats(table):
    return {player: (game, team) for player, game, team in table.select("player", "game", "team").rows()}


def test_the_tolerance_widens_with_the_longest_wait_up_to_its_limit():
    ratings = {"Ann": 1500, "Bob": 1800}
    assert elokit.queue(ratings, {"Ann": 39, "Bob": 0})["note"].to_list() == ["waiting"] * 2
    assert seats(elokit.queue(ratings, {"Ann": 0, "Bob": 40})) == {"Bob": (1, 1), "Ann": (1, 2)}
    assert elokit.queue(ratings, {"Ann": 999, "Bob": 0}, max_tolerance=250)["game"].to_list() == [None, None]


def test_the_longest_wait_goes_first_and_gets_the_nearest():
    table = elokit.queue({"a": 1500, "b": 1510, "c": 1560}, {"a": 1, "b": 2, "c": 9})
    assert seats(table) == {"c": (1, 1), "b": (1, 2), "a": (None, None)}


def test_three_pairs_cannot_make_two_threes():
    ratings = dict.fromkeys("abcdefgh", 1500)
    assert elokit.queue(ratings, ["a+b", "c+d", "e+f"], team_size=3)["game"].null_count() == 6
    assert elokit.queue(ratings, ["a+b", "c+d", "e+f", "g", "h"], team_size=3)["game"].null_count() == 2


@given(st.lists(st.tuples(st.integers(1, 3), st.integers(1300, 1700), st.integers(0, 30)), max_size=12))
def test_games_are_full_and_even_and_none_is_left_to_make(entries):
    parties = {tuple(f"{i}.{n}" for n in range(size)): entry for i, (size, *entry) in enumerate(entries)}
    ratings = {name: rating for party, (rating, _) in parties.items() for name in party}
    seat = seats(elokit.queue(ratings, {party: waited for party, (_, waited) in parties.items()}, team_size=3))
    assert seat.keys() == ratings.keys()
    assert all(len({seat[name] for name in party}) == 1 for party in parties)

    def gaps(group):
        """Of every split into two threes."""
        teams = [team for n in (1, 2, 3) for team in combinations(group, n) if sum(map(len, team)) == 3]
        total = sum(ratings[name] for party in group for name in party)
        return [abs(total - 2 * sum(ratings[name] for party in team for name in party)) for team in teams]

    def is_game(group):
        own, waits = zip(*map(parties.get, group), strict=True)
        return sum(map(len, group)) == 6 and max(own) - min(own) <= 100 + 5 * max(waits) and bool(gaps(group))

    for game in {game for game, _ in seat.values() if game}:
        group = [party for party in parties if seat[party[0]][0] == game]
        one, other = ([ratings[name] for name in seat if seat[name] == (game, team)] for team in (1, 2))
        assert (is_game(group), len(one), abs(sum(one) - sum(other))) == (True, 3, min(gaps(group)))
    left = [party for party in parties if seat[party[0]][0] is None]
    assert not any(is_game(group) for n in range(2, 7) for group in combinations(left, n))


@pytest.mark.parametrize(
    ("waiting", "words"), [(["a", "a"], "twice"), (["a+b"], "party of 2"), ({"a": -1}, "0 or more"), (["z"], "'?z")]
)
def test_a_faulty_queue_is_refused(waiting, words):
    with pytest.raises(UsageError, match=words):
        elokit.queue({"a": 1, "b": 2}, waiting)


def test_the_command_takes_parties_and_waits():
    arguments = ["ilka+Wren=60", "Bram=5", "Tovi", "Nobody+Else+Here=1", "--team-size", 3, "--format", "csv"]
    outcome = run("queue", ROOT / "examples" / "ladder.csv", *arguments)
    assert [row["note"] for row in outcome.rows].count("waiting") == 1
    assert {row["team"] for row in outcome.rows if row["player"] in ("Ilka", "Wren")} == {"1"}
    assert "newcomers" in outcome.err
