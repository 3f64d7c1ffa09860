from datetime import date

import polars as pl
import pytest

import elokit

HEADER = ["time", "player", "item", "correct", "seconds"]


def race(*rows, window="all", as_of=None, **settings):
    frame = pl.DataFrame(rows, HEADER, orient="row", strict=False)
    return elokit.board(frame, elokit.rules("points", **settings), window=window, as_of=as_of)


def column(board, name="points"):
    return dict(board.standings().select("player", name).iter_rows())


def answers_at(*times):
    return [(time, "Ann", f"q{number}", True, 10) for number, time in enumerate(times)]


@pytest.mark.parametrize(("seconds", "points"), [(0, 150), (2.5, 137.5), (5, 125), (10, 100), (60, 100), (None, 100)])
def test_the_bonus_falls_in_a_line_from_50_to_nothing_at_ten_seconds(seconds, points):
    assert column(race(("2026-03-02", "Ann", "q", True, seconds))) == {"Ann": points}


def test_a_wrong_answer_earns_nothing_however_fast():
    assert column(race(("2026-03-02", "Ann", "q", False, 0))) == {"Ann": 0}


def test_the_bonus_can_be_turned_off():
    board = race(("2026-03-02", "Ann", "q", True, 0), bonus=0)
    assert column(board) == {"Ann": 100}
    assert "bonus" not in " ".join(board.rules.in_words())


def test_the_first_attempt_is_the_earliest_whatever_the_order_or_spelling():
    board = race(("2026-03-02T10:05Z", "ann ", "Q1", True, 0), ("2026-03-02T10:00Z", "Ann", "q1", False, 4))
    assert board.standings()["points"].to_list() == [0]
    assert board.explain("ANN")["counted"].to_list() == [True, False]


@pytest.mark.parametrize("window", ["day", "week", "month"])
def test_an_answer_replayed_in_a_later_window_earns_nothing_there(window):
    board = race(
        ("2026-02-10", "Ann", "q1", True, 10),
        ("2026-03-10", "Ann", "q1", True, 0),
        ("2026-03-10", "Bob", "q1", True, 10),
        window=window,
    )
    assert column(board) == {"Bob": 100}
    assert board.explain("Ann").select("points", "counted").rows() == [(0, False)]
    assert "replay" in board.explain("Ann")["reason"][0]
    assert column(board.over("all")) == {"Ann": 100, "Bob": 100}


def test_equal_points_go_to_the_lower_total_time_and_then_share_a_rank():
    times = {"Slow": 30, "Bea": 20, "Al": 20, "Quick": 11}
    board = race(*[("2026-03-02", name, "q", True, seconds) for name, seconds in times.items()])
    assert board.standings().select("rank", "player").rows() == [(1, "Quick"), (2, "Al"), (2, "Bea"), (4, "Slow")]


def test_the_order_of_addition_breaks_no_tie():
    times = {"Ann": [0.1, 0.2, 0.3], "Bob": [0.3, 0.2, 0.1]}
    rows = [("2026-03-02", name, f"q{n}", True, s) for name, own in times.items() for n, s in enumerate(own)]
    assert column(race(*rows), "rank") == {"Ann": 1, "Bob": 1}


def test_leaving_the_time_out_wins_no_tie():
    board = race(("2026-03-02", "Ann", "q", True, None), ("2026-03-02", "Bob", "q", True, 15))
    assert column(board, "rank")["Bob"] == 1
    assert any("as long as the slowest" in sentence for sentence in board.rules.in_words())


@pytest.mark.parametrize(
    ("zone", "sunday", "monday", "last_moment", "next_monday"),
    [  # Weeks of 167 and of 169 hours.
        ("Europe/London", "2026-03-22T23:59Z", "2026-03-23T00:00Z", "2026-03-29T22:59Z", "2026-03-29T23:00Z"),
        ("America/New_York", "2026-10-26T03:59Z", "2026-10-26T04:00Z", "2026-11-02T04:59Z", "2026-11-02T05:00Z"),
    ],
)
def test_a_week_runs_from_local_monday_across_a_change_of_the_clocks(zone, sunday, monday, last_moment, next_monday):
    rows = answers_at(sunday, monday, last_moment, next_monday)
    first = date.fromisoformat(monday[:10])
    week = race(*rows, window="week", timezone=zone, as_of=date.fromordinal(first.toordinal() + 6))
    assert (week.first_day, week.explain("Ann")["item"].to_list()) == (first, ["q1", "q2"])
    assert race(*rows, window="week", timezone=zone).explain("Ann")["item"].to_list() == ["q3"]


