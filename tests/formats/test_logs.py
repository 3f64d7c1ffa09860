"""Results typed as text."""

import pytest

from elokit.model.errors import DataError
from tests.formats.reading import brief, games_in

SCORES = "Ann Lee 3 > Bob 1; Cy 5 > Bob 2"
LOGS = {
    "Ann Lee 3-1 Bob\nBob 2 - 5 Cy": SCORES,
    "Our ladder\n\n- **Ann Lee** vs Bob: 3-1\n- Bob v Cy | 2–5\n- Cy vs Bob": SCORES,
    "1. Ann Lee - Bob 3:1\n2. Bob - Cy 2:5": SCORES,
    "Ann Lee 3, Bob 1\nBob 2, Cy 5": SCORES,
    "Ann Lee 3 - Bob 1\nBob 2 - Cy 5": SCORES,
    "Game 1: Ann Lee beat Bob 3-1\nGame 2: Bob lost to Cy 2-5": SCORES,
    "Game 1\nAnn Lee: 3\nBob: 1\nGame 2\nBob: 2\nCy: 5": SCORES,
    "(1516.0) Ann Lee 3-1 Bob (-16.0)\n(1470.2) Bob 2-5 Cy (14.1)": SCORES,
    "Ann Lee (3) vs Bob (1)\nBob (2) vs Cy (5)": SCORES,
    "Ann Lee 3-1 Bob (aet)\nBob 2-5 Cy": SCORES,
    "Ann Lee beat Bob 3-1 on 2026-03-01\nCy beat Bob 5-2 at darts": SCORES,
    "Ann vs Bob -> Ann\nCy vs Bob, winner: Bob": "Ann > Bob; Bob > Cy",
    "Ann > Bob > Cy\nCy > Ann > Bob": "Ann > Bob > Cy; Cy > Ann > Bob",
    "Ann beat Bob\nCy drew with Ann\nBob lost to Cy.": "Ann > Bob; Cy = Ann; Cy > Bob",
    "1st Ann\n2nd Bob\n3rd Cy\n\n1. Cy\n2. Ann": "Ann > Bob > Cy; Cy > Ann",
    "Ann 9, Bob 9*, Cy 2\nCy 4, Ann 3": "Bob 9 > Ann 9 > Cy 2; Cy 4 > Ann 3",
    "A Rome 9\nB Troy 8\n\nA Ur 1\nB Rome 7\n\nA Troy 3\nB Ur 2": "A 9 > B 8; B 7 > A 1; A 3 > B 2",
}


@pytest.mark.parametrize("text", LOGS)
def test_sentences_and_blocks(text):
    assert brief(games_in(text)) == LOGS[text]


@pytest.mark.parametrize(
    "text",
    [
        "2026-03-14: Ann 3-1 Bob\n2026-03-15 19:30 Bob 2-5 Cy",
        "## Sat 14 March 2026\nAnn 3-1 Bob\n\n## March 15, 2026\nBob 2-5 Cy",
        "[14/03/2026, 19:30] Di: Ann beat Bob\n[15/03/2026, 19:30] Di: Cy beat Bob",
        "2026-03-14 : 10 : Ann 10, Bob 7\n2026-03-15 : 10 : Bob 10, Cy 9",
        "2026-03-14 long game 10\n1st Ann 10 Rome\n2nd Bob 7 Ur\n\n2026-03-15\n1st Bob 10 Ur\n2nd Cy 9 Troy",
    ],
)
def test_dates_on_the_line_or_above_it(text):
    assert [game.date.day for game in games_in(text)] == [14, 15]


def test_a_line_that_may_be_a_result_is_not_skipped():
    with pytest.raises(DataError, match="line 4: 'Ann thrashed Cy' is not written as"):
        games_in("Ann beat Bob\nCy beat Bob\nBob beat Ann\nAnn thrashed Cy")


def test_one_value_a_line():
    with pytest.raises(DataError, match="one value a line, and needs a row for each game") as refusal:
        games_in("2\nAnn\nBob\n2\nCy\nAnn\n")
    assert "column" not in str(refusal.value)


@pytest.mark.parametrize("last", ["Stoke on Trent beat Bob", "Cy beat Ann"])
def test_a_name_is_not_cut_where_a_place_could_follow(last):
    games = games_in(f"Ann beat Stoke on Trent\nAnn beat Bob at darts\nBob beat Ann in London\n{last}")
    assert set(games.names) - {"Cy"} == {"Ann", "Bob", "Stoke on Trent"}
