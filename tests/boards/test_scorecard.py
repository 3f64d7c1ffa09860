from datetime import date, timedelta

import polars as pl
import pytest
from pytest import approx

import elokit

OPENED = date(2026, 1, 5)


def cases(**areas):
    """Each area's cases by their days to close; None is open."""
    rows = [(a, OPENED, None if d is None else OPENED + timedelta(d)) for a, days in areas.items() for d in days]
    return pl.DataFrame(rows, {"area": pl.String, "opened": pl.Date, "closed": pl.Date}, orient="row")


def card(frame, as_of=None, **settings):
    return elokit.board(frame, elokit.rules("ward-scorecard", **settings), as_of=as_of).standings()


def test_two_different_wards_both_score_58_and_the_parts_show_why():
    table = card(cases(A=[20, 25, 22, 23, None], B=[9, None]))
    assert table.select("rank", "score", "band", "resolution", "speed", "mean_days").rows() == [
        (1, 58, "Mixed", 80, 25, 22.5),
        (1, 58, "Mixed", 50, 70, 9),
    ]


@pytest.mark.parametrize(
    ("days", "speed", "score"), [(0, 100, 100), (15, 50, 80), (30, 0, 60), (90, 0, 60), (None, 0, 0)]
)
def test_speed_falls_from_100_on_the_same_day_to_0_at_30_days(days, speed, score):
    assert card(cases(A=[days])).select("speed", "score").row(0) == (speed, score)


@pytest.mark.parametrize(
    ("days", "score", "band"),
    [
        ([23] * 7 + [22], 69.5, "Doing well"),
        ([23], 69.333, "Mixed"),
        ([23] * 7 + [22] + [None] * 8, 39.5, "Mixed"),
        ([23, None], 39.333, "Failing citizens"),
    ],
)
def test_bands_go_by_the_rounded_score(days, score, band):
    assert card(cases(A=days)).select("score", "band").row(0) == (approx(score, abs=0.001), band)


@pytest.mark.parametrize(
    ("opened", "closed", "days"),
    [
        ("2026-03-02T09:00Z", "2026-03-02T17:00Z", 0),
        ("2026-03-02T09:00Z", "2026-03-02", 0),
        ("2026-03-02T06:00Z", "2026-03-24T18:00Z", 22.5),
        ("2026-03-28", "2026-03-30", 2),  # 47 hours in London.
    ],
)
def test_days_to_close(opened, closed, days):
    frame = pl.DataFrame({"area": "A", "opened": opened, "closed": closed})
    assert card(frame, timezone="Europe/London")["mean_days"][0] == days


def test_as_of_a_day_a_case_closed_later_is_still_open():
    assert card(cases(A=[3, 20]), as_of="2026-01-10").select("closed", "score").row(0) == (1, 30 + 36)


def test_measures_weights_and_bands_are_settings():
    measures = {
        "prompt": {"of": "percent_closed_within", "days": 7, "weight": 2},
        "typical": {"of": "median_days", "best": 2, "worst": 12},
        "backlog": {"of": "open_cases", "best": 0, "worst": 10},
    }
    table = card(cases(A=[1, 7, 40, None]), measures=measures, bands={"Pass": 60, "Fail": 0})
    assert table.select("prompt", "typical", "backlog", "score", "band").row(0) == (50, 50, 90, 60, "Pass")


@pytest.mark.parametrize(
    "measures", [{}, {"score": {}}, {"a": {"of": "mean_days"}}, {"a": {"of": "percent_closed_within"}}]
)
def test_senseless_measures_are_refused(measures):
    with pytest.raises(elokit.RulesError):
        elokit.rules("ward-scorecard", measures=measures)


def test_the_formula_follows_the_settings():
    words = " ".join(elokit.rules("ward-scorecard", **{"measures.speed.worst": 14}).in_words())
    assert "0.6 × resolution + 0.4 × speed" in words
    assert "to 0 at 14" in words
