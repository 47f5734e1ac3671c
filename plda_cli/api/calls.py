"""How a method runs the engine: with Python's warnings, a progress bar on request, and a prompt Ctrl-C."""

import ctypes
import logging
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from plda_cli.core.log import log

Result = TypeVar("Result")

LONGEST_WAIT = 0.1  # seconds; a signal that another thread receives does not end a wait

_kept: ContextVar[list[str] | None] = ContextVar("warnings of this call", default=None)
_verbose: ContextVar[bool] = ContextVar("whether this call shows summaries", default=False)


class PldaWarning(UserWarning):
    """What the command would print after `Warning:`."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            if _verbose.get():
                from tqdm.auto import tqdm

                tqdm.write(record.getMessage(), sys.stderr)
        elif (kept := _kept.get()) is None:
            warnings.warn(record.getMessage(), PldaWarning, stacklevel=1)
        else:
            kept.append(record.getMessage())


_MESSAGES = _Messages()


@contextmanager
def messages(verbose: bool) -> Iterator[None]:
    """Warnings wait for the end of the call, so that they can point at the caller's line."""
    if log.handlers != [_MESSAGES]:
        log.handlers, log.propagate = [_MESSAGES], False
        log.setLevel(logging.INFO)
    kept: list[str] = []
    earlier = _kept.set(kept), _verbose.set(verbose)
    try:
        yield
    finally:
        _kept.reset(earlier[0])
        _verbose.reset(earlier[1])
    for message in kept:
        warnings.warn(message, PldaWarning, stacklevel=_frames_of_ours())


def _frames_of_ours() -> int:
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(("plda_cli.", "contextlib")):
        frame, level = frame.f_back, level + 1
    return level


@contextmanager
def progress(unit: str, total: int | None = None) -> Iterator[Callable[[int], Any]]:
    """Yields a function that moves a bar on, if the call is verbose."""
    if not _verbose.get():
        yield lambda steps: None
        return
    from tqdm.auto import tqdm

    with tqdm(total=total, unit=f" {unit}") as bar:
        yield bar.update


def interruptibly(work: Callable[[], Result]) -> Result:
    """Python hears Ctrl-C only between kernels, so the work goes to another thread while this one waits.

    After an interrupt that thread ends as soon as its kernel returns.
    """
    done: Future[Result] = Future()

    def run() -> None:
        try:
            done.set_result(work())
        except BaseException as error:
            done.set_exception(error)

    worker = threading.Thread(target=copy_context().run, args=(run,), daemon=True)
    try:
        worker.start()
        while not wait([done], LONGEST_WAIT).done:
            pass
        return done.result()
    finally:
        if not done.done():
            stop = ctypes.c_ulong(worker.ident or 0), ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(*stop)
