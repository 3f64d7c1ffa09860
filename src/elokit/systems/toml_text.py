"""Rules as TOML that a person can edit: each setting stands under its meaning."""

from __future__ import annotations

import json
import os
import re
import textwrap
from collections.abc import Mapping
from typing import Any

_WIDTH = 100


def toml_text(values: Mapping[str, Any], comments: Mapping[str, str]) -> str:
    keys, tables = [], []  # TOML wants plain keys before the first table.
    for name, value in values.items():
        comment = [f"# {line}" for line in textwrap.wrap(comments.get(name, ""), _WIDTH)]
        if isinstance(value, dict) and value:
            tables.append([*comment, f"[{_key(name)}]", *_assignments(value)])
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            blocks = ["\n".join([f"[[{_key(name)}]]", *_assignments(item)]) for item in value]
            tables.append([*comment, "\n\n".join(blocks)])
        else:
            keys.append([*comment, *_assignments({name: value})])
    return "\n\n".join("\n".join(block) for block in keys + tables) + "\n"


def _assignments(table: Mapping[str, Any]) -> list[str]:
    lines = []
    for name, value in table.items():
        text = _value(value)
        if isinstance(value, list) and len(text) > _WIDTH:
            text = "[\n" + "".join(f"    {_value(item)},\n" for item in value) + "]"
        lines.append(f"{_key(name)} = {text}")
    return lines


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _value(name)


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_value, value)) + "]"
    plain = os.fspath(value) if isinstance(value, os.PathLike) else value
    return json.dumps(plain, ensure_ascii=False).replace("\x7f", "\\u007f")
