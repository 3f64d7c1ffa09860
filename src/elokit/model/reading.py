"""What a user may tell the readers. The same names serve Python, the command line and `[read]` in TOML."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from elokit.model.errors import UsageError, did_you_mean


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    column: Mapping[str, str] = field(default_factory=dict)  # Role to header.
    alias: str | os.PathLike[str] | Mapping[str, str] | None = None
    team_separator: str | None = None  # "none" never splits; None decides from the file.
    dates: str | None = None
    sheet: str | Sequence[str] | None = None  # Several are read end to end.
    no_header: bool = False
    where: Sequence[str] = ()  # Row filters such as "season>=1979"; all must hold.
    skip_bad: bool = False
    lower_wins: bool = False
    dnf: str | None = None  # Whoever did not finish is placed "last", or is left out: "skip".
    encoding: str | None = None  # Overrides the guess.
    exact_names: bool = False  # Names are ids: none is folded, split or suggested.

    def __post_init__(self) -> None:
        for name, choices in (("dates", ("dmy", "mdy")), ("dnf", ("last", "skip"))):
            if getattr(self, name) not in (None, *choices):
                raise UsageError(f"{name} is {getattr(self, name)!r}. Choose {' or '.join(choices)}.")
        for name, kinds in _KINDS.items():
            if not isinstance(getattr(self, name), kinds):
                raise UsageError(f"the reading option {name} cannot be {getattr(self, name)!r}.")
        where = (self.where,) if isinstance(self.where, str) else self.where
        named = [] if self.sheet is None else [self.sheet] if isinstance(self.sheet, str | int) else self.sheet
        sheets = tuple(dict.fromkeys(map(str, named)))
        vars(self).update(
            where=tuple(map(str, where)),
            column={str(role): str(header) for role, header in self.column.items()},
            sheet=sheets if len(sheets) > 1 else next(iter(sheets), None),
        )

    def updated(self, options: Mapping[str, Any]) -> ReadOptions:
        """These options, overridden by `options`. Columns are overridden role by role."""
        known = [option.name for option in fields(self)]
        for name in options:
            if name not in known:
                hint = did_you_mean(name, known) or f" They are: {', '.join(known)}."
                raise UsageError(f"{name!r} is not a reading option.{hint}")
        changed = replace(self, **options)
        return replace(changed, column={**self.column, **changed.column})

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        defaults = vars(ReadOptions())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}


_KINDS: dict[str, Any] = {
    "column": Mapping,
    "alias": str | os.PathLike | Mapping | None,
    "team_separator": str | None,
    "sheet": int | Sequence | None,
    "no_header": bool,
    "where": Sequence,
    "skip_bad": bool,
    "lower_wins": bool,
    "encoding": str | None,
    "exact_names": bool,
}
