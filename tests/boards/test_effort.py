from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import elokit
from elokit.systems.loader import from_document

DAY = "2026-05-04"
PAY = {"report": 10, "repair": 15, "confirm": 2, "back": 1}


def effort(*rows, window="all", **settings):
    header = ["time", "player", "action", "item", "struck"][: len(rows[0])]
    return elokit.board(pl.DataFrame(rows, header, orient="row"), elokit.rules("effort", **settings), window=window)


def column(board, name="points"):
    return dict(board.standings().select("player", name).iter_rows())


def test_what_each_action_pays():
    assert column(effort(*[(DAY, action, action, "x") for action in PAY])) == PAY


def test_the_same_action_on_the_same_item_counts_once():
    assert column(effort((DAY, "Ann", "repair", "x"), ("2026-06-01", "Ann", "Repair", " X"))) == {"Ann": 15}


def test_only_the_first_report_counts_and_the_second_reporter_may_confirm_it():
    board = effort((DAY, "Ann", "report", "x"), (DAY, "Bob", "report", "x"), (DAY, "Bob", "confirm", "x"))
    assert column(board) == {"Ann": 10, "Bob": 2}
    assert "someone else was first" in board.explain("Bob")["reason"][0]


@pytest.mark.parametrize("order", [("report", "confirm", "back"), ("confirm", "back", "report")])
def test_confirming_or_backing_ones_own_report_earns_nothing(order):
    assert column(effort(*[(DAY, "Ann", action, "x") for action in order])) == {"Ann": 10}


def test_each_action_counts_20_times_in_a_local_day():
    late = [("2026-05-04T22:30Z", "Ann", action, f"a{n}") for action in ("back", "confirm") for n in range(25)]
    later = [("2026-05-04T23:30Z", "Ann", "back", f"b{n}") for n in range(5)]
    assert column(effort(*late, *later)) == {"Ann": 20 + 40}
    assert column(effort(*late, *later, timezone="Europe/London")) == {"Ann": 20 + 40 + 5}
    assert column(effort(*late, *later, daily_limit=None)) == {"Ann": 30 + 50}


def test_what_does_not_count_uses_none_of_the_daily_limit():
    assert column(effort(*[(DAY, "Ann", "back", item) for item in "aaabc"], daily_limit=2)) == {"Ann": 2}


def test_a_struck_report_frees_the_item_for_others_only():
    board = effort(
        (DAY, "Ann", "report", "x", True),
        (DAY, "Ann", "report", "x", False),
        (DAY, "Ann", "confirm", "x", False),
        (DAY, "Bob", "report", "x", False),
    )
    assert column(board) == {"Bob": 10}
    assert board.explain("Ann")["reason"][0] == "struck out"


def test_a_banned_player_earns_nothing_and_stands_in_nobodys_way():
    board = effort((DAY, "Ann", "report", "x"), (DAY, "Bob", "report", "x"), banned=["ann"])
    assert column(board) == {"Bob": 10}
    assert board.explain("Ann")["reason"].to_list() == ["the player is banned"]


def test_a_farmer_earns_no_more_than_the_rules_allow(tmp_path):
    honest = [f"{DAY}T08:00Z,Hana,report,real-{n}" for n in range(3)]
    duplicates = [f"{DAY}T09:00Z,Farmer,report,REAL-{n}" for n in range(3)]
    own = [f"{DAY}T10:00Z,farmer,{action},mine" for action in ("report", "confirm", "back") for _ in range(50)]
    flood = [f"{DAY}T11:00Z,FARMER ,back,cheap-{n}" for n in range(500)]
    path = tmp_path / "farm.csv"
    path.write_text("\n".join(["time,player,action,item", *honest, *duplicates, *own, *flood]))
    board = elokit.board(path, "effort")
    assert column(board) == {"Hana": 30, "Farmer": 10 + 20}
    lines = board.explain("Farmer")
    assert (lines.height, lines["counted"].sum(), lines["reason"].null_count()) == (653, 21, 21)


def test_there_are_seven_levels_and_ten_badges():
    rules = elokit.rules("effort")
    levels = list(rules.levels)
    assert (len(levels), levels[0], levels[-1], len(rules.badges)) == (7, "New Citizen", "Civic Champion", 10)


def test_each_level_begins_at_its_threshold():
    levels = elokit.rules("effort").levels
    amounts = [max(points - short, 0) for points in levels.values() for short in (0, 1)]
    frame = pl.DataFrame({"time": DAY, "player": [f"p{n}" for n in range(14)], "amount": amounts})
    rules = elokit.rules("effort", actions={"walk": {"per_amount": 1, "once_per_item": False}})
    found, names = column(elokit.board(frame, rules), "level"), list(levels)
    assert [found[f"p{n}"] for n in range(0, 14, 2)] == names
    assert [found[f"p{n}"] for n in range(3, 14, 2)] == names[:-1]


