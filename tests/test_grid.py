"""Every preset with every command, kind of source and output format works, or refuses with the reason."""

import json

import pytest

import elokit
from elokit.systems.base import RatingRules
from elokit.systems.loader import preset_names
from tests.support import ROOT, run

EXAMPLES = ROOT / "examples"
SOURCES = ["ladder.csv", "quiz.csv", "open.trf", "club.db"]
FORMATS = ["table", "csv", "json", "markdown"]
FILES = ["csv", "json", "xlsx", "parquet", "html"]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Each source's path, with two of its players."""
    league = tmp_path_factory.mktemp("grid") / "club.db"
    with elokit.League.open(league) as club:
        club.import_games(EXAMPLES / "ladder.csv")
    paths = {name: league if name == league.name else EXAMPLES / name for name in SOURCES}
    return {name: (path, *list(elokit.rate(path))[:2]) for name, path in paths.items()}


def table_commands(path, first, second):
    return {
        "rate": ["rate", path],
        "history": ["history", path],
        "explain": ["explain", path, first],
        "predict": ["predict", path, first, second],
        "match": ["match", path, first, second],
        "audit": ["audit", path],
        "backtest": ["backtest", path],
        "board": ["board", path],
        "report": ["chess", "report", path],
        "performance": ["chess", "performance", path],
        "calc": ["calc", "1600", "1700"],
    }


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("preset", preset_names())
def test_presets_commands_and_sources(preset, source, sources, tmp_path):
    chosen = elokit.rules(preset)
    suits = isinstance(chosen, RatingRules) and not (chosen.duels_only and source == "quiz.csv")
    for name, call in table_commands(*sources[source]).items():
        outcome = run(*call, "--rules", preset, "--format", "json")
        if outcome.code == 0:
            assert isinstance(json.loads(outcome.out, parse_constant=pytest.fail), list)
        else:
            assert (outcome.out, "Error: " in outcome.err) == ("", True), (name, outcome)
        if suits and name in ("rate", "history", "explain", "predict", "match", "audit", "calc"):
            assert outcome.code == 0, (name, outcome.err)
    outcome = run("site", sources[source][0], "--rules", preset, "-o", tmp_path / "site")
    assert (tmp_path / "site" / "index.html").exists() == (outcome.code == 0)
    assert outcome.code == 0 or not suits, outcome.err


@pytest.mark.parametrize("command", [*table_commands("", "", ""), "read"])
def test_commands_and_formats(command, sources, tmp_path):
    is_chess = command in ("report", "performance")
    path, first, second = sources["open.trf" if is_chess else "ladder.csv"]
    call = (table_commands(path, first, second) | {"read": ["read", path]})[command]
    call += {"board": ["--rules", "league-table"], "backtest": ["--rules", "elo"]}.get(command, [])
    for form in FORMATS:
        outcome = run(*call, "--format", form)
        assert (outcome.code, bool(outcome.out)) == (0, True), (form, outcome.err)
    for extension in FILES:
        outcome = run(*call, "-o", tmp_path / f"out.{extension}")
        assert outcome.code == 0, (extension, outcome.err)
        assert (tmp_path / f"out.{extension}").stat().st_size
