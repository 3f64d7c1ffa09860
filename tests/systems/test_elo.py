"""Textbook figures, each option, and the mistakes that other tools have shipped."""

import math

import pytest
from pytest import approx

from elokit import ElokitWarning, Game, Side, Start, calc, rate, rules

AT_1000 = rules("elo", start=1000)


def changes(ratings, preset="elo", **options):
    return calc(ratings, preset, **options)["change"].to_list()


def ratings_of(games, chosen=AT_1000, **options):
    result = rate(games, chosen, **options)
    return {name: result[name].rating for name in result}


@pytest.mark.parametrize(("lead", "expected"), [(0, 0.50), (100, 0.64), (150, 0.70), (200, 0.76), (400, 0.91)])
def test_a_lead_gives_the_textbook_expectation(lead, expected):
    assert calc([1500 + lead, 1500])["expected"][0] == approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("settings", "ratings", "scores", "change"),
    [
        ({"k": 20}, [1500, 1700], [1, 0], 15.19),
        ({"k": 20}, [1500, 1300], [1, 0], 4.81),
        ({"k": 20}, [1500, 1700], [1, 1], 5.19),
        ({"k": 48, "rounded": True}, [1000, 1150], [1, 0], 34),
        ({"k": 48, "rounded": True}, [1000, 1150], [0, 1], -14),
        ({"rounded": True}, [1000, 1100], [0, 0], 4),
        ({"home": 100}, [1900, 2000], [1, 1], 0),
        ({"k": 25}, [1000, 1000], [1, 0], 12.5),
        ({"cap": 400}, [2500, 1500], [1, 0], 32 / 11),
    ],
)
def test_a_duel_pays_what_the_textbook_says(settings, ratings, scores, change):
    assert changes(ratings, rules("elo", **settings), scores=scores) == approx([change, -change], abs=0.005)


def test_the_home_bonus_is_off_on_neutral_ground():
    with pytest.warns(ElokitWarning, match="home does nothing"):
        assert calc([1900, 2000], rules("elo", home=100), neutral=True)["expected"][0] == approx(0.36, abs=0.005)


@pytest.mark.parametrize(
    ("ratings", "games", "expected"),
    [
        ([1100, 1000, 1000, 950], [60, 20, 5, 30], [8, 6, -7, -12]),
        ([1000, 1300, 1100, 1050], [20, 60, 20, 20], [22, -3, -5, -13]),
        ([1000] * 10, [0] * 10, [24, 19, 13, 8, 3, -3, -8, -13, -19, -24]),
    ],
)
def test_party_rooms(ratings, games, expected):
    assert changes(ratings, "party", games=games) == expected


@pytest.mark.parametrize(("games", "k"), [(0, 48), (9, 48), (10, 32), (49, 32), (50, 24)])
def test_party_k_steps_down_with_games_played(games, k):
    assert changes([1000, 1000], "party", games=[games, games])[0] == k / 2


@pytest.mark.parametrize(
    ("rating", "tier"),
    [(-5, "Rookie"), (1049, "Rookie"), (1050, "Regular"), (1150, "Sharp"), (1300, "Elite"), (1500, "Legend")],
)
def test_party_tiers(rating, tier):
    assert rate([], "party", start={"Ann": rating})["Ann"].tier == tier


def test_a_game_with_the_house_counts_for_nobody():
    result = rate([Game.win("Ann", "Bob"), Game.ranked(["Bob", "house", "Ann"])], "party")
    assert [(name, result[name].rating, result[name].games) for name in result] == [("Ann", 1024, 1), ("Bob", 976, 1)]
    assert result.history("Ann").select("before", "expected", "after").rows() == [(1000, 0.5, 1024), (1024, None, 1024)]


def test_a_forfeit_is_not_rated():
    assert ratings_of([Game.win("A", "B"), Game.win("B", "A", forfeit=True)]) == {"A": 1016, "B": 984}


