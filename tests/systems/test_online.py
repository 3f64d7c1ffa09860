"""Partial play, leavers, bots, the rank that is shown, averaged ties, and the preset that has them all."""

import itertools
import random
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from pytest import approx

import elokit
from elokit import DataError, ElokitWarning, Game, Rater, RulesError, Side, Start, rate, rules
from tests.support import shared

SHARING = pytest.mark.parametrize("name", ["elo", "weng-lin", "kalman"])
UNSURE = pytest.mark.parametrize("name", ["glicko", "glicko2", "lichess", "weng-lin", "factor-graph", "kalman"])
ONLINE = Rater("online")


def changes(sides, chosen, **options):
    result = rate([Game(sides)], chosen, **options)
    for player in result:
        explanation = result.explain(player)
        assert sum(line.points or 0 for line in explanation.lines) == approx(explanation.change, abs=1e-9)
    return {player: result.explain(player).change for player in result}


def doubles(place=1, **first):
    return [Side(["a", "b"], place=place, **first), Side(["c", "d"], place=1.5)]


@SHARING
def test_a_share_of_one_changes_nothing_and_none_is_absence(name):
    assert changes(doubles(played=[1, 1], left=[False, False]), name) == changes(doubles(), name)
    room = [Side("gone", place=0, played=[0]), *doubles(played=[1, 0])]
    assert changes(room, name) == changes([Side("a", place=1), doubles()[1]], name)
    assert changes([Side("a", place=1), Side("b", place=2, played=[0])], name) == {}


@SHARING
def test_half_a_game_moves_half_as_far(name):
    moved = changes(doubles(played=[1, 0.5]), name)
    assert moved["b"] == approx(moved["a"] / 2, rel=1e-3)


@SHARING
@pytest.mark.parametrize("share", [0, 0.1, 1])
def test_quitting_costs_a_whole_defeat_however_early_and_whoever_wins(name, share):
    defeat = changes(doubles(place=2), name)["b"]
    for place in (1, 2):
        moved = changes(doubles(place, played=[1, share], left=[False, True]), rules(name, leaver_penalty=7))
        assert moved["b"] <= defeat * 0.9 - 7 if share < 1 else moved["b"] == approx(defeat - 7)
        assert (moved["a"] > 0) == (place == 1)


@SHARING
def test_what_quitting_costs_and_who_is_spared_are_settings(name):
    assert changes(doubles(2, left=[False, True]), rules(name, spare_team_mates=True))["a"] == 0
    assert changes(doubles(left=[False, True]), rules(name, leaver_loses=False)) == approx(changes(doubles(), name))
    assert rate([Game(doubles(left=[False, True]))], name)["b"].losses == 1


def test_other_systems_refuse_shares_or_say_that_they_ignore_them():
    with pytest.warns(ElokitWarning, match="ignores played and left"):
        assert changes(doubles(played=[1, 0.5], left=[True, False]), "glicko2") == changes(doubles(), "glicko2")
    with pytest.raises(DataError, match="no partial play"):
        rate([Game(doubles(played=[1, 0.5]))], "factor-graph")


def test_shares_and_leavers_are_read_from_a_row_for_each_player(tmp_path):
    head = "game,player,team,place,played,left\n1,a,x,1,,\n1,b,x,1,50%,yes\n1,c,y,2,1,no\n1,e,y,,0,\n"
    (tmp_path / "a.csv").write_text(head + "1,d,y,2,0.25,no\n")
    (game,) = elokit.read(tmp_path / "a.csv")
    assert [(side.played, side.left) for side in game.sides] == [((1, 0.5), (False, True)), ((1, 0.25), ())]
    (tmp_path / "b.csv").write_text(head + "1,d,y,2,1.5,no\n")
    with pytest.raises(DataError, match=r"6.*'1.5' under 'played'"):
        elokit.read(tmp_path / "b.csv")
    (tmp_path / "c.csv").write_text("game,player,place,played,left\n1,a,1,1,0\n1,b,2,12,4\n1,c,3,1,1\n")
    assert not any(side.played or side.left for side in elokit.read(tmp_path / "c.csv")[0].sides)


