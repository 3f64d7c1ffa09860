"""The rules of a points race: right answers, a speed bonus, first attempts only."""

from __future__ import annotations

from dataclasses import dataclass

from elokit.systems.boards.rules import ActivityRules, figure, points_text, sentences
from elokit.systems.boards.schema import PLAYER_HEADERS, WHEN_HEADERS, Schema
from elokit.systems.settings import setting


@dataclass(frozen=True, kw_only=True)
class Points(ActivityRules):
    system = "points"
    schema = Schema(
        fields=("time", "player", "item", "correct", "seconds", "points"),
        telling=("correct", "points"),
        in_words="time, player, item, correct and seconds, or time, player and points",
        headers={
            **WHEN_HEADERS,
            "player": f"{PLAYER_HEADERS}, student, team",
            "item": "item, item id, question id, question, puzzle id, puzzle, problem, challenge, task, quiz",
            "correct": "correct, is correct, right",
            "seconds": "seconds, secs, time taken, duration, elapsed, response time, "
            "ms, milliseconds, time ms, duration ms, elapsed ms, response ms",
            "points": "points, pts",
            "struck": "struck, struck out",
        },
    )

    correct: float = setting(100.0, "Points for a right answer.")
    wrong: float = setting(0.0, "Points for a wrong answer; negative for a penalty.")
    bonus: float = setting(50.0, "Extra points for a right answer given at once; 0 turns the bonus off.", at_least=0)
    bonus_seconds: float = setting(10.0, "The bonus falls in a straight line to nothing at this time.", above=0)
    once_per_item: bool = setting(True, "Only a player's first attempt at an item counts, ever.")

    def in_words(self) -> list[str]:
        formula = sentences(
            [
                (True, f"A right answer earns {points_text(self.correct)}, a wrong one {figure(self.wrong)}."),
                (
                    self.bonus,
                    f"A right answer also earns a speed bonus: {points_text(self.bonus)} at once, falling in a "
                    f"straight line to 0 at {figure(self.bonus_seconds)} seconds.",
                ),
                (True, "A line that brings its own points earns just those."),
                (self.once_per_item, "Only a player's first attempt at an item counts: a replay earns nothing, ever."),
                (True, "An answer without a time is taken to last as long as the slowest on the board."),
                (True, "On equal points the lower total time ranks higher; players equal on both share a rank."),
            ]
        )
        return formula + self._common_words()
