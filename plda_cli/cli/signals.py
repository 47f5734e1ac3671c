"""Answers Ctrl-C at once, even while a kernel keeps the main thread busy."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from plda_cli.core.log import log

if TYPE_CHECKING:
    from plda_cli.train.checkpoint import Checkpoint

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
REPEAT_GAP = 1.0  # seconds; `timeout` and launchers may deliver one signal twice


@contextmanager
def stop_requests(checkpoint: "Checkpoint | None") -> Iterator[None]:
    """SIGINT and SIGTERM ask the checkpoint to stop the run. With nothing to save, they end the process.

    No output may be open inside this block.
    """
    reader, writer = os.pipe()
    os.set_blocking(writer, False)

    def watch() -> None:
        first = 0.0
        while number := os.read(reader, 1):
            if number[0] not in handlers:
                continue
            if not (checkpoint and checkpoint.is_live) or (first and time.monotonic() > first + REPEAT_GAP):
                with suppress(OSError):
                    os.write(2, b"\nAborted!\n")
                os._exit(1)
            if not first:
                first = time.monotonic()
                checkpoint.stop_requested = True
                log.warning("interrupted; saving the checkpoint after this sweep (again to quit without it)")

    handlers = {number: signal.signal(number, lambda *_: None) for number in STOP_SIGNALS}
    earlier_wakeup = signal.set_wakeup_fd(writer)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        signal.set_wakeup_fd(earlier_wakeup)
        for number, handler in handlers.items():
            signal.signal(number, handler)
        os.close(writer)
        watcher.join()
        os.close(reader)