def test_a_team_plays_at_its_mean_and_each_member_has_their_own_k():
    start = [Start("A", 1400, k=10), Start("B", 1600), Start("C", 1700)]
    after = ratings_of([Game.win(["A", "B"], "C")], "elo", start=start)
    surprise = 1 - 0.240253
    assert after == approx({"A": 1400 + 10 * surprise, "B": 1600 + 32 * surprise, "C": 1700 - 32 * surprise})


def test_k_by_rating():
    assert changes([2400, 2400], rules("elo", k_from_rating={2100: 24, 2400: 16})) == [8, -8]
    assert changes([2399, 2399], rules("elo", k_from_rating={2100: 24, 2400: 16})) == [12, -12]


def test_a_season_reverts_once_however_many_were_missed():
    games = [Game.win("A", "B", season="1"), Game.draw("C", "D", season="2"), Game.draw("A", "C", season="3")]
    assert rate(games, rules("elo", reversion=0.25)).history("A")["before"].to_list() == [1500, 1512]


@pytest.mark.parametrize(("settings", "second"), [({"rounded": True}, 1511), ({"floor": 1514, "start": 1514}, 1514)])
def test_rounding_and_floors_apply_to_reversion(settings, second):
    games = [Game.win("A", "B", season="1"), Game.win("A", "B", season="2")]
    mean = 1000 if "floor" in settings else 1500  # Unrounded, 1516 reverts to 1511.2; with no floor, 1530 to 1371.
    assert rate(games, rules("elo", reversion=0.3, mean=mean, **settings)).history("A")["before"][1] == second


def test_a_dated_start_takes_the_place_of_reversion():
    games = [Game.win("A", "B", season="1", date="2025-03-01"), Game.win("A", "B", season="2", date="2026-03-01")]
    history = rate(games, rules("elo", reversion=0.5), start=[Start("A", 1300, date="2026-01-01")]).history()
    assert history["before"].to_list() == [1500, 1500, 1300, 1492]


def test_a_start_dated_after_the_last_game_waits_for_its_day():
    games, start = [Game.win("A", "B", date="2026-03-01")], [Start("A", 1300, date="2026-06-01")]
    assert ratings_of(games, start=start)["A"] == 1016
    assert ratings_of(games, start=start, as_of="2026-06-01")["A"] == 1300
    assert ratings_of([Game.draw("A", "C", date="2026-07-01")], start=rate(games, AT_1000, start=start))["A"] > 1280


def test_an_earned_floor_is_the_peak_less_200_cut_to_a_hundred():
    start = [Start("A", 1705, peak=1941), Start("B", 1705)]
    assert ratings_of([Game.win("B", "A")], rules("elo", earned_floor=200), start=start) == {"B": 1721, "A": 1700}


def test_a_provisional_rating_is_the_performance_and_then_elo_takes_over():
    start = {"X": 1400, "Y": 1600, "Z": 1800, "W": 1600}
    games = [Game.win("New", "X"), Game.draw("New", "Y"), Game.win("Z", "New"), Game.win("New", "W")]
    result = rate(games, rules("elo", performance_games=3), start=start)
    assert result.history("New")["after"].to_list() == [1800, 1700, 1600, 1616]
    assert result["New"].peak == 1616


def test_an_inactive_player_leaves_the_ranking_and_keeps_the_rating():
    games = [Game.win("A", "B", date="2026-01-01"), Game.win("B", "C", date="2026-01-30")]
    chosen = rules("elo", inactive_days=30, provisional_games=0)
    assert rate(games, chosen)["A"].rank == 1
    idle = rate(games, chosen, as_of="2026-01-31")
    assert (idle["A"].rank, idle["A"].rating, idle["A"].status, idle["B"].rank) == (None, 1516, "inactive", 1)


def test_pools_are_rated_and_ranked_apart():
    result = rate([Game.win("A", "B", pool="blitz"), Game.win("B", "A", pool="rapid")])
    assert result.standings().select("pool", "rank", "player", "rating").rows() == [
        ("blitz", 1, "A", 1516),
        ("blitz", 2, "B", 1484),
        ("rapid", 1, "B", 1516),
        ("rapid", 2, "A", 1484),
    ]
    assert result.pool("Rapid")["A"].rating == 1484


