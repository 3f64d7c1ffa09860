"""The rules of an effort board: what each action earns, the guards against farming, levels and badges."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from elokit.model.errors import RulesError, listing
from elokit.model.names import fold
from elokit.systems.boards.rules import ActivityRules, figure, ladder, points_text, sentences
from elokit.systems.boards.schema import PLAYER_HEADERS, WHEN_HEADERS, Schema
from elokit.systems.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class Action(Settings):
    points: float = setting(0.0, "Points for doing it.", at_least=0)
    per_amount: float = setting(0.0, "Points for each unit of its amount, such as a step or a page.", at_least=0)
    once_per_item: bool = setting(True, "A player earns from it once for each item.")
    first_only: bool = setting(False, "Only the first player to do it to an item earns from it.")
    not_own: str | None = setting(None, "It earns nothing on an item that is the player's own by this other action.")
    daily_limit: int | None = setting(None, "Its own daily limit, in place of the board's.", at_least=1)
    daily_amount: float | None = setting(None, "The most of its amount that counts for a player in a day.", above=0)

    @property
    def needs_item(self) -> bool:
        return self.once_per_item or self.first_only or self.not_own is not None


@dataclass(frozen=True, kw_only=True)
class Badge(Settings):
    """Earned once every condition given is met."""

    action: str | None = setting(None, "The action that the conditions are about; none is all of them.")
    count: int | None = setting(None, "This many counted actions.", at_least=1)
    points: float | None = setting(None, "This many points.", above=0)
    amount: float | None = setting(None, "This much counted amount.", above=0)
    streak: int | None = setting(None, "This many days in a row.", at_least=1)

    def conditions(self) -> dict[str, float]:
        return {name: least for name, least in vars(self).items() if name != "action" and least is not None}

    def in_words(self) -> str:
        nouns = {"count": "action", "points": "point", "amount": "unit", "streak": "day"}
        parts = [
            f"{figure(least)} {nouns[name]}{'' if least == 1 else 's'}{' in a row' if name == 'streak' else ''}"
            for name, least in self.conditions().items()
        ]
        return listing(parts) + ("" if self.action is None else f" of {self.action!r}")


_ACTIONS = {
    "report": Action(points=10, first_only=True),
    "repair": Action(points=15),
    "confirm": Action(points=2, not_own="report"),
    "back": Action(points=1, not_own="report"),
}
_LEVELS = {
    "New Citizen": 0.0,
    "Good Neighbour": 50.0,
    "Street Watcher": 150.0,
    "Block Steward": 400.0,
    "Ward Guardian": 1000.0,
    "Community Leader": 2500.0,
    "Civic Champion": 5000.0,
}
_BADGES = {
    "First Report": Badge(action="report", count=1),
    "Sharp Eye": Badge(action="report", count=25),
    "First Repair": Badge(action="repair", count=1),
    "Fixer": Badge(action="repair", count=10),
    "Fact Checker": Badge(action="confirm", count=25),
    "Supporter": Badge(action="back", count=25),
    "Century": Badge(points=100),
    "Thousand Club": Badge(points=1000),
    "Full Week": Badge(streak=7),
    "Full Month": Badge(streak=30),
}


@dataclass(frozen=True, kw_only=True)
class Effort(ActivityRules):
    system = "effort"
    schema = Schema(
        fields=("time", "player", "action", "item", "amount"),
        telling=("action",),
        in_words="time, player, action and item or amount",
        headers={
            **WHEN_HEADERS,
            "player": f"{PLAYER_HEADERS}, volunteer, reader",
            "action": "action, activity, type, kind, event",
            "item": "item, item id, issue id, issue, report id, case id, case, ticket, task, book",
            "amount": "amount, quantity, steps, pages, distance, km, miles, minutes, hours",
            "struck": "struck, struck out",
        },
    )

    daily_limit: int | None = setting(20, "How often each action counts for a player in a day.", at_least=1)
    actions: Mapping[str, Action] = setting(
        _ACTIONS,
        "Each action: its points, points per_amount (a step, a page), whether it counts once_per_item for a player "
        "or for the first_only of all players, the action that makes an item the player's own and so worth nothing "
        "(not_own), its own daily_limit, and the daily_amount that counts.",
    )
    levels: Mapping[str, float] = setting(_LEVELS, "Each level, and the all-time points at which it begins.")
    badges: Mapping[str, Badge] = setting(
        _BADGES, "Each badge, and the count, points, amount or streak that earns it, in one action or in all."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.actions or len({fold(name) for name in self.actions} - {""}) < len(self.actions):
            raise RulesError("actions needs at least one action, and a name of its own for each.")
        if self.badges == _BADGES:  # A board with other actions keeps those standard badges that it can award.
            vars(self)["badges"] = {n: b for n, b in _BADGES.items() if b.action in (None, *self.actions)}
        vars(self)["levels"] = ladder("levels", self.levels)
        for name, action in self.actions.items():
            self._refuse_unknown_action(f"actions.{name}.not_own", action.not_own, set(self.actions) - {name})
        for name, badge in self.badges.items():
            self._refuse_unknown_action(f"badges.{name}.action", badge.action, self.actions)
            if not name.strip() or ", " in name:
                raise RulesError(f"a badge cannot be called {name!r}. Give it a name, without a comma.")
            if not badge.conditions():
                raise RulesError(f"the badge {name!r} has no condition. Give it a count, points, amount or streak.")

    @staticmethod
    def _refuse_unknown_action(key: str, name: str | None, known: Iterable[str]) -> None:
        if name is not None and name not in known:
            raise RulesError(f"{key} is {name!r}. Choose one of: {', '.join([*sorted(known), 'none'])}.")

    def action_pay(self) -> dict[str, float]:
        return {name: action.per_amount for name, action in self.actions.items()}

    def limit_of(self, action: Action) -> int | None:
        return self.daily_limit if action.daily_limit is None else action.daily_limit

    def in_words(self) -> list[str]:
        levels = ", ".join(f"{name} from {figure(points)}" for name, points in self.levels.items())
        badges = "; ".join(f"{name}, {badge.in_words()}" for name, badge in self.badges.items())
        return [
            *(self._action_in_words(name, action) for name, action in self.actions.items()),
            "Players on equal points share a rank.",
            *sentences([(levels, f"Levels go by all-time points: {levels}."), (badges, f"Badges: {badges}.")]),
            *self._common_words(),
        ]

    def _action_in_words(self, name: str, action: Action) -> str:
        pay = sentences(
            [
                (action.points or not action.per_amount, points_text(action.points)),
                (action.per_amount, f"{points_text(action.per_amount)} for each unit of its amount"),
            ]
        )
        limit = self.limit_of(action)
        guards = sentences(
            [
                (action.first_only, "only for the first to do it to an item"),
                (action.once_per_item and not action.first_only, "once for each item"),
                (action.not_own, f"never on one's own {action.not_own!r}"),
                (limit, f"at most {'once' if limit == 1 else f'{limit} times'} a day"),
                (action.daily_amount, f"up to an amount of {figure(action.daily_amount or 0)} a day"),
            ]
        )
        return f"{name!r} earns {', '.join([' plus '.join(pay), *guards])}."
