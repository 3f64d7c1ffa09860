"""A kind of log entry is one `Action`, and the rest of the league needs no word of it."""

import importlib
import pkgutil

from elokit import Game
from elokit.league import writes
from elokit.league.handle import writing
from elokit.league.league import League
from elokit.league.log.actions import ACTIONS
from elokit.league.writes import ledger


def test_every_action_is_registered_under_a_name_of_its_own():
    modules = [
        importlib.import_module(f"{writes.__name__}.{each.name}") for each in pkgutil.iter_modules(writes.__path__)
    ]
    defined = {value for module in modules for value in vars(module).values() if isinstance(value, ledger.Action)}
    assert defined == set(ACTIONS.values())


def test_a_new_action_is_logged_verified_exported_restored_and_erased(tmp_path, monkeypatch):
    applied, erased = [], []
    cheer = ledger.Action(
        "cheer",
        apply=lambda tx, entries: applied.extend(entry.body["times"] for _, entry in entries),
        verify=lambda tx: ["the cheers are off."],
        erase=lambda tx, person: bool(erased.append(person.keys)),
    )
    monkeypatch.setitem(ACTIONS, cheer.name, cheer)
    with League.open(tmp_path / "a.db") as league, League.open(tmp_path / "b.db") as copy:
        league.record(Game.win("Ann", "Bob"))
        with writing(league) as tx:
            ledger.append(tx, [ledger.Entry(cheer, player=1, body={"times": 3})])
        league.export(tmp_path / "a.jsonl")
        copy.import_games(tmp_path / "a.jsonl")
        assert copy.log(limit=1).select("action", "detail").row(0) == ("cheer", "Ann: times=3")
        assert copy.verify() == ["the cheers are off."]
        copy.erase("ANN")
    assert (applied, erased) == ([3, 3, 3], [{"ann"}])  # Written, restored, and applied afresh by verify.
