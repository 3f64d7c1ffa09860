import csv
import subprocess
import sys

import pytest

from elokit import rules
from tests.support import ROOT, run

SPORT = ROOT / "examples" / "sport.csv"


def test_a_row_for_each_rules_in_the_order_given():
    rows = run("backtest", SPORT, "--rules", "elo", "--rules", "kalman", "--from", "2022-01-01", "--format", "csv").rows
    assert [(row["rules"], row["games"], row["verdict"]) for row in rows] == [
        ("elo", "360", "worse"),
        ("kalman", "360", "best"),
    ]
    assert all(float(row["brier"]) < float(row["log_loss"]) for row in rows)


def test_standard_input_serves_every_preset():
    piped = run("backtest", "-", "--format", "csv", stdin=SPORT.read_bytes())
    assert piped.rows == run("backtest", SPORT, "--format", "csv").rows
    assert "Left out" in piped.err


def test_a_small_comparison_compiles_nothing():
    check = "import sys, elokit; elokit.backtest(sys.argv[1]).scores; sys.exit('numba' in sys.modules)"
    subprocess.run([sys.executable, "-c", check, ROOT / "examples" / "ladder.csv"], check=True)


def test_a_setting_goes_to_the_rules_that_have_it():
    call = ["backtest", SPORT, "--rules", "elo", "--rules", "kalman", "--format", "csv"]
    plain, changed = run(*call).rows, run(*call, "--set", "k=10").rows
    assert [a["log_loss"] == b["log_loss"] for a, b in zip(plain, changed, strict=True)] == [False, True]
    assert run(*call, "--set", "kay=10").code == 2


def test_predictions_and_the_chart_go_to_files(tmp_path):
    pytest.importorskip("matplotlib")
    files = ["--predictions", tmp_path / "all.csv", "--plot", tmp_path / "chart.svg"]
    outcome = run("backtest", SPORT, "--rules", "kalman", "--from", "500", "--calibration", *files)
    assert "50-55%" in outcome.out
    assert "kalman" in (tmp_path / "chart.svg").read_text()
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["game"] for row in rows] == [str(number) for number in range(500, 541)]


def test_tune_writes_complete_rules(tmp_path):
    target = tmp_path / "tuned.toml"
    rows = run("tune", SPORT, "--vary", "k,home", "--until", "2023-12-31", "-o", target, "--format", "csv").rows
    assert [(row["window"], row["rules"]) for row in rows][2:] == [("later", "elo"), ("later", "tuned")]
    assert target.read_text() == rules(target).to_toml()
    assert rules(target).home > 30


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["tune", "-o", "tuned.csv"], 2),
        (["tune", "-o", "missing/tuned.toml"], 1),
        (["tune", "-o", "tuned.toml", "--vary", "nothing"], 2),
        (["backtest", "--from", "yesterday"], 2),
        (["backtest", "--from", "2024-01-01", "--until", "2023-01-01"], 2),
        (["backtest", "--rules", "league-table"], 2),
    ],
)
def test_a_bad_call_leaves_nothing_behind(arguments, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    outcome = run(*arguments, SPORT)
    assert (outcome.code, outcome.out, list(tmp_path.iterdir())) == (code, "", [])
