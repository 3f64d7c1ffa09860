import numpy as np
import polars as pl
import pytest

import elokit


def test_a_seed_gives_one_league():
    assert elokit.simulate(seed=3)[0].equals(elokit.simulate(seed=3)[0])
    assert not elokit.simulate(seed=3)[0].equals(elokit.simulate(seed=4)[0])


def test_a_fit_recovers_the_true_strengths():
    games, truth = elokit.simulate(players=10, games=50_000, draws=0.3)
    ratings = elokit.rate(games, elokit.rules("bradley-terry", start=1500))
    assert all(abs(ratings[name].rating - true) < 4 * ratings[name].deviation < 40 for name, true in truth.rows())


def test_equals_draw_as_often_as_asked():
    games, _ = elokit.simulate(games=20_000, spread=0, draws=0.3)
    assert (games["score"] == 0.5).mean() == pytest.approx(0.3, abs=0.013)  # Four standard errors.


def test_turnover_shortens_careers_and_nobody_plays_themself():
    games, _ = elokit.simulate(players=20, games=10_000, turnover=0.5)
    days = games.unpivot(["a", "b"], index="date").group_by("value").agg(pl.max("date") - pl.min("date"))["date"]
    assert np.count_nonzero(days.dt.total_days() < 340) == 10
    assert (games["a"] != games["b"]).all()


@pytest.mark.parametrize("wrong", [{"players": 1}, {"games": 2.5}, {"draws": 0.9}, {"seed": -1}, {"spread": "wide"}])
def test_bad_arguments_are_named(wrong):
    with pytest.raises(elokit.UsageError, match=next(iter(wrong))):
        elokit.simulate(**wrong)
