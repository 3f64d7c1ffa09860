"""Seeded runs of small corrections under each set of rules, so that every one meets the short rewinds."""

import json
import random
from datetime import date, timedelta

import pytest

import elokit
from elokit import Game, Start
from elokit.league.league import League
from elokit.systems.base import RatingRules
from elokit.systems.loader import preset_names
from tests.league.support import assert_same_rows, execute

PRESETS = [name for name in preset_names() if isinstance(elokit.rules(name), RatingRules)]
NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus"]


def day(number):
    return date(2026, 1, 1) + timedelta(days=6 * number)


def a_game(chance, number, pools, rules):
    first, second = chance.sample(NAMES, 2)
    scores = [chance.randint(0, 3), chance.randint(0, 3)]
    scores[0] += scores[0] == scores[1] and not rules.has_draws
    return Game.scored(
        dict(zip((first, second), scores, strict=True)),
        date=None if chance.random() < 0.05 else day(number),
        home=first,
        season=str(number // 10),
        pool=chance.choice(pools),
        forfeit=chance.random() < 0.1,
    )


def run_of_corrections(league, seed, steps):
    chance, ids = random.Random(seed), []
    pools = chance.choice([[None], ["blitz", "rapid"], [None, "blitz"]])
    dates = [None, None, day(chance.randrange(steps)), day(chance.randrange(steps))]
    league.set_starts(
        [
            Start(name, 1700 + 7 * n, date=when, pool=chance.choice([None, *pools]))
            for n, (name, when) in enumerate(zip(chance.sample(NAMES, 2) * 2, dates, strict=True))
        ]
    )
    for step in range(steps):
        action = chance.choice(["record"] * 3 + ["back-date", "amend", "void"]) if ids else "record"
        game = a_game(chance, step if action == "record" else step - chance.randrange(6), pools, league.rules)
        if action == "amend":
            league.amend(chance.choice(ids[-5:]), game)
        elif action == "void":
            league.void(chance.choice(ids[-5:]))
        else:
            ids.append(league.record(game).id)
        assert league.verify() == [], f"after step {step}, {action}"


@pytest.mark.parametrize("preset", PRESETS)
def test_stored_answers_are_those_of_a_fresh_replay(preset, tmp_path):
    chosen = elokit.rules(preset)
    chosen = elokit.rules(preset, needs_start=False) if "needs_start" in chosen.settings() else chosen
    with League.open(tmp_path / "club.db", rules=chosen) as league:
        run_of_corrections(league, preset, steps=30)
        everything = elokit.rate(league.games(), league.rules, start=league.starts())
        assert league.ratings() == everything == elokit.rate(league)
        assert_same_rows(league.standings().to_dicts(), everything.standings().to_dicts())
        for pool in league.summary().pools:
            fresh = everything.pool(pool)
            history = fresh.history()
            names = [name for name in fresh if name in history["player"]]
            for name in names[:2]:
                assert league.rating(name, pool=pool).rank == fresh[name].rank
                for id in history.filter(player=name)["game"][-2:]:
                    assert str(league.explain(name, game=id, pool=pool)) == str(fresh.explain(name, game=id))
            if len(names) > 1:
                assert_same_rows(league.predict(*names[:2], pool=pool).to_dicts(), fresh.predict(*names[:2]).to_dicts())
            if league.rules.changes_by_game:
                columns = ["game", "player", "before", "expected", "after"]
                stored = league.history(pool=pool).drop_nulls("expected").select(columns)
                assert set(stored.rows()) == set(history.drop_nulls("expected").select(columns).rows())


@pytest.mark.parametrize("rules", ["elo", elokit.rules("glicko2", period="month")])
def test_only_the_periods_touched_are_replayed(rules, tmp_path):
    """With every game before November made unreadable, December can still be changed, and comes out right."""
    address = tmp_path / "club.db"
    year = [date(2026, month, number) for month in range(1, 13) for number in (5, 10, 15)]
    games = {f"g{when}": Game.win(*random.Random(str(when)).sample(NAMES, 2), date=when) for when in year}
    with League.open(address, rules=rules) as league:
        for id, game in games.items():
            league.record(game, id=id)
        execute(address, "UPDATE games SET body = 'unreadable' WHERE id < 'g2026-11'")

        games["new"] = Game.win("Hal", "Ann", date="2026-12-20")
        league.record(games["new"])
        games["g2026-12-05"] = Game.draw("Bob", "Hal", date="2026-12-05")
        league.amend("g2026-12-05", games["g2026-12-05"])
        del games["g2026-12-10"]
        league.void("g2026-12-10")
        assert_same_rows(league.standings().to_dicts(), elokit.rate(list(games.values()), rules).standings().to_dicts())

        with pytest.raises(json.JSONDecodeError):  # A change that does reach back meets the damage.
            league.record(Game.win("Hal", "Ann", date="2026-10-01"))


def test_a_pools_first_dated_game_puts_a_future_start_back_in_the_future(tmp_path):
    """While no rated game has a date, every start applies at once. A dated forfeit does not change that."""
    with League.open(tmp_path / "club.db") as league:
        league.set_starts([Start("Ann", 1700, date="2026-06-01")])
        league.record([Game.win("Ann", "Bob"), Game.win("Ann", "Cy", date="2026-01-01", forfeit=True)])
        league.record(Game.win("Cy", "Di", date="2026-02-01"))
        assert league.rating("Ann").rating == 1516
