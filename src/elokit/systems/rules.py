"""What every rules file has in common, whether it rates or counts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

from elokit.model.errors import RulesError
from elokit.model.reading import ReadOptions
from elokit.systems.settings import Settings, meanings, refuse_unknown

RULES_FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Rules(Settings):
    """A system and its settings, which are its attributes. Make one with `elokit.rules`."""

    system: ClassVar[str]

    name: str = field(default="", compare=False)
    description: str = field(default="", compare=False)
    read: ReadOptions = field(default_factory=ReadOptions, compare=False, repr=False)

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """A copy with other settings. `table.key` reaches into a table."""
        nested: dict[str, Any] = {}
        for path, value in settings.items():
            name, _, key = path.partition(".")
            table = nested.get(name, self.settings().get(name)) if key else None
            nested.update({name: _with_key(table, key, value)} if isinstance(table, dict) else {path: value})
        refuse_unknown(type(self), nested, f"The {self.system} system")
        result = replace(self, **nested)
        for name in nested:
            needs = meanings(type(self))[name].needs
            if needs and needs not in nested and not getattr(result, needs):
                raise RulesError(f"{name} does nothing while {needs} is off. Set {needs} too, or leave {name} out.")
        return result

    def document(self) -> dict[str, Any]:
        """The content of a complete rules file."""
        head = {"format": RULES_FORMAT, "system": self.system, "description": self.description}
        return head | self.settings() | ({"read": self.read.given()} if self.read.given() else {})

    def to_toml(self) -> str:
        """A complete rules file, with every default spelled out."""
        from elokit.systems.toml_text import toml_text  # Few jobs need tomlkit, which is slow to import.

        return toml_text(self.document(), {name: m.text for name, m in meanings(type(self)).items()})

    def in_words(self) -> list[str]:
        """The rules in plain sentences, made from the settings."""
        raise NotImplementedError


def _with_key(table: dict[str, Any], path: str, value: Any) -> dict[str, Any]:
    name, _, rest = path.partition(".")
    if rest and isinstance(table.get(name), dict):
        return table | {name: _with_key(table[name], rest, value)}
    return table | {path: value}
