"""An admin's settings for sports and boards: their rules, and what a change would do."""

from __future__ import annotations

import functools
import json
from dataclasses import replace
from typing import Any, NamedTuple

from fastapi import Response

from elokit.league.receipt import moved_rows
from elokit.model.errors import DataError, RulesError, UsageError
from elokit.model.names import fold
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest
from elokit.systems import loader
from elokit.systems.base import RatingRules
from elokit.systems.rules import Rules
from elokit.systems.settings import meanings

pages = Pages()
KINDS = {  # What is played, in plain words, and the preset that suits it.
    "elo": ("One against one", "Table tennis, pool, chess, darts. Doubles now and then are fine."),
    "weng-lin": ("Teams that keep changing", "Table football, five-a-side, padel with whoever is there."),
    "party": ("Many at once", "A quiz, a board game, a race."),
    "fibs": ("Backgammon", "A longer match counts for more, as on FIBS."),
    "egf": ("Go", "European ratings, with handicaps. You give each newcomer's rank."),
    "naspa": ("Scrabble", "North American tournament ratings, worked out an event at a time."),
}
_BOARDS = {"league-table": "A table of wins and draws", "points": "A points race", "effort": "Points for taking part"}
_AS_NOW, _AS_THE_LEAGUE = "", "the league's"


class Field(NamedTuple):
    name: str
    value: str
    meaning: str


@pages.get("/settings/sports", "admin")
def sports(request: PageRequest) -> Response:
    names = [name for name in request.pools if name]
    return request.show(
        "settings_sports.html",
        sports=[(name, _title(request.rules_of(name))) for name in names],
        usual=_title(request.rules_of(None)),
        is_usual_in_use=not names or "" in request.pools or len(request.league.pool_rules()) < len(names),
        boards=[(name, _title(rules), getattr(rules, "pool", "")) for name, rules in request.league.boards().items()],
    )


@pages.post("/settings/sports", "admin")
def choose_default(request: PageRequest) -> Response:
    if "pool" in request.fields:
        request.league.configure(pool=request.pool, by=request.by)
    return request.redirect("/settings/sports")


@pages.get("/settings/sport", "admin")
@pages.post("/settings/sport", "admin")
def sport(request: PageRequest) -> Response:
    """Without a name, it is the league's own rules."""
    name, is_new, league = request.text("name"), "new" in request.fields, request.league
    present = request.rules_of(None if is_new else name)
    kinds = {_AS_NOW: f"As now: {_title(present)}"} if not is_new else {}
    if fold(name) in map(fold, league.pool_rules()) and not is_new:
        kinds[_AS_THE_LEAGUE] = f"The league's usual rules: {_title(request.rules_of(None))}"
    kinds |= {kind: text for kind, (text, _) in KINDS.items()} | {n: n for n in _presets(True) if n not in KINDS}
    shown: dict[str, Any] = {"rules": present, "preview": None, "moved": [], "fault": ""}
    try:
        kind = _kind(request, kinds)
        base = {_AS_NOW: present, _AS_THE_LEAGUE: request.rules_of(None)}.get(kind) or loader.rules(kind)
        shown["rules"] = rules = _with_reading(request, _tuned(request, base, kind), present)
        if not request.is_get:
            if is_new and (not name or fold(name) in map(fold, request.pools)):
                raise UsageError("give the sport a name that no other has, such as Darts.")
            chosen = None if kind == _AS_THE_LEAGUE and rules.document() == base.document() else rules
            moved = moved_rows(league.set_rules(chosen, pool=name or None, preview=True))
            shown |= {"moved": moved, "preview": request.preview(name, rules.document(), present.document(), moved)}
            if shown["preview"].is_confirmed:
                league.set_rules(chosen, pool=name or None, by=request.by)
                return (
                    request.saved(added=None, moved=moved, id=None) if moved else request.redirect("/settings/sports")
                )
    except (DataError, RulesError, UsageError) as error:
        shown["fault"] = str(error)
    return _form(request, "sport", kinds, shown)


