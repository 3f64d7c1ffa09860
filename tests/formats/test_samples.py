"""Each file in tests/layouts against the right reading that stands beside it."""

import csv

import pytest

from tests.support import ROOT, run

FOLDER = ROOT / "tests" / "layouts"
CHESS = ("club_games", "crosstable_swiss", "tournament")
SAMPLES = sorted(
    path.name for path in FOLDER.iterdir() if (FOLDER / f"{path.stem}.expected.csv").exists() and path.stem not in CHESS
)
NEEDS = {
    "singles_and_doubles.csv": (
        "--column winner=",
        "--no-header --column date=1 --column winner=3,4 --column loser=5,6",
    ),
    "row_per_player_money.csv": ("--column score=", "--column score=ROI"),
    "name_drift.csv": ("--alias", "--alias aliases.csv"),
}


@pytest.fixture(autouse=True)
def aliases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "aliases.csv").write_text("alias,player\nSoeren Aalund,Søren Ålund\nMarec C,Marek C\n", "utf-8")


def options(sample):
    return NEEDS[sample][1].split() if sample in NEEDS else []


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_sample_reads_as_expected(sample):
    with (FOLDER / sample).with_suffix(".expected.csv").open(encoding="utf-8", newline="") as file:
        expected = list(csv.DictReader(file))
    assert run("read", FOLDER / sample, *options(sample), "--format", "csv").rows == expected


@pytest.mark.parametrize("sample", NEEDS)
def test_without_its_hint_a_sample_stops_and_names_the_option(sample):
    outcome = run("read", FOLDER / sample)
    assert outcome.code == 1
    assert NEEDS[sample][0] in outcome.err


def test_both_drifted_winners_are_reported_by_line():
    error = run("read", FOLDER / "name_drift.csv").err
    assert "line 6: 'Soeren Aalund'" in error
    assert "line 7: 'Marec C'" in error


@pytest.mark.parametrize("sample", SAMPLES)
def test_what_read_prints_reads_back_the_same(sample):
    printed = run("read", FOLDER / sample, *options(sample), "--format", "csv").out
    assert run("read", "-", "--format", "csv", stdin=printed.encode()).out == printed


@pytest.mark.parametrize("sample", SAMPLES)
def test_history_reads_back_to_the_same_ratings(sample):
    def ratings(*source, stdin=b""):
        return {row["player"]: row["rating"] for row in run("rate", *source, "--format", "csv", stdin=stdin).rows}

    history = run("history", FOLDER / sample, *options(sample), "--format", "csv").out
    assert ratings("-", stdin=history.encode()) == ratings(FOLDER / sample, *options(sample))
