"""Invitations, members' results and their confirmation, from Python."""

import io
import time
from datetime import UTC, datetime, timedelta

import pytest

from elokit import Game, Side
from elokit.league import club_calls
from elokit.league.errors import ConflictError, ForbiddenError
from elokit.league.league import League
from elokit.league.queries.view import holder_of
from elokit.model.errors import DataError, UnknownError, UsageError
from tests.league.support import execute, new_address


@pytest.fixture
def address(tmp_path):
    return new_address("sqlite", tmp_path)  # `test_any_reports.py` takes both databases.


@pytest.fixture
def later(monkeypatch):
    def move(**span):
        then = time.time
        monkeypatch.setattr(time, "time", lambda: then() + timedelta(**span).total_seconds())

    return move


@pytest.fixture
def club(league):
    code = league.invite().code
    for name in ("Ann", "Bob", "Cy", "Di"):
        league.join(code, name)
    league.configure(confirm_hours=24)
    return league


def ratings(league):
    return dict(league.standings().select("player", "rating").rows())


def test_a_claimed_name_needs_an_admin_under_any_of_its_spellings(league):
    league.record([Game.win("Ann", "Bob"), Game.win("Annie", "Bob")])
    code = league.invite().code
    first = league.join(code, "annie")
    league.merge("Annie", "Ann")
    assert holder_of(league, first).name == "Ann"
    for spelling in ("Ann", " ANN ", "Annie"):
        with pytest.raises(ConflictError, match="Ann has joined already"):
            league.join(code, spelling)
    own = league.invite(player="Ann").code
    with pytest.raises(ForbiddenError, match="is for Ann"):
        league.join(own, "Bob")
    assert holder_of(league, league.join(own)).player == "Ann"
    with pytest.raises(UsageError, match="choose your name"):
        league.join(code)
    assert league.invitations().select("uses", "state").rows() == [(1, "open"), (1, "used")]


def test_no_secret_is_stored_logged_or_exported(league, address):
    made = league.invite()
    secrets = [made.code, league.join(made.code, "Ann"), league.set_webhook("a", "https://chat.invalid/hush")]
    league.export(export := io.StringIO())
    stored = str([execute(address, f"SELECT * FROM {table}") for table in ("log", "tokens", "invitations", "webhooks")])
    told = export.getvalue() + str(league.log().rows()) + str(league.webhooks().rows()) + repr(made)
    assert [secret for secret in secrets if secret in stored + told] == []
    assert "hush" not in told


def test_erasing_a_member_ends_their_devices_and_links(league):
    token = league.join(league.invite().code, "Zelda")
    own = league.invite(player="Zelda").code
    league.configure(confirm_hours=1)
    league.report(Game.win("Zelda", "Bob"), "Zelda")
    league.erase("Zelda")
    league.export(export := io.StringIO())
    assert holder_of(league, token) is None
    assert "Zelda" not in export.getvalue() + str(league.tokens().rows()) + str(league.reports().rows())
    with pytest.raises(ForbiddenError):
        league.join(own)


def test_the_set_up_link_is_replaced_until_there_is_an_admin(league):
    assert club_calls.set_up_invitation(league, may_begin=False) is None
    first, second = (club_calls.set_up_invitation(league, may_begin=begin) for begin in (True, False))
    with pytest.raises(ForbiddenError, match="Restart the server"):
        league.join(first.code)
    with pytest.raises(UsageError, match="no time zone"):
        club_calls.set_up(league, second.code, "Ann", {"timezone": "Atlantis"}, None)
    assert holder_of(league, club_calls.set_up(league, second.code, "Ann", {"title": "Ours"}, None)).role == "admin"
    assert club_calls.set_up_invitation(league, may_begin=True) is None


@pytest.mark.parametrize(
    "game",
    [
        Game.win("Bob", "Cy"),
        Game.win("Ann", "Bob", count=50),
        Game.win("Ann", "Bob", pool="Mine"),
        Game.win("Ann", "Bob", date=datetime.now(UTC) + timedelta(days=3)),
        Game([Side("Ann", place=1), Side("Bob", place=2, listed=[2800])]),
    ],
)
def test_a_member_enters_only_a_plain_game_of_their_own(club, game):
    entries = club.summary().entries
    with pytest.raises(ForbiddenError):
        club.report(game, "Ann")
    assert club.summary().entries == entries


