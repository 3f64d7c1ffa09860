"""Whatever is done to a league, and in whatever order, it equals a fresh replay of what is left."""

import os
from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

import elokit
from elokit import Game, Side, Start
from elokit.league.errors import ConflictError
from elokit.league.league import League
from elokit.model.errors import UnknownError
from tests.league.support import DATABASES, assert_same_rows, new_address

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]
FOR_ANY_GAME = [
    elokit.rules("elo"),
    elokit.rules("party"),
    elokit.rules("elo", reversion=0.3, inactive_days=30, performance_games=2),
    elokit.rules("elo", unrated=["Flo"], visible=True),
    elokit.rules("tennis"),
    elokit.rules("weng-lin"),
    elokit.rules("factor-graph"),
]
FOR_DUELS = [
    elokit.rules(name)
    for name in ("glicko", "glicko2", "lichess", "kalman", "fide", "us-chess", "bradley-terry", "fifa", "tennis")
]
EXAMPLES = int(os.environ.get("ELOKIT_TEST_HISTORIES", "6"))

days = st.integers(0, 14).map(lambda week: date(2026, 1, 1) + timedelta(weeks=week))
pools = st.sampled_from([None, None, None, "Blitz", "blitz", "Rapid"])


@st.composite
def games(draw, names, duels):
    seated = draw(st.permutations(names))
    shape = (1, 1) if duels or len(names) < 4 else draw(st.sampled_from([(1, 1), (2, 2), (1, 1, 1), (2, 1, 1)]))
    return Game(
        [Side([seated.pop() for _ in range(size)], score=draw(st.integers(0, 2))) for size in shape],
        date=draw(st.one_of(days, days, days, st.none())),
        pool=draw(pools),
        season=draw(st.sampled_from([None, "1", "2"])),
        forfeit=draw(st.integers(0, 7)) == 7,
        details={"surface": draw(st.sampled_from(["", "Clay", "Grass"]))},
    )


class Histories(RuleBasedStateMachine):
    """Keeps its own list of what the league should hold, and rates that from nothing after every step."""

    def __init__(self, address, choices):
        super().__init__()
        self.league, self.choices = League.open(address), choices
        self.names, self.entered, self.void, self.starts = list(NAMES), {}, set(), {}
        self.last = {}

    def teardown(self):
        self.league.close()

    def a_game(self, data):
        game = data.draw(games(self.names, duels=self.choices is FOR_DUELS))
        return game if self.has_pools else replace(game, pool=None)

    @initialize(data=st.data(), has_pools=st.booleans())
    def begin(self, data, has_pools):
        self.has_pools = has_pools
        self.change_rules(data)
        self.record(data, 5)

    @rule(data=st.data(), count=st.sampled_from([1, 1, 1, 3]))
    def record(self, data, count):
        batch = [replace(self.a_game(data), id=f"g{len(self.entered) + n}") for n in range(count)]
        self.entered |= {game.id: game for game in batch}
        self.check(self.league.record(batch))
        assert self.league.record(batch).added == 0

    @rule(data=st.data())
    def amend(self, data):
        id, game = data.draw(st.sampled_from(sorted(self.entered))), self.a_game(data)
        was = self.entered[id]
        self.entered[id] = replace(game, id=id, date=game.date or was.date, pool=game.pool or was.pool)
        self.void.discard(id)
        self.check(self.league.amend(id, game))

    @rule(data=st.data())
    def void_a_game(self, data):
        id = data.draw(st.sampled_from(sorted(self.entered)))
        self.void.add(id)
        self.check(self.league.void(id))

    @precondition(lambda self: len(self.names) > 3 and not self.starts)
    @rule(data=st.data())
    def merge(self, data):
        one, other = data.draw(st.permutations(self.names))[:2]
        live = {id: game for id, game in self.entered.items() if id not in self.void}
        met = [id for id, game in live.items() if {one, other} <= {p for side in game.sides for p in side.players}]
        for id in met:
            with pytest.raises(ConflictError):
                self.league.merge(one, other)
            self.void.add(id)
            self.check(self.league.void(id))
        try:
            self.league.merge(one, other)
        except UnknownError:  # One of them has yet to play.
            return
        self.names.remove(one)
        for id in live.keys() - self.void:
            sides = [replace(s, players=[other if p == one else p for p in s.players]) for s in live[id].sides]
            self.entered[id] = replace(live[id], sides=sides)
        self.check()

    @rule(data=st.data(), rating=st.sampled_from([1450, 1800]), day=st.none() | days, pool=pools)
    def set_start(self, data, rating, day, pool):
        start = Start(data.draw(st.sampled_from(self.names)), rating, date=day, pool=pool if self.has_pools else None)
        self.starts[start.player, day, (start.pool or "").lower()] = start
        self.check(self.league.set_starts([start]))

    @rule(data=st.data())
    def change_rules(self, data):
        self.rules = data.draw(st.sampled_from(self.choices))
        self.check(self.league.set_rules(self.rules))

    def check(self, receipt=None):
        league, held = self.league, self.league.games()
        assert {game.id: game for game in held} == {id: g for id, g in self.entered.items() if id not in self.void}
        dated = [(game.date, int(game.id[1:])) for game in held if game.date]
        assert dated == sorted(dated)
        assert set(league.starts()) == set(self.starts.values())

        fresh = elokit.rate(list(held), self.rules, start=league.starts() or None)
        expected = fresh.standings().to_dicts()
        assert_same_rows(league.standings().to_dicts(), expected)
        assert [row["player"] for row in league.standings(limit=2, offset=1).to_dicts()] == [
            row["player"] for row in expected[1:3]
        ]
        assert league.verify() == []

        now = {
            (pool.lower(), row["player"]): row["rating"]
            for pool in league.summary().pools
            for row in league.standings(pool=pool).to_dicts()
        }
        if receipt is not None:
            moved = {(row["pool"].lower(), row["player"]) for row in receipt.moved.to_dicts()}
            assert moved == {key for key in now | self.last if now.get(key) != self.last.get(key)}
        self.last = now


@pytest.mark.parametrize("database", DATABASES)
@pytest.mark.parametrize("choices", [FOR_ANY_GAME, FOR_DUELS], ids=["rooms", "duels"])
def test_any_history_equals_a_fresh_replay(database, choices, tmp_path):
    new_address(database, tmp_path)  # Skips, if it must, before Hypothesis begins.
    run_state_machine_as_test(
        lambda: Histories(new_address(database, tmp_path), choices),
        settings=settings(max_examples=EXAMPLES, stateful_step_count=15),
    )