def test_the_visible_rank_holds_its_tier_until_the_margin_is_passed():
    chosen = rules("party", visible=True, visible_margin=25)
    start = [Start("A", 1055, games=99), Start("B", 1055, games=99)]
    held = rate([Game.win("B", "A")], chosen, start=start)["A"]
    assert (held.rating, held.extra["visible"], held.tier) == (1043, 1050, "Regular")
    dropped = rate([Game.win("B", "A")] * 3, chosen, start=start)["A"]
    assert (dropped.rating, dropped.extra["visible"], dropped.tier) == (1022, 1022, "Rookie")  # -12, -11, -10


def test_the_visible_rank_never_falls_on_an_outright_win():
    games = [Game.win("A", "B", season="1"), Game.win("A", "B", season="2")]
    player = rate(games, rules("elo", visible=True, reversion=0.5), start={"A": 2000})["A"]
    assert player.rating < 1800 < 2000 < player.extra["visible"]


def test_nil_all_is_a_draw():
    assert ratings_of([Game.scored({"A": 0, "B": 0})]) == {"A": 1000, "B": 1000}


@pytest.mark.parametrize("winner", range(5))
def test_ties_do_not_depend_on_listing_order(winner):
    places = [1 if side == winner else 2 for side in range(5)]
    assert changes([1000] * 5, places=places) == [16 if side == winner else -4 for side in range(5)]


def test_a_big_room_is_not_frozen():
    moved = changes([1000] * 64)
    assert (moved[0], moved[1], moved[-1]) == approx((16, 15.49, -16), abs=0.005)


def test_the_floor_holds_quietly():
    assert calc([105, 105], rules("elo", floor=100))["after"].to_list() == [121, 100]


def test_a_lower_score_never_earns_more():
    moved = changes([1000] * 6, scores=[9, 8, 8, 7, 6, 5])
    assert moved == sorted(moved, reverse=True)
    assert moved[1] == approx(moved[2])


@pytest.mark.parametrize("margin", ["football", "nfl", "nba"])
def test_a_bigger_win_never_earns_less(margin):
    gains = [changes([1000, 1000], rules("elo", margin=margin), scores=[n, 0])[0] for n in (0.5, 1, 2, 2.5, 10, 100)]
    assert gains == sorted(gains)


@pytest.mark.parametrize("preset", ["elo", "party", "world-football", "fifa", "nfl", "nba", "tennis"])
@pytest.mark.parametrize("gap", [1250, 2200, 8000, 1_000_000])
def test_a_huge_upset_stays_finite(preset, gap):
    winner, loser = changes([1000, 1000 + gap], preset, scores=[1, 0], neutral=True)
    assert math.isfinite(winner + loser)
    assert winner > 0 > loser


def test_a_retry_is_rated_once_and_a_rematch_twice():
    assert ratings_of([Game.win("A", "B", id="g1")] * 3) == {"A": 1016, "B": 984}
    assert ratings_of([Game.win("A", "B")] * 2)["A"] == approx(1030.53, abs=0.005)


def test_games_are_rated_by_date_whatever_the_order_of_entry():
    games = [Game.win("A", "B", date="2026-03-02"), Game.win("B", "A", date="2026-03-01")]
    assert ratings_of(games) == approx({"A": 1001.47, "B": 998.53}, abs=0.005)


def test_groups_that_never_meet_are_named():
    with pytest.warns(ElokitWarning, match=r"never meet.*\(A and B\), \(C and D\)"):
        rate([Game.win("A", "B"), Game.win("C", "D")])


def test_a_shootout_is_a_draw_unless_the_rules_say_otherwise():
    game = Game([Side("A", score=1, shootout=True), Side("B", score=1)])
    assert ratings_of([game]) == {"A": 1000, "B": 1000}
