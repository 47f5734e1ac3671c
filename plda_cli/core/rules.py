"""What a parameter's value may be. A rule returns the value in plain types, or raises a UsageError."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np

from plda_cli.core.errors import UsageError
from plda_cli.core.parameters import spelled


class Rule(ABC):
    @property
    @abstractmethod
    def wanted(self) -> str:
        """What it takes, in words."""

    @abstractmethod
    def plain(self, value: Any) -> Any:
        """None if the value breaks the rule."""

    def checked(self, name: str, value: Any) -> Any:
        if (plain := self.plain(value)) is None:
            raise UsageError(f"{spelled(name)} must be {self.wanted}, not {repr(value)[:60]}")
        return plain


@dataclass(frozen=True)
class Whole(Rule):
    least: int
    most: int = 2**31

    @property
    def wanted(self) -> str:
        return f"a whole number from {self.least:,} to {self.most:,}"

    def plain(self, value: Any) -> int | None:
        is_whole = isinstance(value, Integral) and not isinstance(value, bool)
        return int(value) if is_whole and self.least <= int(value) <= self.most else None


@dataclass(frozen=True)
class Between(Rule):
    least: float
    most: float
    above_least: bool = False

    @property
    def wanted(self) -> str:
        return f"a number {'above' if self.above_least else 'from'} {self.least:g} up to {self.most:g}"

    def plain(self, value: Any) -> float | None:
        least = math.nextafter(self.least, math.inf) if self.above_least else self.least
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        return float(value) if is_number and least <= value <= self.most else None


@dataclass(frozen=True)
class OneOf(Rule):
    choices: tuple[str, ...]

    @property
    def wanted(self) -> str:
        return f"one of {', '.join(self.choices)}"

    def plain(self, value: Any) -> str | None:
        return str(value) if isinstance(value, str) and value in self.choices else None


class Flag(Rule):
    wanted = "True or False"

    def plain(self, value: Any) -> bool | None:
        return bool(value) if isinstance(value, bool | np.bool_) else None


class Text(Rule):
    wanted = "a string"

    def plain(self, value: Any) -> str | None:
        return str(value) if isinstance(value, str) else None


@dataclass(frozen=True)
class SetOf(Rule):
    """Its order and its repeats do not matter, so it is kept as a sorted list."""

    item: Rule
    most: int = 2**31

    @property
    def wanted(self) -> str:
        return f"a list of 1 to {self.most:,} items, each {self.item.wanted}"

    def plain(self, value: Any) -> list[Any] | None:
        if isinstance(value, str | bytes) or not isinstance(value, Collection):
            return None
        items = set(map(self.item.plain, value))
        return sorted(items) if None not in items and 1 <= len(items) <= self.most else None


@dataclass(frozen=True)
class ByLabel(Rule):
    item: Rule

    @property
    def wanted(self) -> str:
        return f"a dict that gives each of some labels {self.item.wanted}"

    def plain(self, value: Any) -> dict[str, Any] | None:
        if not (isinstance(value, Mapping) and all(isinstance(label, str) for label in value)):
            return None
        items = {str(label): self.item.plain(value[label]) for label in sorted(value)}
        return None if None in items.values() else items
