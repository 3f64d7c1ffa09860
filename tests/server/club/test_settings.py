"""Setting up, joining and the settings, each done twice or done wrongly."""

import json
import shlex

import pytest
import typer

from elokit import Game
from elokit.cli import serve
from elokit.league import club_calls
from elokit.league.league import League
from elokit.server.app import create_app
from elokit.server.pages.sports import _fields, _value
from elokit.systems import loader
from tests.server.club.support import Visitor, field, words
from tests.support import ROOT, run


@pytest.fixture
def league(tmp_path):
    with League.open(tmp_path / "club.db") as league:
        yield league


@pytest.fixture
def app(league):
    return create_app(league)


@pytest.fixture
def admin(app, league):
    league.record(Game.win("Annabel", "Bob"), id="g")
    return Visitor(app, league.add_token("admin", name="host"))


def test_a_slip_in_the_set_up_keeps_the_link_and_a_bad_sheet_keeps_the_admin(app, league):
    host, link = Visitor(app), f"/join/{club_calls.set_up_invitation(league, may_begin=True).code}"
    form = {"title": "Golf", "name": "Ann", "kind": "party", "lower_wins": "on", "private": "on", "timezone": "Oz"}
    assert "no time zone 'Oz'" in words(host.post(link, data=form), 422)
    sent = {"data": form | {"timezone": "perth", "once": "1"}, "files": {"file": ("empty.csv", b"")}}
    Visitor(app).post(link, **sent, follow_redirects=False)  # Of a double tap, a browser keeps the second answer.
    assert "The league is set up, but" in words(host.post(link, **sent))
    assert "Signed in as Ann" in words(host.get("/settings"))
    assert "signed in already, as Ann" in words(host.get(link), 403)
    assert (league.rules.name, league.rules.read.lower_wins, league.summary().private) == ("party", True, True)


def test_a_near_name_is_asked_about_and_a_claimed_one_refused(app, league, admin):
    link = field(admin.send_form("/settings/invite"), "secret")
    first, second = Visitor(app), Visitor(app)
    assert "There is a player called Annabel" in words(first.post(link, data={"name": "Anabel"}))
    assert "Signed in as Annabel" in words(first.post(link, data={"chosen": "Annabel"}))
    assert first.get(link).url.path == "/"
    assert "Annabel" not in second.get(link).text
    assert "has joined already" in words(second.post(link, data={"name": "annabel"}), 409)
    assert "choose your name" in words(second.post(link), 422).lower()
    admin.send_form("/settings/revoke", token=league.tokens()["name"][-1])
    assert first.get("/enter").status_code == 401
    assert "Signed in as Annabel" in words(second.post(link, data={"name": "annabel"}))


def test_an_admin_cannot_lock_themself_out_and_gets_back_in_from_the_command_line(app, admin, tmp_path):
    assert "not locked out" in words(admin.send_form("/settings/revoke", token="host"), 422)
    link = run("league", "invite", tmp_path / "club.db", "--role", "admin", "--public-url", "http://testserver").out
    phone = Visitor(app)
    phone.post(link.strip(), data={"name": "Annabel"})
    assert "Remove" in words(phone.get("/settings/people"))


def test_new_rules_are_previewed_and_saved_only_as_previewed(league, admin):
    form = {"name": "", "kind": "", "shown": "", "set.k": "16", "once": "1"}
    preview = admin.send_form("/settings/sport", **form)
    assert "Annabel from 1516 to 1508" in words(preview).replace(".0", "")
    sealed = {"seal": field(preview, "seal"), "confirm": "yes"}
    assert "changed since the preview" in words(admin.send_form("/settings/sport", **form | sealed | {"set.k": "8"}))
    assert league.rules.k == 32
    admin.send_form("/settings/sport", **form | sealed)
    assert league.rules.k == 16
    for wrong in ({"set.k": "lots"}, {"set.k": "NaN"}, {"kind": "club.toml"}, {"new": "yes", "kind": "elo"}):
        words(admin.send_form("/settings/sport", **form | wrong), 422)


def test_every_preset_survives_the_form_untouched():
    for rules in map(loader.rules, loader.preset_names()):
        given = {each.name: _value(each.value, rules.settings()[each.name]) for each in _fields(rules)}
        assert json.dumps(given, default=str) == json.dumps({n: rules.settings()[n] for n in given}, default=str)


def test_a_board_is_added_for_one_sport_changed_and_removed(league, admin):
    league.set_rules("elo", pool="Darts")
    new = {"new": "yes", "name": "Darts table", "kind": "league-table", "sport": "Darts"}
    words(admin.send_form("/settings/board", **new))
    words(admin.send_form("/settings/board", **new), 422)
    admin.send_form("/settings/board", name="Darts-table", kind="", shown="", sport="Darts", **{"set.win": "2"})
    assert [(rules.win, rules.pool) for rules in league.boards().values()] == [(2, "Darts")]
    admin.send_form("/settings/board", name="Darts-table", remove="yes")
    assert league.boards() == {}


@pytest.mark.parametrize("path", ["/settings/backup", "/api/v1/backup"])
def test_a_downloaded_backup_is_the_league(league, admin, tmp_path, path):
    (tmp_path / "copy.db").write_bytes(admin.get(path).content)
    with League.open(tmp_path / "copy.db", create=False) as copy:
        assert (copy.standings().equals(league.standings()), copy.verify()) == (True, [])


def test_a_league_that_uses_none_of_this_shows_none_of_it(app, league, admin):
    for visitor in (Visitor(app), Visitor(app, league.add_token("reporter"))):
        for path in ("/", "/games", "/games/g"):
            assert not {"Waiting", "Settings", "Undo", "Wall"} & set(words(visitor.get(path)).split())


def test_the_deployment_files_call_serve_rightly():
    lines = [
        line for name in ("Dockerfile", "elokit.service") for line in (ROOT / "deploy" / name).read_text().split("\n")
    ]
    calls = [json.loads(line[4:]) for line in lines if line.startswith("CMD ")]
    calls += [shlex.split(line)[1:] for line in lines if line.startswith("ExecStart=")]
    (program := typer.Typer()).command()(serve.command)
    parsed = [typer.main.get_command(program).make_context(name, arguments).params for name, *arguments in calls]
    assert [(each["address"], each["create"]) for each in parsed] == [("club.db", True)] * 2
