"""The public interface as an editor sees it."""

import dataclasses
import inspect
import re
import subprocess
import sys

import pytest

import elokit
from elokit.model.options import GameLabels, ReadKeywords
from elokit.model.reading import ReadOptions
from elokit.systems.loader import preset_names
from tests.support import ROOT

USER_CODE = """
from pathlib import Path
from typing import assert_type

import elokit
from elokit import Backtest, Board, Game, Line, Norm, Ratings, Receipt, Tuning

ratings: Ratings = elokit.rate("games.csv", "elo", start={"Ann": 1500}, dates="dmy", where="season>=1979")
elokit.rate([Path("a.csv"), Path("b.csv")], elokit.rules("glicko2", tau=0.3), exact_names=True)
assert_type(elokit.rules("weng-lin").beta, float)
elokit.rules("mine.toml").beta
lines: list[Line] = list(ratings.explain("Ann").lines)
scores = {"Ann": 3, "Bob": 1}
elokit.rate([Game.win("Ann", ["Bob", "Cy"], date="2026-03-01", home="Ann"), Game.scored(scores)])
Game.scored({"Ann": 3, ("Bob", "Cy"): 1}, kind="Friendly")
elokit.match(ratings, ["Ann", "Bob"], teams=2)
elokit.audit("games.csv", limits=[1600], as_of="2026-01-01", skip_bad=True)
assert_type(elokit.backtest("games.csv", ["elo", "glicko2"]), Backtest)
assert_type(elokit.tune("games.csv", vary=["k"]), Tuning)
assert_type(elokit.chess_norm("open.trf", "Ann"), Norm)
assert_type(elokit.board("answers.csv", window="week"), Board)
with elokit.League.open("club.db") as league:
    assert_type(league.record(Game.draw("Ann", "Bob")), Receipt)
    elokit.rate(league)

elokit.rate("games.csv", strat={"Ann": 1500})  # wrong
elokit.read("games.csv", skip_bad="yes")  # wrong
elokit.match("games.csv", team=2)  # wrong
elokit.rules("elo").beta  # wrong
Game.win("Ann", "Bob", dat="2026-03-01")  # wrong
elokit.rat("games.csv")  # wrong
"""


def preset_checks():
    for name in preset_names():
        kind = type(elokit.rules(name))
        yield f"import {kind.__module__}"
        yield f"assert_type(elokit.rules({name!r}), {kind.__module__}.{kind.__name__})"


def test_mypy_rejects_the_mistakes_in_user_code_and_nothing_else(tmp_path):
    pytest.importorskip("mypy")
    lines = [*USER_CODE.splitlines(), *preset_checks()]
    sample = tmp_path / "sample.py"
    sample.write_text("\n".join(lines), encoding="utf-8")
    # Run from the root, for the project's strict settings and the cache that linting has filled.
    command = [sys.executable, "-m", "mypy", "src", str(sample)]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False).stdout
    rejected = {lines[int(number) - 1] for number in re.findall(r"sample\.py:(\d+): error", report)}
    assert rejected == {line for line in lines if line.endswith("# wrong")}, report


def test_the_typed_keywords_are_the_fields_that_they_fill():
    assert set(ReadKeywords.__annotations__) == {field.name for field in dataclasses.fields(ReadOptions)}
    assert set(GameLabels.__annotations__) == {field.name for field in dataclasses.fields(elokit.Game)} - {"sides"}


@pytest.mark.parametrize("name", sorted({name for name in elokit.__all__ if name.islower()} - {"plot", "write"}))
def test_a_function_documents_each_argument_and_its_result(name):
    function = getattr(elokit, name)
    described = set(re.findall(r"^    \**(\w+):", inspect.getdoc(function), re.MULTILINE))
    arguments = set(inspect.signature(function).parameters)
    if name == "read":  # It lists its options one by one, for all the others to refer to.
        arguments = {"source", *ReadKeywords.__annotations__}
    assert arguments <= described
    assert "Returns:" in function.__doc__
