"""A sheet is edited in every ordinary way, while the site corrects, renames and merges.

The model is a list of rows, each with what the sheet says and what is agreed. To add a kind of write, subclass
`SheetAndSite` with more rules, override `expected` if it moves ratings, and pass the class to `check`.
"""

import copy
import tempfile
import warnings
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

import elokit
from elokit import Game
from elokit.league.errors import ConflictError
from elokit.league.league import League
from tests.league.support import DATABASES, new_address, ratings_in

PLAYERS = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]
pairs = st.lists(st.sampled_from(PLAYERS), min_size=2, max_size=2, unique=True).map(tuple)
days = st.integers(0, 2).map(lambda weeks: date(2026, 3, 1) + timedelta(weeks=weeks))
anywhere = st.integers(0, 99)


@dataclass(frozen=True)
class Result:
    day: date
    players: tuple[str, str]  # By their first names.
    scores: tuple[int, int]


@dataclass
class Row:
    told: Result  # What the sheet says now.
    id: str | None = None
    read: Result | None = None  # What it said at the last sync.
    held: Result | None = None  # What the league has; None if it is void.
    is_typed: bool = False


class SheetAndSite(RuleBasedStateMachine):
    database = "sqlite"

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.file = Path(self.folder.name) / "ladder.csv"
        self.league = League.open(new_address(self.database, Path(self.folder.name)))
        self.rows, self.deleted, self.typed = [], [], {}
        self.in_sheet, self.on_site = ({name: name for name in PLAYERS} for _ in range(2))
        self.has_event, self.count = False, 0

    def teardown(self):
        try:
            assert self.league.verify() == []
        finally:
            self.league.close()
            self.folder.cleanup()

    def fresh(self, day, players, wins):
        """Every result has scores of its own, so that the model need not guess which row is which."""
        self.count += 1
        return Result(day, players, (self.count + 1, self.count) if wins else (self.count, self.count + 1))

    def game(self, result):
        names = [self.on_site[player] for player in result.players]
        return Game.scored(dict(zip(names, result.scores, strict=True)), date=result.day)

    def expected(self, games):
        return ratings_in(elokit.rate(games, self.league.rules))

    def can_meet(self, players):
        return self.on_site[players[0]] != self.on_site[players[1]]

    def a_row(self, at):
        return self.rows[at % len(self.rows)]

    def is_distinct(self, row):
        """An edited row can be told from the others only if it alone has its players on its day."""

        def meeting(result):
            return result.day, {self.on_site[player] for player in result.players}

        others = [other for other in self.rows + self.deleted if other is not row]
        return all(meeting(each) != meeting(row.told) for other in others for each in (other.told, other.read) if each)

    @initialize(
        rules=st.sampled_from(["elo", "glicko2"]),
        pool=st.sampled_from(["", "2026"]),
        first=st.lists(st.tuples(days, pairs, st.booleans()), min_size=4, max_size=7),
    )
    def begin(self, rules, pool, first):
        self.league.set_rules(rules)
        self.league.configure(pool=pool)
        self.rows = [Row(self.fresh(*each)) for each in first]
        self.sync("sheet", undo=False)

    # The sheet. Edits to a game that the site has corrected keep its day and players, as the question is about that.

    @rule(at=anywhere, day=days, players=pairs, wins=st.booleans())
    def insert(self, at, day, players, wins):
        row = Row(self.fresh(day, players, wins))
        if self.can_meet(players) and not self.is_contested():
            self.rows.insert(at % (len(self.rows) + 1), row)

    def is_contested(self):
        return any(
            row.is_typed or row.held != row.read
            for row in self.rows + self.deleted
            if row.read and (row.told != row.read or row in self.deleted)
        )

    def is_plain(self, row):
        return row.held == row.read and not row.is_typed and not self.is_contested()

    def is_quiet(self):
        return not self.deleted and all(row.told == row.read for row in self.rows)

    @rule(at=anywhere, wins=st.booleans())
    def correct_a_score(self, at, wins):
        row = self.a_row(at)
        if self.is_plain(row) or (self.is_quiet() and self.is_distinct(row)):
            row.told = self.fresh(row.told.day, row.told.players, wins)

    @rule(at=anywhere, day=days, players=st.none() | pairs)
    def correct_a_date_or_a_name(self, at, day, players):
        row = self.a_row(at)
        if self.is_plain(row) and (players is None or self.can_meet(players)):
            row.told = replace(row.told, day=day) if players is None else replace(row.told, players=players)

    @precondition(lambda self: len(self.rows) > 3)
    @rule(at=anywhere)
    def delete(self, at):
        row = self.a_row(at)
        if self.is_plain(row) or self.is_quiet():
            self.rows.remove(row)
            self.deleted += [row] * (row.read is not None)

    @rule(at=anywhere, to=anywhere)
    def move(self, at, to):
        self.rows.insert(to % len(self.rows), self.rows.pop(at % len(self.rows)))

    @rule()
    def sort_by_name(self):
        self.rows.sort(key=lambda row: row.told.players)

    @rule()
    def add_or_remove_a_column(self):
        self.has_event = not self.has_event

    @rule(player=st.sampled_from(PLAYERS))
    def follow_a_rename(self, player):
        self.in_sheet[player] = self.on_site[player]

    # The site.

    @precondition(is_quiet)
    @rule(at=anywhere, wins=st.none() | st.booleans(), in_sheet_too=st.booleans())
    def amend_or_void(self, at, wins, in_sheet_too):
        row = self.a_row(at)
        if wins is None:
            row.held = None
            self.league.void(row.id)
        elif self.can_meet(row.told.players):
            row.held = self.fresh(row.told.day, row.told.players, wins)
            self.league.amend(row.id, replace(self.game(row.held), event=self.league.game(row.id, void=True).event))
            row.told = row.held if in_sheet_too else row.told

    @rule(day=days, players=pairs, in_sheet_too=st.booleans())
    def type_a_game(self, day, players, in_sheet_too):
        if self.can_meet(players):
            # A game that stays out of the sheet has a day to itself, as its place in a day is nobody's to say.
            result = self.fresh(day + timedelta(days=not in_sheet_too), players, True)
            id = self.league.record(self.game(result)).id
            if in_sheet_too:
                self.rows.append(Row(result, id, None, result, is_typed=True))
            else:
                self.typed[id] = result

    @rule(player=st.sampled_from(PLAYERS))
    def rename(self, player):
        self.count += 1
        old, new = self.on_site[player], f"{player} {'I' * self.count}"
        if old in self.league.players()["player"]:
            self.league.rename(old, new)
            self.on_site = {first: new if name == old else name for first, name in self.on_site.items()}

    @rule(players=pairs)
    def merge(self, players):
        one, other = names = [self.on_site[player] for player in players]
        results = [each for row in self.rows + self.deleted for each in (row.told, row.read) if each]
        have_met = any(
            {self.on_site[p] for p in each.players} == {one, other} for each in [*results, *self.typed.values()]
        )
        if one != other and not have_met and set(names) <= set(self.league.players()["player"]):
            self.league.merge(one, other)
            self.on_site = {first: other if name == one else name for first, name in self.on_site.items()}

    # The two together.

    def write(self):
        lines = ["date,player a,player b,score a,score b" + ",event" * self.has_event]
        for index, result in enumerate(row.told for row in self.rows):
            way = -1 if (index + self.count) % 3 == 0 else 1  # The order of the sides means nothing.
            names = [self.in_sheet[player] for player in result.players[::way]]
            lines.append(",".join(map(str, [result.day, *names, *result.scores[::way], *["Cup"] * self.has_event])))
        self.file.write_text("\n".join(lines), encoding="utf-8")

    def state(self):
        return list(self.league.games()), ratings_in(self.league)

    @rule(prefer=st.sampled_from(["sheet", "league"]), undo=st.booleans())
    def sync(self, prefer, undo):
        self.write()
        before, entries, model = (
            self.state(),
            self.league.summary().entries,
            copy.deepcopy((self.rows, self.deleted, self.typed)),
        )
        clashes = [row for row in self.rows if row.read and len({row.told, row.read, row.held}) == 3]
        clashes += [row for row in self.deleted if row.held not in (None, row.read) and not row.is_typed]
        if clashes:
            with pytest.raises(ConflictError, match=clashes[0].id):
                self.league.import_games(self.file, sync=True, confirm=True)
        receipt = self.league.import_games(self.file, sync=True, confirm=True, prefer=prefer if clashes else None)
        for row, id in zip(self.rows, receipt.ids, strict=True):
            if row.told != row.read and (prefer == "sheet" or row not in clashes):
                row.held = row.told
            row.id, row.read = id, row.told
        kept = [row for row in self.deleted if row.held and (row.is_typed or (prefer == "league" and row in clashes))]
        self.deleted = []
        if undo and self.league.summary().entries > entries:
            self.assert_agreed(kept)
            self.league.undo()
            assert self.state() == before
            self.rows, self.deleted, self.typed = model
            return
        self.assert_agreed(kept)
        for row in kept:
            self.league.void(row.id)

    def assert_agreed(self, kept):
        held = {row.id: row.held for row in self.rows if row.held} | self.typed
        order = [game.id for game in self.league.games()]
        agreed = [id for id in order if id in held]
        assert agreed == sorted(held, key=lambda id: held[id].day)
        held |= {row.id: row.held for row in kept}
        assert sorted(order) == sorted(held)
        if held:
            assert ratings_in(self.league) == self.expected([self.game(held[id]) for id in order])


def check(machine, database, examples):
    chosen = type(machine.__name__, (machine,), {"database": database})
    options = {
        "deadline": None,
        "derandomize": True,
        "suppress_health_check": list(HealthCheck),
        "phases": [Phase.generate],
    }
    with warnings.catch_warnings(action="ignore", category=elokit.ElokitWarning):
        run_state_machine_as_test(chosen, settings=settings(max_examples=examples, stateful_step_count=30, **options))


@pytest.mark.parametrize("database", DATABASES)
def test_the_league_equals_the_agreed_games_after_each_sync_and_what_it_was_after_an_undo(database):
    check(SheetAndSite, database, 10 if database == "sqlite" else 4)
