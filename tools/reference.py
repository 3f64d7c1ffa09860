"""The manual's reference, in Markdown: made from docstrings, the commands' help and the settings' declarations."""

import dataclasses
import inspect
import json
import math
import pkgutil
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

import typer.main

import elokit
from elokit.cli.main import application
from elokit.model.limits import LARGEST_NUMBER
from elokit.systems.base import RatingRules
from elokit.systems.loader import SYSTEMS, preset_names
from elokit.systems.settings import Meaning, Settings, meanings

# Of these classes only some members are public; of the others, all that have no underscore.
PARTLY_PUBLIC = {"Games": ["notes", "of"], "Rules": ["description", "in_words", "name", "settings", "to_toml"]}
_SECTION = re.compile(r"^(Args|Attributes|Returns|Raises|Yields):\n((?: +.*\n?)+)", re.MULTILINE)
_WIDTH = 88


def _text(words: str) -> str:
    """Outside code, `<` and `*` stand for themselves."""
    parts = words.split("`")
    parts[::2] = [part.replace("<", "&lt;").replace("*", r"\*") for part in parts[::2]]
    return "`".join(parts)


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) for row in rows]
    head = [" | ".join(headers), " | ".join("---" for _ in headers)]
    return "\n".join(f"| {line} |" for line in head + lines) if lines else ""


def python() -> Iterator[str]:
    public = {name: getattr(elokit, name) for name in elokit.__all__}
    yield "## Functions"
    for name, value in public.items():
        if not inspect.isclass(value):
            yield from (f"### {name}", _signature(f"elokit.{name}", value), _docstring(value))
    for name, value in public.items():
        if inspect.isclass(value):
            yield from _class(name, value)


def _class(name: str, kind: type) -> Iterator[str]:
    yield f"## {name}"
    if "Args:" in (kind.__doc__ or ""):  # A class that users make themselves.
        yield _signature(f"elokit.{name}", kind)
    yield _docstring(kind)
    if issubclass(kind, BaseException):
        yield f"A kind of {' and '.join(f'`{base.__name__}`' for base in kind.__bases__)}."
        return
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    members = PARTLY_PUBLIC.get(name) or [*(field.name for field in fields), *dir(kind)]
    members = [member for member in dict.fromkeys(members) if not member.startswith("_")]
    types = {field.name: field.type for field in fields if field.name in members}
    yield _table(["Field", "Type"], ((f"`{field}`", f"`{hint}`") for field, hint in types.items()))
    for member in members:
        if member not in types:
            value = getattr(kind, member)
            yield f"### {name}.{member}"
            yield _signature(member, value) if callable(value) else ""
            yield _docstring(value) if callable(value) or hasattr(value, "__get__") else ""


class _Written(str):
    """An annotation as the source has it, without the quotes of a string."""

    __repr__ = str.__str__


def _signature(name: str, function: Any) -> str:
    def written(hint: Any) -> Any:
        return _Written(hint) if isinstance(hint, str) else hint

    found = inspect.signature(function)
    parameters = [p.replace(annotation=written(p.annotation)) for p in found.parameters.values() if p.name != "self"]
    call = f"{name}{inspect.Signature(parameters, return_annotation=written(found.return_annotation))}"
    if len(call) > _WIDTH and parameters:
        head, _, rest = call.partition("(")
        inside, _, tail = rest.rpartition(")")
        lines = re.split(r", (?=\*|/|\w+: )", inside)
        call = "\n".join([f"{head}(", *(f"    {line}," for line in lines), f"){tail}"])
    return f"```python\n{call}\n```"


def _docstring(value: Any) -> str:
    def section(found: re.Match[str]) -> str:
        title, body = found[1], textwrap.dedent(found[2])
        if title not in ("Args", "Attributes"):
            return f"**{title}:** {' '.join(body.split())}\n"
        entries = [entry.partition(":") for entry in re.split(r"\n(?=\S)", body.strip())]
        rows = [("`" + name.replace("\\", "") + "`", meaning) for name, _, meaning in entries]
        return _table(["Argument" if title == "Args" else "Attribute", "Meaning"], rows) + "\n"

    return _SECTION.sub(section, _text(inspect.getdoc(value) or ""))


def commands() -> Iterator[str]:
    for name, command in typer.main.get_command(application()).commands.items():
        yield from _command(name, command)


