"""A league keeps shares, leavers, bots and the shown rank just as a file does."""

import datetime
import random

import pytest

import elokit
from elokit import Game, League, Side
from tests.league.support import assert_same_rows

HOUSE = {"fixed": {"Bot": 1600}, "ignored": ["Ghost"], "decay_rate": 3, "decay_days": 5, "decay_floor": 1000}
NAMES = [*"abcdefgh", "Bot", "Ghost"]


def games(count):
    dice = random.Random(2)
    for number in range(count):
        players = dice.sample(NAMES[number // 5 :], 6)
        sides = [
            Side(
                team,
                place=dice.randint(1, 3),
                played=[dice.choice([1, 1, 0.5, 0]), 1],
                left=[False, dice.random() < 0.2],
            )
            for team in (players[:2], players[2:4], players[4:])
        ]
        yield Game(sides, id=f"g{number}", date=datetime.date(2026, 1, 1) + datetime.timedelta(3 * number))


@pytest.mark.parametrize(
    "chosen",
    [elokit.rules("online", **HOUSE), elokit.rules("glicko2", rank_by="lower", placement_games=3, **HOUSE)],
    ids=["online", "glicko2"],
)
def test_it_agrees_with_a_fresh_replay_after_corrections(chosen, tmp_path):
    played = list(games(18))
    with League.open(tmp_path / "a.db", rules=chosen) as league:
        for game in [*played[:8], *played[9:], played[8]]:
            league.record(game)
        league.void(played.pop(12).id)
        fresh = elokit.rate(played, chosen)
        rows = fresh.standings().to_dicts()
        assert any(row["decay"] for row in rows)
        assert_same_rows(league.standings().to_dicts(), rows)
        assert_same_rows(league.standings(limit=2).to_dicts(), rows[:2])
        assert [league.rating(row["player"]).rank for row in rows] == [row["rank"] for row in rows]
        for column in ("after", *chosen.moves()):
            stored = league.history("e").drop_nulls("after")[column].to_list()[::-1]
            assert stored == pytest.approx(fresh.history().filter(player="e")[column].to_list())
        assert str(league.explain("h")) == str(fresh.explain("h"))
        for game in played[:4]:  # Whether rated, absent or a bot.
            for name in (name for side in game.sides for name in side.players):
                assert league.explain(name, game=game.id).summary == fresh.explain(name, game=game.id).summary
        assert league.verify() == []
        league.export(tmp_path / "a.jsonl")
        league.rename("Bot", "Droid")
        assert "Droid" not in league.standings()["player"]
    with League.open(tmp_path / "b.db") as copy:
        copy.import_games(tmp_path / "a.jsonl")
        assert_same_rows(copy.standings().to_dicts(), rows)
