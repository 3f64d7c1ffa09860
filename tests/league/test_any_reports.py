"""Members' results, answered or left alone in any order, in the club that keeps its books by hand."""

import time
from dataclasses import replace
from datetime import date
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule, run_state_machine_as_test

from elokit import Game
from elokit.league.errors import ForbiddenError
from tests.league.support import DATABASES, new_address
from tests.league.test_any_club import EXAMPLES, NAMES, Clubs, days, pairs, pools


class ClubsWithMembers(Clubs):
    """A result is in the books only once it stands, so every other check shows that it moved nobody before."""

    def __init__(self, address, folder):
        super().__init__(address, folder)
        self.waiting, self.disputed = {}, set()  # The winner is always the one who reports.
        self.league.configure(confirm_hours=1)

    @rule(data=st.data(), day=days, pool=pools, count=st.integers(1, 3))
    def report(self, data, day, pool, count):
        if day < (first := self.first_open_day(pool)):
            with pytest.raises(ForbiddenError, match="season that ended"):
                self.league.report(Game.win(*NAMES[:2], date=day, pool=pool), NAMES[0])
        for _ in range(count):
            pair = data.draw(pairs)
            game = Game.win(*pair, date=max(day, first), pool=pool, id=f"g{next(self.ids)}")
            assert [self.league.report(game, pair[0]).added for _ in range(2)] == [0, 0]
            self.waiting[game.id] = game
        self.check()

    @precondition(lambda self: self.waiting)
    @rule(data=st.data(), answer=st.sampled_from(["confirm", "dispute", "undo"]), who=st.sampled_from(range(4)))
    def answer(self, data, answer, who):
        id = data.draw(st.sampled_from(sorted(self.waiting)))
        author, opponent = (side.players[0] for side in self.waiting[id].sides)
        entitled = author if answer == "undo" else opponent
        outsider = data.draw(st.sampled_from([name for name in NAMES if name != entitled]))
        with pytest.raises(ForbiddenError):
            self.league.answer_report(id, answer, player=outsider)
        self.league.answer_report(id, answer, player=entitled if who else None)
        if answer == "dispute":
            self.disputed.add(id)
        elif answer == "confirm":
            self.games[id] = self.waiting.pop(id)
        else:
            del self.waiting[id]
        self.check()

    @precondition(lambda self: self.waiting)
    @rule()
    def wait_two_hours(self):
        assert self.league.settle_reports() == []
        due = [id for id in self.waiting if id not in self.disputed]
        with mock.patch("time.time", return_value=time.time() + 7_200):
            assert self.league.settle_reports() == due
        self.games |= {id: self.waiting.pop(id) for id in due}
        self.check()

    @precondition(lambda self: not self.ties)
    @rule(day=days)
    def report_and_confirm_a_fixture(self, day):
        (id,) = self.league.cup("Cup").fixtures().filter(state="open")["id"]
        game = Game.win(*self.seeds[1:], date=max(day, self.first_open_day("Darts")), pool="Darts")
        self.league.report(replace(game, id=id), self.seeds[2])
        assert self.league.cup("Cup").fixtures().filter(state="open")["id"].to_list() == [id]
        self.league.answer_report(id, "confirm", player=self.seeds[1])
        self.games[id], self.ties["semi"] = replace(game, id=id), id
        self.check()

    def first_open_day(self, pool):
        return max((day for day, _, own in self.seasons.values() if own in (None, pool)), default=date.min)

    def check(self):
        super().check()
        states = {id: "disputed" if id in self.disputed else "waiting" for id in self.waiting}
        assert dict(self.league.reports().select("id", "state").rows()) == states


@pytest.mark.filterwarnings("ignore::elokit.ElokitWarning")
@pytest.mark.parametrize("database", DATABASES)
def test_results_count_once_they_stand_and_not_before(database, tmp_path):
    new_address(database, tmp_path)  # Skips, if it must, before Hypothesis begins.
    run_state_machine_as_test(
        lambda: ClubsWithMembers(new_address(database, tmp_path), tmp_path),
        settings=settings(max_examples=EXAMPLES // 2 + 1, stateful_step_count=20),
    )