@pytest.mark.parametrize("name", ["elo", "online", "kalman", "glicko2"])
def test_a_bot_is_fixed_and_on_no_board(name):
    result = rate([Game.win("Ann", "Bot"), Game.win("bot", "Bob")], rules(name, fixed={"BOT": 1700}))
    rater = Rater(name)
    _, (bob,) = rater.rate([[rater.new(rating=1700, deviation=0)], [rater.new()]])
    assert (list(result), result["Bob"].rating) == (["Ann", "Bob"], bob.rating)
    assert (result.predict("Ann", "Bot")["rating"][1], result.explain("Bot").change) == (1700, 0)
    assert elokit.match(result, ["Ann", "Bot"]).filter(player="Bot")["rating"].to_list() == [1700]


def test_an_ignored_bot_leaves_the_room_and_an_unrated_one_is_warned_of():
    games = [Game.ranked("Bot", "a", "b", "c"), Game.win("a", "Bot"), Game.ranked("c", "Bot", "a")]
    people = [Game.ranked("a", "b", "c"), Game.win("c", "a")]
    chosen = rules("online", ignored=["Bot"])
    assert_frame_equal(rate(games, chosen).standings(), rate(people, "online").standings())
    assert elokit.backtest(games, [chosen], from_=1).predictions["expected"].to_list() == approx(
        elokit.backtest(people, ["online"], from_=1).predictions["expected"].to_list()
    )
    with pytest.warns(ElokitWarning, match="Bot cancelled 2 games"):
        rate(games, rules("elo", unrated=["Bot"]))


@UNSURE
def test_a_lucky_newcomer_does_not_outrank_a_veteran(name):
    start, games = [Start("Old", 1560, deviation=50)], [Game.win("New", "Other")]
    assert rate(games, name, start=start)["New"].rank == 1
    assert rate(games, rules(name, rank_by="lower"), start=start)["Old"].rank == 1
    new = rate(games, rules(name, placement_games=3, tiers={"Tin": 0}), start=start)["New"]
    assert (new.rank, new.tier, new.status.split(",")[0]) == (None, None, "placement")


def test_elo_has_no_lower_to_rank_by():
    with pytest.raises(RulesError, match="no deviation"):
        rules("elo", rank_by="lower")


@UNSURE
def test_decay_shows_while_idle_and_is_a_line_when_play_resumes(name):
    chosen = rules(name, decay_rate=2, decay_days=10, visible=True)
    games = [Game.win("a", "b", date="2026-01-01"), *[Game.win("a", "b", date=f"2026-01-{d}") for d in (21, 22)]]
    fresh, idle = rate(games[:1], chosen), rate(games[:1], chosen, as_of="2026-01-21")
    assert (idle["a"].rating, idle["a"].extra["decay"]) == approx((fresh["a"].rating - 20, -20))
    assert idle["b"].rating == fresh["b"].rating
    assert rate(games[:1], chosen, as_of="2030-01-01")["a"].rating == 1500
    result = rate(games, chosen)
    history = result.history().filter(player="a")
    assert history["decay"].to_list() == approx([0, -20, 0])
    assert history["visible_before"][1] == approx(idle["a"].extra["visible"])
    assert history["visible"][2] == result["a"].extra["visible"]
    assert any("Idle for 20 days" in line.text for line in result.explain("a", game=2).lines)


def test_saved_state_takes_on_a_visible_rank_later():
    first = rate([Game.win("a", "b")], "weng-lin")
    later = rate([Game.win("c", "d")], rules("weng-lin", visible=True), start=first)
    assert later["a"].extra["visible"] == later["a"].rating == first["a"].rating


