"""Keeps the state of standard error from deciding whether the work is done."""

import io
import os
import sys
from typing import Any


class _Forgiving(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data) or len(data)
        except OSError:
            return len(data)


def guard_standard_streams() -> None:
    """Messages that cannot be written, to a closed pipe or a full disk, are dropped and the work goes on."""
    # A closed descriptor's number would go to the next file opened. These stand-ins cannot be written.
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        pass
    os.close(descriptor)
    encoding = sys.stderr.encoding if sys.stderr else "utf-8"
    sink = io.BufferedWriter(_Forgiving(2, "wb", closefd=False))
    sys.stderr = io.TextIOWrapper(sink, encoding, "backslashreplace", line_buffering=True)
