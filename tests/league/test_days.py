"""The league's time zone, unlikely dates, inactivity, and pools where the lower score wins."""

from datetime import UTC, date, datetime

import pytest

import elokit
from elokit import Game
from elokit.league.dates import doubt
from elokit.league.league import League
from tests.support import run


@pytest.fixture
def club(tmp_path):
    return tmp_path / "club.db"


@pytest.fixture
def league(club):
    with League.open(club) as opened:
        yield opened


def ranked(ratings, **options):
    return ratings.standings(**options).drop_nulls("rank")["player"].to_list()


@pytest.mark.parametrize(
    ("zone", "when"),
    [
        ("America/Los_Angeles", "2026-03-01T20:30-08:00"),
        ("America/New_York", "2026-03-01T19:00-05:00"),
        ("Pacific/Auckland", "2026-03-01T09:00+13:00"),
        ("Pacific/Auckland", "2026-03-01 19:30"),
        ("America/Los_Angeles", "2026-03-01 01:30"),
    ],
)
def test_a_game_falls_on_the_leagues_own_day(league, club, tmp_path, zone, when):
    league.configure(timezone=zone)
    (sheet := tmp_path / "a.csv").write_text(
        f"date,winner,loser\n{when},Ann,Bob\n2026-03-02,Cy,Di\n2026-02-28,Ed,Flo\n"
    )
    assert [league.import_games(sheet).added for _ in range(2)] == [3, 0]
    day = date(2026, 3, 1)
    assert league.history("Ann")["date"][0] == league.rating("Ann").last_played == league.explain("Ann").date == day
    assert league.ratings()["Ann"].last_played == day
    assert run("read", club, "--format", "csv").out.count("2026-03-01") == 2
    assert sorted(ranked(elokit.rate(league, as_of="2026-03-01"))) == ["Ann", "Bob", "Ed", "Flo"]
    assert ranked(elokit.rate(league, as_of="2026-02-28")) == ["Ed", "Flo"]
    assert ranked(elokit.board(league, "league-table", window="day", as_of=day)) == ["Ann", "Bob"]


def test_times_that_were_taken_as_utc_are_still_known_once_there_is_a_zone(league, tmp_path):
    (sheet := tmp_path / "a.csv").write_text("date,winner,loser\n2026-03-01 19:30,Ann,Bob\n")
    league.import_games(sheet)
    league.configure(timezone="Auckland")
    assert league.import_games(sheet).added == 0


def test_the_command_line_reads_the_leagues_clock_and_questions_a_date(league, club):
    league.configure(timezone="Los Angeles")
    assert run("league", "record", club, "A", "B", "--date", "2026-03-01T20:30").err == ""
    assert league.game("game-1").date == datetime(2026, 3, 2, 4, 30, tzinfo=UTC)
    assert "in the future" in run("league", "record", club, "A", "B", "--date", "2962-03-01").err
    now = datetime(2026, 3, 9, tzinfo=UTC)
    days = ["0026-03-01", "2025-03-01", "2026-02-01", "2026-03-08", "2026-03-09", "2062-03-01"]
    assert [bool(doubt(league, day, now)) for day in days] == [True, True, False, False, True, True]


def test_a_game_in_one_pool_makes_nobody_inactive_in_another(league):
    games = [
        Game.win("Ann", "Bob", date="2025-03-02", pool="2025"),
        Game.win("Ann", "Cy", date="2025-03-20", pool="2025"),
        Game.win("Di", "Ann", date="2026-03-02", pool="2026"),
    ]
    league.set_rules(elokit.rules("elo", inactive_days=30))
    league.record(games)
    assert ranked(league, pool="2025") == ranked(elokit.rate(games, league.rules).pool("2025")) == ["Ann", "Cy", "Bob"]
    assert ranked(elokit.rate(games, league.rules, as_of="2026-03-02").pool("2025")) == []


def test_a_future_date_unranks_nobody_and_an_undated_game_keeps_its_players_active(league):
    league.set_rules(elokit.rules("elo", inactive_days=30))
    league.record([Game.win("A", "B", date="2020-01-01"), Game.win("C", "D", date="2020-03-01")])
    slip = league.record(Game.win("E", "F", date="2962-03-01")).id
    assert sorted(ranked(league)) == sorted(ranked(league.ratings())) == ["C", "D", "E", "F"]
    league.void(slip)
    assert [league.record(Game.win("A", "B"), id="now").added for _ in range(2)] == [1, 0]
    assert ranked(league) == ["A", "B"]


def test_a_golf_sheet_makes_the_lower_score_win_in_corrections(league, club, tmp_path):
    (sheet := tmp_path / "golf.csv").write_text("game,player,score\n1,Ann,70\n1,Bob,75\n1,Cy,80\n")
    league.import_games(sheet, lower_wins=True)
    assert run("league", "amend", club, "game-1", "--scores", "78,75,80").code == 0
    assert ranked(league) == ["Bob", "Ann", "Cy"]
    league.amend("game-1", Game.scored({"Ann": 78, "Bob": 75, "Cy": 60}, lower_wins=True))
    assert (ranked(league), league.verify()) == (["Cy", "Bob", "Ann"], [])


def test_rate_and_predict_go_by_the_default_pool(league, club):
    league.record(Game.win("Ann", "Bob", pool="2026"))
    league.configure(pool="2027")
    assert "2026" in (outcome := run("rate", club)).out + outcome.err
    league.record(Game.win("Bob", "Ann"))
    assert run("predict", club, "Bob", "Ann", "--format", "csv").rows[0]["rating"].startswith("1516")