@pytest.mark.parametrize(
    ("badge", "action", "needed"),
    [
        ("First Report", "report", 1),
        ("Sharp Eye", "report", 25),
        ("First Repair", "repair", 1),
        ("Fixer", "repair", 10),
        ("Fact Checker", "confirm", 25),
        ("Supporter", "back", 25),
        ("Century", "report", 10),
        ("Thousand Club", "report", 100),
        ("Full Week", "back", 7),
        ("Full Month", "back", 30),
    ],
)
def test_a_badge_is_earned_at_its_condition_and_not_before(badge, action, needed):
    days = [datetime(2026, 1, 1, 12) + timedelta(days=n) for n in range(needed)]
    rows = [(day, name, action, f"{name}{day}") for name, own in (("Ann", days), ("Bob", days[1:])) for day in own]
    badges = column(effort(*rows, window="day"), "badges")
    assert badge in badges["Ann"].split(", ")
    assert badge not in badges.get("Bob", "")


def test_a_step_challenge_needs_only_a_rules_file(tmp_path):
    rules = tmp_path / "steps.toml"
    rules.write_text(
        'system = "effort"\n[actions.walk]\nper_amount = 0.01\nonce_per_item = false\ndaily_amount = 20000\n'
        "[badges]\nFar = {amount = 25000}\nToo-far = {amount = 25001}"
    )
    steps = {"date": [DAY, DAY, DAY, "2026-05-05"], "name": "Jo", "steps": [15_000, 8_000, 100, 5_000]}
    board = elokit.board(pl.DataFrame(steps), rules)
    assert board.lines().select("points", "counted").rows() == [(150, True), (50, True), (0, False), (50, True)]
    assert column(board, "badges") == {"Jo": "Far"}
    assert "0.01 points for each unit" in board.rules.in_words()[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"actions": {}},
        {"actions.back.not_own": "reprot"},
        {"actions.back.points": -1},
        {"badges": {"Odd": {"action": "fly", "count": 1}}},
        {"badges": {"Free": {}}},
        {"levels": {"a": 1, "b": 1}},
        {"timezone": "Mars/Olympus"},
        {"week_starts": "someday"},
    ],
)
def test_senseless_settings_are_refused(settings):
    with pytest.raises(elokit.RulesError):
        elokit.rules("effort", **settings)


@pytest.mark.parametrize("name", ["points", "league-table", "effort", "ward-scorecard"])
def test_a_preset_survives_being_written_out(name, tmp_path):
    rules = elokit.rules(name)
    (tmp_path / "copy.toml").write_text(rules.to_toml(), encoding="utf-8")
    assert elokit.rules(tmp_path / "copy.toml") == from_document(rules.document(), name) == rules


def one_at_a_time(rows, limit, zone):
    """The rules as a person would apply them, line by line."""
    rows = sorted(rows, key=lambda row: row[0])
    reporter = {item: player for _, player, action, item in reversed(rows) if action == "report"}
    done, today, totals = set(), Counter(), Counter()
    for time, player, action, item in rows:
        is_repeat, is_own = (player, action, item) in done, reporter.get(item) == player
        done.add((player, action, item))
        if is_repeat or (action == "report" and not is_own) or (action in ("confirm", "back") and is_own):
            continue
        today[key := (player, action, time.astimezone(ZoneInfo(zone)).date())] += 1
        totals[player] += PAY[action] * (today[key] <= limit)
    return dict(totals)


@given(
    st.lists(
        st.tuples(
            st.integers(0, 60).map(lambda hours: datetime(2026, 3, 28, tzinfo=UTC) + timedelta(hours=hours)),
            st.sampled_from(["Ann", "Bob"]),
            st.sampled_from(list(PAY)),
            st.sampled_from("uvwxyz"),
        ),
        min_size=10,
        max_size=80,
    ),
    st.integers(1, 3),
    st.sampled_from(["UTC", "Europe/Berlin", "Asia/Kathmandu", "America/St_Johns"]),
)
def test_any_history_counts_as_it_would_line_by_line(rows, limit, zone):
    board = effort(*rows, daily_limit=limit, timezone=zone)
    assert column(board) == one_at_a_time(rows, limit, zone)
    assert board.lines().height == len(rows)
    for window in ("all", "day"):
        for player, points in column(board.over(window)).items():
            assert board.over(window).explain(player)["points"].sum() == points
