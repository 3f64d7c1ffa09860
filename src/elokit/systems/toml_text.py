"""Rules as TOML that a person can edit: each setting stands under its meaning."""

from __future__ import annotations

import os
import textwrap
from collections.abc import Mapping
from typing import Any

import tomlkit

_WIDTH = 100


def toml_text(values: Mapping[str, Any], comments: Mapping[str, str]) -> str:
    """A TOML document of the values, with each name's comment above it."""
    keys: list[str] = []
    tables: list[str] = []  # TOML wants plain keys before the first table.
    for name, value in values.items():
        comment = "".join(f"# {line}\n" for line in textwrap.wrap(comments.get(name, ""), _WIDTH))
        is_table = value and isinstance(value[0] if isinstance(value, list) and value else value, dict)
        item = _table(value) if is_table else _inline(value)
        (tables if is_table else keys).append(comment + tomlkit.dumps({name: item}))
    return "\n".join(keys + tables)


def _table(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_table, value))
    table = tomlkit.table(is_super_table=False)
    table.update({key: _inline(item) for key, item in value.items()})
    return table


def _inline(value: Any) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array.multiline(len(array.as_string()) > _WIDTH)
    return os.fspath(value) if isinstance(value, os.PathLike) else value