def test_a_streak_goes_by_local_days_across_a_change_of_the_clocks():
    # In London: late on the 28th, late on the 29th (23 hours long), early on the 30th, late on the 31st.
    rows = answers_at("2026-03-28T23:30Z", "2026-03-29T22:30Z", "2026-03-29T23:30Z", "2026-03-31T22:30Z")
    assert column(race(*rows, timezone="Europe/London"), "streak") == {"Ann": 4}
    assert race(*rows).standings().select("streak", "longest_streak").row(0) == (1, 2)


def test_a_day_of_25_hours_is_one_day():
    rows = answers_at("2026-11-01T04:10Z", "2026-11-02T04:50Z")
    board = race(*rows, timezone="America/New_York", window="day")
    assert board.standings().select("points", "streak").row(0) == (200, 1)


@pytest.mark.parametrize(("as_of", "streak"), [("2026-03-03", 2), ("2026-03-04", 2), ("2026-03-05", 0)])
def test_a_streak_lives_until_a_whole_day_is_missed(as_of, streak):
    table = race(*answers_at("2026-03-02", "2026-03-03"), as_of=as_of).standings()
    assert table.select("streak", "longest_streak").row(0) == (streak, 2)


def test_a_replay_keeps_no_streak_going_but_a_wrong_answer_does():
    days = [("2026-03-02", "q1"), ("2026-03-03", "q2"), ("2026-03-04", "q1"), ("2026-03-05", "q3")]
    board = race(*[(day, "Ann", item, False, 3) for day, item in days])
    assert board.standings().select("streak", "longest_streak").row(0) == (1, 2)


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Kiritimati", "America/Havana"])
def test_a_bare_date_is_that_day_in_the_boards_zone(zone):
    board = race(*answers_at("2026-03-07", "2026-03-08"), timezone=zone, window="day")  # Havana skips that midnight.
    assert (board.last_day, column(board)) == (date(2026, 3, 8), {"Ann": 100})


@pytest.mark.parametrize("time", ["2026-03-02T00:00:00Z", "2026-03-02 00:00", "1772409600"])
def test_a_time_at_midnight_without_an_offset_is_utc(time):
    assert race(*answers_at(time), timezone="America/New_York").last_day == date(2026, 3, 1)


def test_a_month_and_a_week_that_starts_on_sunday():
    rows = answers_at("2026-02-28", "2026-03-01", "2026-03-02")
    assert column(race(*rows, window="month")) == {"Ann": 200}
    assert column(race(*rows, window="week")) == {"Ann": 100}
    assert column(race(*rows, window="week", week_starts="Sunday")) == {"Ann": 200}


def test_most_improved_is_the_gain_over_the_previous_window():
    days = {"Ann": ["02", "03", "09"], "Bob": ["03", "09", "10", "11"], "Cy": ["01", "10"]}
    rows = [(f"2026-03-{day}", name, day, True, 10) for name, own in days.items() for day in own]
    board = race(*rows, window="week")
    assert column(board, "gain") == {"Bob": 200, "Ann": -100, "Cy": 100}
    assert board.most_improved().select("rank", "player").rows() == [(1, "Bob"), (2, "Cy")]
    assert board.over("all").most_improved().is_empty()


def test_ready_made_points_need_no_item_but_respect_one():
    frame = pl.DataFrame({"time": ["2026-03-02"] * 4, "player": ["Ann"] * 4, "points": [7, 5, -2, 1]})
    assert column(elokit.board(frame)) == {"Ann": 11}
    assert column(elokit.board(frame.with_columns(item=pl.Series(["a", "a", None, None])))) == {"Ann": 6}


def test_striking_out_a_wrong_answer_does_not_reward_its_replay():
    rows = [("2026-03-02", "Ann", "q", False, 3, True), ("2026-03-03", "Ann", "q", True, 0, False)]
    board = elokit.board(pl.DataFrame(rows, [*HEADER, "struck"], orient="row"))
    assert board.lines()["points"].to_list() == [0, 0]


def test_a_board_with_nothing_in_its_window_is_empty():
    for as_of in ("2020-01-01", "2030-01-01"):
        assert race(*answers_at("2026-03-02"), window="week", as_of=as_of).standings().is_empty()
