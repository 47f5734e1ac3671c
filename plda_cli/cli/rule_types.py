"""An option's type, from the rule that checks the same parameter in Python."""

from typing import Any

import click

from plda_cli.cli.options import FiniteRange
from plda_cli.core.rules import Between, OneOf, Rule, Whole


def type_of(rule: Rule | None) -> "click.ParamType[Any] | None":
    """None for a rule that click has no type for."""
    if isinstance(rule, Whole):
        return click.IntRange(rule.least, rule.most)
    if isinstance(rule, Between):
        return FiniteRange(rule.least, rule.most, min_open=rule.above_least)
    return click.Choice(rule.choices) if isinstance(rule, OneOf) else None
