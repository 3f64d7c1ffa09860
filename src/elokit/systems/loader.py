"""Finds rules by preset name or file. A new system registers here."""

from __future__ import annotations

import os
import pkgutil
import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from elokit.model import limits
from elokit.model.errors import RulesError, UsageError, did_you_mean
from elokit.model.reading import ReadOptions
from elokit.model.table import Columns
from elokit.systems.rules import RULES_FORMAT, Rules

RulesSource: TypeAlias = Rules | str | os.PathLike[str]

# By name, so that a system is imported only when it is used.
SYSTEMS = {
    "elo": "elokit.systems.elo.rules:Elo",
    "fide": "elokit.systems.fide:Fide",
    "us-chess": "elokit.systems.us_chess:UsChess",
    "glicko": "elokit.systems.glicko:Glicko",
    "glicko2": "elokit.systems.glicko2:Glicko2",
    "lichess": "elokit.systems.lichess:Lichess",
    "weng-lin": "elokit.systems.weng_lin:WengLin",
    "factor-graph": "elokit.systems.factor_graph:FactorGraph",
    "kalman": "elokit.systems.kalman:Kalman",
    "bradley-terry": "elokit.systems.bradley_terry:BradleyTerry",
    "goals": "elokit.systems.goals:Goals",
    "whr": "elokit.systems.whr:Whr",
    "fibs": "elokit.systems.rulebooks.fibs:Fibs",
    "egf": "elokit.systems.rulebooks.egf:Egf",
    "usatt": "elokit.systems.rulebooks.usatt:Usatt",
    "ttr": "elokit.systems.rulebooks.ttr:Ttr",
    "naspa": "elokit.systems.rulebooks.naspa:Naspa",
    "showdown": "elokit.systems.rulebooks.showdown:Showdown",
    "points": "elokit.systems.boards.points:Points",
    "league-table": "elokit.systems.boards.league_table:LeagueTable",
    "effort": "elokit.systems.boards.effort:Effort",
    "scorecard": "elokit.systems.boards.scorecard:Scorecard",
}
_DEEP_KEY = rf"""(?<![^\s,\[{{])(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){{{limits.KEY_PARTS}}}"""
_KNOWN_ELSEWHERE_AS = {
    "trueskill": "The algorithm published under that name is 'factor-graph'; for teams we recommend 'online'.",
    "openskill": "That algorithm is 'weng-lin' here.",
}
_PRESETS = Path(__file__).with_name("presets")


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def presets() -> Columns:
    """Each preset's name and description."""
    names = preset_names()
    files = [tomllib.loads((_PRESETS / f"{name}.toml").read_text(encoding="utf-8")) for name in names]
    return {"name": names, "description": [file["description"] for file in files]}


def rules(source: RulesSource = "elo", /, **settings: Any) -> Rules:
    """A preset by name, or a TOML file, with any settings changed: `rules("elo", k=20)`."""
    found = source if isinstance(source, Rules) else _load(source)
    return found.changed(settings) if settings else found


def from_document(document: Mapping[str, Any], name: str) -> Rules:
    """Rules from the content of a rules file: the inverse of `Rules.document`."""
    settings = dict(document)
    version = settings.pop("format", RULES_FORMAT)
    if version != RULES_FORMAT:
        raise RulesError(f"the rules have format {version!r}; this elokit reads {RULES_FORMAT}. Upgrade elokit.")
    system = str(settings.pop("system", "elo"))
    if system not in SYSTEMS:
        raise RulesError(f"there is no system {system!r}. Choose one of: {', '.join(SYSTEMS)}.")
    read = settings.pop("read", {})
    if not isinstance(read, Mapping):
        raise RulesError(f"read is {read!r}. Give a [read] table of reading options.")
    kind: type[Rules] = pkgutil.resolve_name(SYSTEMS[system])
    blank = kind(name=name, description=str(settings.pop("description", "")), read=ReadOptions().updated(read))
    return blank.changed(settings)


def _document_in(path: Path) -> dict[str, Any]:
    with path.open(encoding="utf-8-sig") as file:
        text = file.read(limits.RULES_LENGTH + 1)
    if len(text) > limits.RULES_LENGTH:
        raise RulesError(f"a rules file may have {limits.RULES_LENGTH:,} characters. Check that this is one.")
    if found := re.search(_DEEP_KEY, text):  # The parser's time and memory grow with the square of a key's parts.
        line = text.count("\n", 0, found.end()) + 1
        raise RulesError(f"the key on line {line} has more than {limits.KEY_PARTS} parts. No setting has so many.")
    return tomllib.loads(text)


def _load(source: str | os.PathLike[str]) -> Rules:
    if not isinstance(source, str | os.PathLike):
        raise RulesError(f"rules cannot be {source!r:.60}. Give a preset's name, a TOML file, or elokit.rules(...).")
    name = os.fspath(source)
    preset = _PRESETS / f"{name.lower()}.toml"
    path = preset if re.fullmatch(r"[\w-]{1,50}", name) and preset.is_file() else Path(name)
    try:
        loaded = from_document(_document_in(path), path.stem)
    except FileNotFoundError:
        hint = _KNOWN_ELSEWHERE_AS.get(name.lower()) or did_you_mean(name, preset_names()).strip()
        hint = hint or f"The presets are: {', '.join(preset_names())}."
        raise RulesError(f"there is no preset or rules file {name!r}. {hint}") from None
    except OSError as error:
        raise RulesError(f"cannot read the rules file {name}: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RulesError(f"{name} is not valid TOML: {error}. `elokit rules elo` prints a file to copy.") from None
    except UsageError as error:
        raise RulesError(f"{name}: {error}") from None
    if isinstance(loaded.read.alias, str):  # Relative to the rules file, wherever the command is run.
        return replace(loaded, read=replace(loaded.read, alias=os.fspath(path.parent.resolve() / loaded.read.alias)))
    return loaded
