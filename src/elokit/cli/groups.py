"""Lets commands share options: a parameter whose type is a dataclass stands for all of its fields."""

from __future__ import annotations

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from elokit.cli.safety import refuse_overwriting


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Decorate a command so that typer sees each group's fields, and the command gets the group."""

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        refuse_overwriting(values)
        _call(command, values)

    parameters = _leaves(command)
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    del flat.__wrapped__
    return flat


@functools.cache
def _parameters(target: Callable[..., Any]) -> list[inspect.Parameter]:
    hints = get_type_hints(target, include_extras=True)
    return [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY, annotation=hints[name])
        for name, parameter in inspect.signature(target).parameters.items()
    ]


def _is_group(parameter: inspect.Parameter) -> bool:
    return isinstance(parameter.annotation, type) and dataclasses.is_dataclass(parameter.annotation)


def _leaves(target: Callable[..., Any]) -> list[inspect.Parameter]:
    return [leaf for p in _parameters(target) for leaf in (_leaves(p.annotation) if _is_group(p) else [p])]


def _call(target: Callable[..., Any], values: dict[str, Any]) -> Any:
    return target(
        **{p.name: _call(p.annotation, values) if _is_group(p) else values[p.name] for p in _parameters(target)}
    )
