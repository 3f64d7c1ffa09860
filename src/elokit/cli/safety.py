"""A command never writes over a file that it reads."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from elokit.model.errors import UsageError

_WRITTEN = ("output", "save", "plot", "predictions", "calibration")
_REWRITABLE = {("save", "start"), ("output", "rules"), ("output", "name")}  # Each is meant to be brought up to date.


def refuse_overwriting(values: Mapping[str, Any]) -> None:
    """`values` are a command's arguments and options, by parameter."""
    for option in _WRITTEN:
        target = values.get(option)
        for name, value in values.items():
            if isinstance(target, str) and name not in _WRITTEN and (option, name) not in _REWRITABLE:
                texts = value if isinstance(value, list | tuple) else [value]
                if any(isinstance(text, str) and _is_same_file(text, target) for text in texts):
                    raise UsageError(
                        f"--{option} would replace {target}, which this command reads. Choose another name."
                    )


def _is_same_file(one: str, other: str) -> bool:
    try:
        return Path(one).is_file() and Path(one).samefile(other)
    except (OSError, ValueError):
        return False
