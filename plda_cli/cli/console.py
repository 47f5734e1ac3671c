"""Standard error: summaries, warnings and progress bars."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import click

from plda_cli.core.log import log
from plda_cli.formats.streams import is_terminal


class Advance(Protocol):
    def __call__(self, steps: int, note: str = "") -> None: ...


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        clear_bar = "\r\x1b[K" if is_terminal(sys.stderr) else ""
        click.echo(f"{clear_bar}{prefix}{record.getMessage()}", err=True)


def configure_messages(quiet: bool) -> None:
    log.handlers = [_StandardError()]
    log.propagate = False
    log.setLevel(logging.WARNING if quiet else logging.INFO)


@contextmanager
def progress_bar(unit: str, total: int | None = None) -> Iterator[Advance]:
    """Yields a function that moves a bar on. There is a bar only on a terminal, and none with --quiet."""
    if not (is_terminal(sys.stderr) and log.isEnabledFor(logging.INFO)):
        yield lambda steps, note="": None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=f" {unit}", leave=False, delay=0.3) as bar:

        def advance(steps: int, note: str = "") -> None:
            bar.set_postfix_str(note, refresh=False)
            bar.update(steps)

        yield advance