@pytest.mark.parametrize(
    ("start", "places"), [([1500] * 6, [1, 2, 2, 2, 2, 6]), ([1400, 1650, 1500, 1800], [1, 2, 2, 4])]
)
def test_averaged_ties_are_the_mean_over_the_orders_that_they_might_have_had(start, places):
    start, chosen = dict(zip("abcdef", start, strict=False)), rules("weng-lin", tied_places="average")
    first, *tied, last = start
    orders = [[first, *order, last] for order in itertools.permutations(tied)]
    each = [rate([Game.ranked(order)], "weng-lin", start=start) for order in orders]
    sides = [Side(name, place=place) for name, place in zip(start, places, strict=True)]
    found = rate([Game(sides)], chosen, start=start)
    assert changes(sides, chosen, start=start) == approx(
        {name: sum(result[name].rating for result in each) / len(each) - start[name] for name in start}
    )
    assert found[last].deviation == approx((sum(r[last].deviation ** 2 for r in each) / len(each)) ** 0.5)


@pytest.mark.parametrize("places", [[1, 1, 3, 4, 5], [1, 1, 3], [1, 2, 2], [1, 1, 3, 3], [1, 1, 1, 4, 5], [1, 2, 2, 4]])
def test_weng_lin_warns_just_when_a_tie_inverts_the_order(places):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = rate([Game.ranked(list("abcde"[: len(places)]), places=places)], "weng-lin")
    ratings = [result[name].rating for name in "abcde"[: len(places)]]
    is_inverted = any(later > earlier + 1e-9 for earlier, later in itertools.pairwise(ratings))
    assert any("inverts" in str(each.message) for each in caught) == is_inverted


SKILLS = st.builds(ONLINE.new, rating=st.floats(500, 3000), deviation=st.floats(20, 300))


@given(st.lists(SKILLS, min_size=1, max_size=2), st.lists(SKILLS, max_size=6), st.data())
def test_online_nobody_gains_less_than_a_side_that_they_beat_from_the_same_start(team, others, data):
    teams = [team, team, *([other] * len(team) for other in others)]
    places = [data.draw(st.integers(1, 4)) for _ in teams]
    places[1] = places[0] + data.draw(st.integers(1, 2))
    winners, losers, *_ = ONLINE.rate(teams, places=places)
    assert all(winner.rating >= loser.rating for winner, loser in zip(winners, losers, strict=True))


@given(SKILLS, st.lists(st.tuples(SKILLS, st.booleans()), max_size=8))
def test_online_an_outright_win_never_lowers_the_visible_rank(me, games):
    for other, wins in games:
        (after,), _ = ONLINE.rate([[me], [other]], scores=[wins + 0, 0.5])
        assert not wins or after.to_dict()["visible"] >= me.to_dict()["visible"]
        me = after


def test_online_stays_in_a_usable_range_after_many_rooms():
    dice = random.Random(0)
    skills = [ONLINE.new()] * 60
    for _ in range(2000):
        room = sorted(dice.sample(range(60), dice.choice([2, 4, 10])), key=lambda p: dice.gauss(p, 15))
        for player, (skill,) in zip(room, ONLINE.rate([[skills[player]] for player in room]), strict=True):
            skills[player] = skill
    assert all(600 < skill.rating < 2400 for skill in skills)
    assert skills[0].rating > skills[-1].rating + 500


def test_online_forecasts_formula_1_about_as_well_as_elo():
    games = elokit.read(shared("data/f1/race_results.csv"), where="season>=1979", dnf="last")
    online, elo = (elokit.backtest(games, [name]).scores["log_loss"][0] for name in ("online", "elo"))
    assert online < elo + 0.01


@pytest.mark.parametrize("name", ["elo", "online", "kalman"])
def test_compiled_equals_interpreted_with_shares_and_leavers(name, monkeypatch):
    dice, games, chosen = random.Random(1), [], rules(name, fixed={"h": 1600}) if name == "online" else name
    for year in range(2000, 2030):
        players = dice.sample("abcdefgh", 6)
        shares = [{"played": [dice.choice([1, 0.5, 0]), 1], "left": [dice.random() < 0.2, False]} for _ in range(3)]
        sides = [Side(players[i::3], place=dice.randint(1, 3), **shares[i]) for i in range(3)]
        games.append(Game(sides, date=f"{year}-01-01"))
    histories = []
    for mode in ("never", "always"):
        monkeypatch.setenv("ELOKIT_COMPILE", mode)
        histories.append(rate(games, chosen).history())
    assert_frame_equal(*histories, check_exact=True)
