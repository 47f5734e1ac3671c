"""Options and option types that several commands share."""

import math
from collections.abc import Callable
from typing import Any

import click

from plda_cli.cli.console import configure_messages
from plda_cli.core.parameters import MAX_THREADS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

DEFAULT_SEED = 1


class FiniteRange(click.FloatRange):
    """A float range that also refuses NaN and infinity."""

    name = "number"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        number = float(super().convert(value, param, ctx))
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


def combined(*options: Decorator) -> Decorator:
    """One decorator for several options, which the help lists in this order."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def output_option(what: str) -> Decorator:
    return click.option(
        "-o",
        "--output",
        default="-",
        metavar="FILE",
        help=f"Where to write {what}.  [default: standard output]",
    )


def threads_option(default: str = "the cores available") -> Decorator:
    """Gives None when it is left out."""
    return click.option(
        "--num-threads",
        type=click.IntRange(1, MAX_THREADS),
        metavar="N",
        help=f"Threads to use.  [default: {default}]",
    )


seed_option = click.option(
    "--random-seed",
    type=click.IntRange(0, 2**63 - 1),
    default=DEFAULT_SEED,
    show_default=True,
    metavar="N",
    help="Seed of every random choice.",
)

quiet_option = click.option(
    "--quiet",
    is_flag=True,
    expose_value=False,
    is_eager=True,
    callback=lambda _context, _parameter, quiet: configure_messages(quiet),
    help="Print only warnings and errors.",
)