def test_a_result_moves_nobody_until_an_opponent_confirms_it(club):
    game = Game([Side(["Ann", "Cy"], place=1), Side(["Bob", "Ed"], place=2)], id="g")
    assert (club.report(game, "Ann").added, club.report(game, "Ann").added, ratings(club)) == (0, 0, {})
    for outsider in ("Ann", "Cy", "Di"):
        with pytest.raises(ForbiddenError, match="only an opponent"):
            club.answer_report("g", "confirm", player=outsider)
    assert club.answer_report("g", "confirm", player="bob").added == 1
    assert ratings(club) == {"Ann": 1016, "Cy": 1016, "Bob": 984, "Ed": 984}
    assert club.answer_report("g", "confirm", player="Ed").added == 0
    with pytest.raises(ForbiddenError):
        club.answer_report("g", "undo", player="Bob")
    assert (club.reports().height, club.verify()) == (0, [])


def test_an_opponent_who_enters_the_same_result_confirms_it(club):
    club.report(Game.win("Ann", "Bob", id="g"), "Ann")
    with pytest.raises(ConflictError, match="another result"):
        club.report(Game.win("Bob", "Ann", id="g"), "Bob")
    assert club.report(Game.win("Ann", "Bob", id="g"), "Bob").added == 1


def test_a_result_stands_by_itself_unless_it_is_disputed(club, later):
    for id in "ab":
        club.report(Game.win("Ann", "Bob", id=id), "Ann")
    club.answer_report("b", "dispute", player="Bob")
    later(hours=23)
    assert club.settle_reports() == []
    later(hours=2)
    with pytest.raises(ConflictError, match="time to dispute"):
        club.answer_report("a", "dispute", player="Bob")
    assert (club.settle_reports(), club.settle_reports(), ratings(club)) == (["a"], [], {"Ann": 1016, "Bob": 984})
    club.answer_report("b", "undo", player="Ann")
    assert club.reports().height == 0


@pytest.mark.parametrize("hours", [0, 24])
def test_a_member_undoes_their_own_for_ten_minutes(club, later, hours):
    club.configure(confirm_hours=hours)
    for id in "ab":
        club.report(Game.win("Ann", "Bob", id=id), "Ann")
    club.record(Game.win("Ann", "Cy"), id="c", by="host")
    later(minutes=9)
    for id, player in (("a", "Bob"), ("c", "Ann")):
        with pytest.raises(ForbiddenError):
            club.answer_report(id, "undo", player=player)
    club.answer_report("a", "undo", player="Ann")
    later(minutes=2)
    with pytest.raises(ForbiddenError, match="10 minutes"):
        club.answer_report("b", "undo", player="Ann")
    assert {game.id for game in club.games()} | set(club.reports()["id"]) == {"b", "c"}


def test_an_admins_game_takes_the_place_of_a_waiting_one(club):
    club.report(Game.win("Ann", "Bob", id="g"), "Ann")
    club.record(Game.win("Bob", "Ann"), id="g", by="host")
    assert (club.reports().height, club.settle_reports()) == (0, [])
    with pytest.raises(ForbiddenError):
        club.answer_report("g", "undo", player="Ann")
    assert ratings(club) == {"Bob": 1016, "Ann": 984}


def test_a_result_that_can_no_longer_be_recorded_is_left_to_an_admin(club, later):
    club.report(Game.win("Ann", "Bob", id="merged"), "Ann")
    club.report(Game.win("Cy", "Di", id="sound"), "Cy")
    club.merge("Bob", "Ann")
    later(days=2)
    assert club.settle_reports() == ["sound"]
    assert [(report["id"], report["state"]) for report, _ in club_calls.waiting(club)] == [("merged", "disputed")]
    club.answer_report("merged", "undo", by="host")
    with pytest.raises(UnknownError):
        club.answer_report("merged", "confirm", by="host")


def test_a_member_cannot_take_another_pairs_fixture(club):
    cup = club.add_cup("Cup", ["Ann", "Bob", "Cy", "Di"], newcomers=True)
    theirs = cup.fixtures()["id"][1]  # Bob against Cy.
    with pytest.raises(DataError, match="draw"):
        club.report(Game.win("Ann", "Bob", id=theirs), "Ann")
    assert club.reports().height == 0


def test_waiting_results_survive_an_export_and_a_backup(club, tmp_path):
    club.report(Game.win("Ann", "Bob", id="g"), "Ann")
    club.export(tmp_path / "all.jsonl")
    club.backup(tmp_path / "copy.db")
    with League.open(tmp_path / "new.db") as restored, League.open(tmp_path / "copy.db") as copy:
        restored.import_games(tmp_path / "all.jsonl")
        for other in (restored, copy):
            assert other.reports().equals(club.reports())
            assert (other.answer_report("g", "confirm", player="Bob").added, other.verify()) == (1, [])
