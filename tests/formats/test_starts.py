import datetime

import polars as pl
import pytest

from elokit.formats.starts import read_starts
from elokit.model.errors import DataError, UsageError
from elokit.model.reading import ReadOptions
from elokit.model.start import Start
from tests.formats.reading import file


@pytest.mark.parametrize(
    "source",
    [
        "player,rating\nAnn,1500.5",
        "who;strength\nAnn;1500,5",
        "strength,who\n1500.5,Ann",
        "Ann,1500.5",
        "rank,Name,Elo,club\n1,Ann,1500.5,x",
        pl.DataFrame({"team": ["Ann"], "elo": [1500.5]}),
        {"Ann": 1500.5},
        {"Ann": {"rating": 1500.5}},
        [Start("Ann", 1500.5)],
    ],
)
def test_ways_to_give_a_start(source):
    assert read_starts(file(source) if isinstance(source, str) else source) == [Start("Ann", 1500.5)]


def test_optional_columns_and_aliases():
    text = "player,rating,games,k,date,pool\nAnnie,1500,0,,,\nAnn,1600,,20,2026-03-01,blitz\nBob,,,,,"
    assert read_starts(file(text), ReadOptions(alias={"Annie": "Ann"})) == [
        Start("Ann", 1500, games=0),
        Start("Ann", 1600, k=20, date=datetime.date(2026, 3, 1), pool="blitz"),
        Start("Bob"),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("player,rating\nAnn,1500\nann,1600", "line 3: 'ann' has two starting ratings"),
        ("player,rating\nAnn,high", "line 2: 'high'"),
        ("player,rating\nAnn,NaN", "line 2: 'NaN'"),
        ("player,rating\n,1500", "line 2: a player's name is empty"),
        ("player,x,y\nAnn,1,2", "needs the columns player and rating"),
    ],
)
def test_a_bad_start_file(text, said):
    with pytest.raises(DataError, match=said):
        read_starts(file(text))


def test_an_unknown_field():
    with pytest.raises(UsageError, match="Did you mean 'rating'"):
        read_starts({"Ann": {"ratng": 1}})