@pages.get("/settings/board", "admin")
@pages.post("/settings/board", "admin")
def board(request: PageRequest) -> Response:
    name, is_new, boards = "-".join(request.text("name").split()), "new" in request.fields, request.league.boards()
    present = boards.get(name) if not is_new else None
    kinds = ({_AS_NOW: f"As now: {_title(present)}"} if present else {}) | _BOARDS
    kinds |= {preset: preset for preset in _presets(False) if preset not in _BOARDS}
    shown: dict[str, Any] = {
        "rules": present or loader.rules("league-table"),
        "preview": None,
        "moved": [],
        "fault": "",
    }
    try:
        kind = _kind(request, kinds)
        shown["rules"] = rules = _tuned(request, present if present and not kind else loader.rules(kind), kind)
        if "remove" in request.form:
            request.league.set_board(name, None, by=request.by)
            return request.redirect("/settings/sports")
        if not request.is_get:
            if not name or (is_new and name in boards):
                raise UsageError("give the board a name that no other has, such as table.")
            request.league.set_board(name, rules, pool=request.text("sport"), by=request.by)
            return request.redirect("/settings/sports")
    except (DataError, RulesError, UsageError) as error:
        shown["fault"] = str(error)
    return _form(request, "board", kinds, shown)


def _kind(request: PageRequest, kinds: dict[str, str]) -> str:
    """Only what the form offers: a request must not be able to name a file on the server."""
    kind = request.text("kind") if "kind" in request.fields else next(iter(kinds))
    if kind not in kinds:
        raise UsageError(f"there are no rules called {kind!r:.60}. Choose from the list.")
    return kind


def _tuned(request: PageRequest, base: Rules, kind: str) -> Rules:
    """The form's numbers belong to the kind that it showed, so choosing another leaves them behind."""
    if request.text("shown") != kind:
        return base
    typed = {field.name: (field.value, request.fields.get(f"set.{field.name}")) for field in _fields(base)}
    changed = {name: new.strip() for name, (old, new) in typed.items() if isinstance(new, str) and new.strip() != old}
    return base.changed({name: _value(text, base.settings()[name]) for name, text in changed.items()})


def _with_reading(request: PageRequest, rules: Rules, present: Rules) -> Rules:
    """How the league reads its files outlasts a change of rules."""
    if request.is_get or "shown" not in request.fields:
        return replace(rules, read=present.read)
    return replace(rules, read=replace(present.read, lower_wins="lower_wins" in request.fields))


def _fields(rules: Rules) -> list[Field]:
    about = meanings(type(rules))
    return [Field(name, _text(value), about[name].text) for name, value in rules.settings().items() if name != "pool"]


def _text(value: Any) -> str:
    """Names are listed with commas, and anything more tangled is JSON."""
    if isinstance(value, list | dict) and not value:
        return ""
    if isinstance(value, list) and all(isinstance(each, str) and "," not in each for each in value):
        return ", ".join(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _value(text: str, was: Any) -> Any:
    if isinstance(was, list) and not text.startswith("["):
        parts = [each.strip() for each in text.split(",") if each.strip()]
        return [_value(each, None) for each in parts]
    if isinstance(was, dict) and not text:
        return {}
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _form(request: PageRequest, what: str, kinds: dict[str, str], shown: dict[str, Any]) -> Response:
    kind = request.text("kind") if request.text("kind") in kinds else next(iter(kinds))
    fields = _fields(shown["rules"])
    if shown["fault"] and request.text("shown") == kind:
        fields = [field._replace(value=request.fields.get(f"set.{field.name}", field.value)) for field in fields]
    status = 422 if shown["fault"] else 200
    return request.show("settings_rules.html", status=status, what=what, kinds=kinds, kind=kind, dials=fields, **shown)


def _title(rules: Rules) -> str:
    if not isinstance(rules, RatingRules):  # A stored board's rules bear the board's name.
        return _BOARDS.get(rules.system, rules.system)
    return KINDS[rules.name][0] if rules.name in KINDS else rules.name or rules.system


@functools.cache
def _presets(that_rate: bool) -> list[str]:
    return [name for name in loader.preset_names() if isinstance(loader.rules(name), RatingRules) == that_rate]
