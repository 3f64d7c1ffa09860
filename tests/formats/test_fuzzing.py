"""Damaged and made-up input gives games or one of our own errors, and nothing else."""

import os
import random
import re

import pytest

from elokit.formats.listing import listing_of
from elokit.formats.starts import read_starts
from elokit.model.errors import ElokitError
from tests.formats.reading import file, games_in
from tests.formats.test_containers import HELD
from tests.formats.test_samples import FOLDER, SAMPLES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ROUNDS = int(os.environ.get("ELOKIT_FUZZ_ROUNDS", "150"))
SEEDS = [(FOLDER / name).read_bytes() for name in SAMPLES]
SEEDS += [held.encode() if isinstance(held, str) else held for held in HELD.values()]
CELLS = [
    *("", "", "-", "0", "1", "1", "2", "0.5", "3-1", "1e999", "1e18", "9" * 30, "²", "½", "NaN", "1,234", "DNF", "DNS"),
    *(
        "Ann",
        "Ann",
        "Bob",
        "Bob",
        "Cy",
        "Ann/Bob",
        "Ann,Bob",
        "/",
        "W",
        "draw",
        "bye",
        "Total",
        "+",
        "w/o",
        "\u200d",
        "\x1f",
        "#",
    ),
    *("2026-03-01", "13/1/2026", "1/2/26", "0001-01-01", "9999-12-31 23:59-23:00", "19:30", "true", "'", "(1)", "a"),
]
HEADERS = [
    *("a,b,score", "a,b,winner,score", "winner,loser,score", "a1,a2,b1,b2,score_a,score_b", "player,opponent,result"),
    *(
        "a,b,score_a,score_b,result",
        "game,player,score",
        "game,side,player,place,score",
        "player,team,result",
        "1st,2nd",
    ),
    *("p1,p2,p3,winner", "p1,p2,p3,score1,score2,score3", "name,Week 1,Week 2", "date,Ann,Bob", ",Ann,Bob,Cy"),
    *("players,winner", "a,b,score_a,score_b,pens_a,pens_b", "winner,loser,draw", "home,score,,away"),
    *("a,b,wins_a,wins_b,ties", "player,rating,k", "name,1/1/2026,13/1/2026", "player,1,2,3", "game,player,winner"),
]
EXTRAS = ["date", "time", "home", "neutral", "shootout", "forfeit", "pool", "id", "status", "venue", "count", ""]
OPTIONS = [
    *[{}] * 3,
    *({"skip_bad": True}, {"skip_bad": True, "dnf": "skip"}, {"skip_bad": True, "dnf": "last", "dates": "dmy"}),
    *(
        {"lower_wins": True},
        {"where": ["1>0"]},
        {"where": ["1<=2026-05-01"], "skip_bad": True},
        {"team_separator": "/"},
    ),
    *({"no_header": True, "column": {"a": "1", "b": "2", "result": "3"}}, {"column": {"score": "2..3"}}),
    *({"column": {"count": "4"}, "skip_bad": True}, {"column": {"player": "1", "date": "none"}}),
]


def damaged(rng):
    content = rng.choice(SEEDS)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        if rng.random() < 0.5:
            pieces = re.split(rb"([,;\n])", content)
            pieces[rng.randrange(0, len(pieces), 2)] = rng.choice(CELLS).encode()
            content = b"".join(pieces)
        else:
            noise = rng.choice([b"", b'"', b",", b"\n", b"\r", b"[", b"}", rng.randbytes(1)])
            content = content[:at] + noise + content[at + rng.choice([0, 1, 1, 20]) :]
    return content


def invented(rng):
    header = [*rng.choice(HEADERS).split(","), *rng.sample(EXTRAS, rng.randrange(3))]
    columns = [rng.sample(CELLS, 2) + rng.choice([["Ann", "Bob", "Cy", "Di"], ["0", "1", ""]]) * 2 for _ in header]
    rows = [header, *([rng.choice(column) for column in columns] for _ in range(rng.randrange(6)))]
    return "\n".join(map("\t".join, rows))


@pytest.mark.parametrize("make", [damaged, invented])
@pytest.mark.parametrize("seed", range(2))
def test_only_our_own_errors(make, seed):
    rng, read = random.Random(seed), 0
    for _ in range(ROUNDS):
        content, options = make(rng), rng.choice(OPTIONS)
        try:
            games = games_in(content, **options)
        except ElokitError:
            pass
        else:
            read += 1
            assert len(listing_of(games)["player"]) <= len(games.player)
            assert all(len(game.sides) > 1 for game in games)
        try:
            read_starts(file(content))
        except ElokitError:
            continue
    assert read
