"""MALLET's way of giving options, and those that several of its commands share."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import click

from plda_cli.cli.inputs import OutputOption, refuse_dropped_values
from plda_cli.cli.options import Decorator, FiniteRange, combined, quiet_option
from plda_cli.formats.streams import open_input

LARGEST = 2**31 - 1

_PROPERTY = re.compile(r"([^\s=:]+)\s*[=:]?\s*(.*)")
_PROPERTY_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[\\:=#! tnrf])")


class MalletCommand(click.Command):
    """Takes `--config FILE`, and several values after an option that may be repeated.

    `unsupported` has MALLET's other options, each with the value at which it does nothing, if there is one.
    """

    unsupported: Mapping[str, str | None] = {}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = {each.opts[0] for each in self.params if each.multiple}
        if not ctx.resilient_parsing:  # what is typed may still override a configuration file
            refuse_dropped_values(self, args)
        plain = []
        for name, values in _mentions(args, lists):
            if name[2:] in {"prefix-code", *self.unsupported}:
                if [value.lower() for value in values] != [self.unsupported.get(name[2:])]:
                    ctx.fail(f"plda does not support MALLET's {name}; leave it out.")
            elif name in lists and values:
                plain += [f"{name}={value}" for value in values]
            else:
                plain += [name, *values] if name else values
        return super().parse_args(ctx, plain)


def _mentions(args: list[str], lists: set[str]) -> Iterator[tuple[str, list[str]]]:
    """Each option with the words after it. A configuration file's options stand in its place."""
    groups: list[tuple[str, list[str]]] = [("", [])]
    for word in args:
        if word.startswith("--"):
            name, equals, value = word.partition("=")
            groups.append((name, [value] if equals else []))
        else:
            groups[-1][1].append(word)
    for name, values in groups:
        for path in values if name == "--config" else ():
            yield from _configured(path, lists)
        yield name, values


def _configured(path: str, lists: set[str]) -> Iterator[tuple[str, list[str]]]:
    """Reads a Java properties file. A backslash that begins no escape stays, as a pattern needs it to."""
    from plda_cli.formats.lines import read_lines

    with open_input(path) as stream:
        text = "\n".join(line.lstrip() for line in read_lines(stream, path) if line.lstrip()[:1] not in "#!")
    for line in re.sub(r"(?<!\\)((?:\\\\)*)\\\n", r"\1", text).split("\n"):
        if found := _PROPERTY.fullmatch(line):
            value = _PROPERTY_ESCAPE.sub(_meaning, found[2].rstrip())
            name = f"--{found[1]}"
            yield name, value.split() if name in lists or not value else [value]
        elif line:
            raise click.UsageError(f"{path}: {line!r} is not `name = value`.")


def _meaning(escape: re.Match[str]) -> str:
    return escape[0].encode().decode("unicode_escape") if escape[1][0].isalpha() else escape[1]


def mallet_command(name: str, unsupported: Mapping[str, str | None]) -> Callable[[Any], click.Command]:
    def decorate(function: Any) -> click.Command:
        config = file("--config", "Read `name = value` lines as options.", multiple=True)
        command = click.command(name, cls=MalletCommand)(combined(config, quiet_option)(function))
        command.unsupported = unsupported
        return command

    return decorate


def file(name: str, help: str, **more: Any) -> Decorator:
    return click.option(name, metavar="FILE", help=help, show_default=True, **more)


def output_file(name: str, help: str, **more: Any) -> Decorator:
    return file(name, help, cls=OutputOption, **more)


def flag(name: str, help: str, **more: Any) -> Decorator:
    """Stands bare, or takes true or false."""
    option = partial(click.option, type=bool, is_flag=False, flag_value=True, default=False)
    return option(name, metavar="[true|false]", help=help, **more)


def whole(name: str, default: int, help: str, least: int = 0, most: int = LARGEST, **more: Any) -> Decorator:
    kind = click.IntRange(least, most)
    return click.option(name, type=kind, default=default, show_default=True, metavar="N", help=help, **more)


def number(name: str, default: float | None, help: str, kind: FiniteRange) -> Decorator:
    return click.option(name, type=kind, default=default, show_default=True, metavar="X", help=help)


def seed_option(default: int) -> Decorator:
    return click.option(
        "--random-seed",
        type=int,
        default=default,
        show_default=True,
        metavar="N",
        callback=lambda _context, _parameter, seed: seed % 2**63,
        help="Every value gives repeatable results; none stands for the clock.",
    )


doc_topics_options = combined(
    number(
        "--doc-topics-threshold",
        0.0,
        "Write pairs of topic and share, from this share up.",
        FiniteRange(0, 1),
    ),
    whole("--doc-topics-max", -1, "Write at most this many pairs; -1 for all.", least=-LARGEST),
)


def was_given(name: str) -> bool:
    return click.get_current_context().get_parameter_source(name) is not click.core.ParameterSource.DEFAULT
