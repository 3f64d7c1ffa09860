import json

import pytest

from tests.support import ROOT, run

EXAMPLES = ROOT / "examples"
CLEAN_UP = (EXAMPLES / "clean-up.csv", "--rules", "effort")


@pytest.mark.parametrize(
    ("file", "rules", "columns"),
    [
        ("answers.csv", "points", ["rank", "player", "points"]),
        ("five-a-side.csv", "league-table", ["rank", "player", "points"]),
        ("clean-up.csv", "effort", ["rank", "player", "points"]),
        ("steps.csv", EXAMPLES / "steps.toml", ["rank", "player", "points"]),
        ("repairs.csv", "ward-scorecard", ["rank", "area", "score", "band"]),
    ],
)
def test_every_example_in_every_form(file, rules, columns, tmp_path):
    call = ("board", EXAMPLES / file, "--rules", rules)
    rows = run(*call, "--format", "csv").rows
    assert list(rows[0])[: len(columns)] == columns
    leader = rows[0][columns[1]]
    for more in ([], ["--window", "month"], ["--explain", leader], ["--format", "markdown"]):
        assert "How it is counted" in run(*call, *more).out
    assert json.loads(run(*call, "--explain", leader, "--format", "json").out)
    for suffix in ("xlsx", "parquet"):
        assert run(*call, "--explain", leader, "-o", tmp_path / f"lines.{suffix}").code == 0


def test_standard_input_settings_and_a_window():
    text = b"date,player,item,correct\n2026-03-01,Ann,a,1\n2026-03-02,Ann,b,1\n2026-03-09,Ann,c,1\n"
    call = ("board", "-", "--set", "correct=7", "--window", "week", "--as-of", "2026-03-08", "--format", "csv")
    assert [float(row["points"]) for row in run(*call, stdin=text).rows] == [7]


def test_what_did_not_count_is_never_dropped_silently():
    assert "3 lines did not count" in run("board", *CLEAN_UP).out
    assert "3 lines did not count" in run("board", *CLEAN_UP, "--format", "csv").err
    assert "the item is the player's own 'report'" in run("board", *CLEAN_UP, "--explain", "farah").out


@pytest.mark.parametrize(
    ("more", "code", "said"),
    [
        (["--explain", "Fara"], 1, "Did you mean 'Farah'"),
        (["--rules", "elo"], 2, "not a board"),
        (["--set", "timezone=London"], 2, "Europe/London"),
        (["--window", "year"], 2, "year"),
    ],
)
def test_a_bad_call_says_what_to_do(more, code, said):
    outcome = run("board", *CLEAN_UP, *more)
    assert (outcome.code, outcome.out) == (code, "")
    assert said in outcome.err


def test_an_option_for_games_is_refused_for_activities():
    outcome = run("board", ROOT / "examples" / "answers.csv", "--rules", "points", "--lower-wins")
    assert outcome.code == 2
    assert "lower_wins is an option for games" in outcome.err
