"""The options of `plda train` that decide the model, made from the fields of Settings."""

from collections.abc import Callable
from functools import partial
from typing import Any

import click
from click.core import ParameterSource

from plda_cli.cli.options import Decorator, FiniteRange, combined
from plda_cli.cli.rule_types import type_of
from plda_cli.core.model import Model
from plda_cli.core.parameters import option_of
from plda_cli.core.rules import Between, Flag, Whole
from plda_cli.formats.label_lists import read_label_topics, read_labels
from plda_cli.formats.seed_words import read_seed_words
from plda_cli.train.settings import ABOUT, DEFAULTS, MAX_GROUP_TOPICS, Settings, refuse_others
from plda_cli.train.update import settings_for_update

# Settings that a command takes as a file: what its lines hold, and its reader.
FILES: dict[str, tuple[str, Callable[[str], Any]]] = {
    "label_topics": ("`label<TAB>K`", partial(read_label_topics, most=MAX_GROUP_TOPICS)),
    "keep_labels": ("a label", read_labels),
    "seed_words": ("`label<TAB>word word ...`", read_seed_words),
}

_SHARE = FiniteRange(0, 1)
_METAVARS: dict[type, str] = {Whole: "N", Between: "X"}


def _grid(context: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    return None if text is None else [_SHARE.convert(part, option, context) for part in text.split(",")]


def _by_label(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    fixed: dict[str, float] = {}
    for text in given:
        label, _, value = text.rpartition("=")
        if label in fixed:
            raise click.BadParameter(f"given twice for {repr(label) if label else 'all classes'}.")
        fixed[label] = _SHARE.convert(value, option, context)
    return fixed


_OWN_SYNTAX: dict[str, dict[str, Any]] = {
    "stem": {"metavar": "LANGUAGE"},
    "lambda_grid": {"metavar": "X,X,...", "callback": _grid},
    "lambdas": {"metavar": "[LABEL=]X", "callback": _by_label, "multiple": True},
}


def _option(name: str) -> Decorator:
    rule, flag, default = ABOUT[name].rule, option_of(name), DEFAULTS[name]
    parts: dict[str, Any] = {"help": ABOUT[name].help}
    if name in FILES:
        parts = {"metavar": "FILE", "help": f"{parts['help']} Each line is {FILES[name][0]}."}
    elif isinstance(rule, Flag):
        flag += f"/--no-{flag[2:]}" * default
        parts |= {"is_flag": True, "default": default, "show_default": default}
    elif kind := type_of(rule):
        parts |= {"type": kind, "metavar": _METAVARS.get(type(rule))}
        if default is not None:
            parts |= {"default": default, "show_default": True}
    return click.option(flag, name, **parts, **_OWN_SYNTAX.get(name, {}))


# The seed's option is the one that all commands share.
model_options = combined(*(_option(name) for name in ABOUT if ABOUT[name].help and name != "random_seed"))


def settings_from(options: dict[str, Any], earlier: Model | None = None) -> Settings:
    """What is not given is as in the `earlier` model, or else has its default."""
    source_of = click.get_current_context().get_parameter_source
    given = {name: value for name, value in options.items() if source_of(name) is not ParameterSource.DEFAULT}
    refuse_others(given.get("kind", earlier.kind if earlier else options["kind"]), given)
    given |= {name: read(given[name]) for name, (_, read) in FILES.items() if name in given}
    given["method"] = options["method"]
    return settings_for_update(earlier, given) if earlier else Settings(**given)