def _command(path: str, command: Any) -> Iterator[str]:
    shown = [parameter for parameter in command.params if not parameter.hidden]
    yield f"{'#' * (len(path.split()) + 1)} {path}"
    if not hasattr(command, "commands"):
        arguments = [_typed(p) if p.required else f"[{_typed(p)}]" for p in shown if p.param_type_name == "argument"]
        yield f"```text\n{' '.join(['elokit', path, *arguments, '[OPTIONS]'])}\n```"
    yield _text(inspect.cleandoc(command.help or ""))
    yield _table(["Give", "Meaning"], ((_as_code(_typed(p)), _help(p)) for p in shown if p.help))
    for name, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{path} {name}", inner)


def _as_code(words: str) -> str:
    return f"`{words}`"


def _typed(parameter: Any) -> str:
    value = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "argument":
        return value
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return flags if parameter.is_flag else f"{flags} {value}"


def _help(parameter: Any) -> str:
    default = getattr(parameter.default, "value", parameter.default)
    has_default = isinstance(default, str | int | float) and not isinstance(default, bool) and default != ""
    parts = [_text(parameter.help or ""), f"Default: `{default}`." if has_default else ""]
    return " ".join([*parts, f"Or set `{parameter.envvar}`." if parameter.envvar else ""])


def settings() -> Iterator[str]:
    common = RatingRules()
    yield from ("## Every rating system", _settings_table(RatingRules, common.settings(), meanings(RatingRules)))
    presets = [elokit.rules(name) for name in preset_names()]
    for system, home in SYSTEMS.items():
        kind = pkgutil.resolve_name(home)
        defaults = kind().settings()
        shared = common.settings() if issubclass(kind, RatingRules) else {}
        own = [name for name in defaults if name not in shared or defaults[name] != shared[name]]
        own.sort(key=lambda name: name not in kind.__annotations__)  # What is particular to the system comes first.
        yield from (f"## {system}", _settings_table(kind, defaults, own))
        for preset in (preset for preset in presets if preset.system == system):
            changed = {name: value for name, value in preset.settings().items() if value != defaults[name]}
            yield from (f"### Preset {preset.name}", _text(preset.description))
            yield _table(["Sets", "To"], ((_as_code(name), _value(value)) for name, value in changed.items()))


def _settings_table(kind: type, defaults: dict[str, Any], names: Iterable[str]) -> str:
    return _table(["Setting", "Default", "Meaning"], _setting_rows(kind, defaults, names))


def _setting_rows(kind: type, defaults: Any, names: Iterable[str], prefix: str = "") -> Iterator[Sequence[str]]:
    hints, declared = get_type_hints(kind), meanings(kind)
    for name in names:
        inner = next(_tables_in(hints[name]), None)
        is_table = inner is hints[name]
        default = _value(defaults[name]) if name in defaults and not is_table else ""
        yield _as_code(prefix + name), default, f"{_text(declared[name].text)} {_allowed(hints[name], declared[name])}"
        if inner is not None:
            values = defaults.get(name, {}) if is_table else {}
            yield from _setting_rows(inner, values, meanings(inner), f"{prefix}{name}{'.' if is_table else '[].'}")


def _tables_in(hint: Any) -> Iterator[type]:
    if isinstance(hint, type) and issubclass(hint, Settings):
        yield hint
    for part in get_args(hint):
        yield from _tables_in(part)


def _allowed(hint: Any, meaning: Meaning) -> str:
    choices = [part for part in (hint, *get_args(hint)) if get_origin(part) is Literal]
    terms = [f"one of {', '.join(map(_as_code, get_args(choices[0])))}"] if choices else []
    terms += [f"above {meaning.above:g}"] if meaning.above > -math.inf else []
    terms += [f"at least {meaning.at_least:g}"] if meaning.at_least > -LARGEST_NUMBER else []
    terms += [f"at most {meaning.at_most:g}"] if meaning.at_most < LARGEST_NUMBER else []
    terms += ["may be `none`"] if NoneType in get_args(hint) else []
    terms += [f"needs `{meaning.needs}`"] if meaning.needs else []
    return f"({'; '.join(terms)})" if terms else ""


def _value(value: Any) -> str:
    return _as_code(value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False))


PAGES = {"reference/python.md": python, "reference/commands.md": commands, "reference/settings.md": settings}
