"""What a model file is made of: named lines of JSON, sparse tables of counts, and a checksum."""

import json
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from zlib_ng.zlib_ng import crc32  # several times as fast as the standard library's

from plda_cli._kernels import numtext
from plda_cli.core.arrays import Int64s
from plda_cli.core.errors import PldaError
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges

Chunk = bytes | memoryview

CHUNK_ENTRIES = 1 << 15  # their text stays in cache until it is summed and written
CHUNK_BYTES = 1 << 18
LONGEST_RECORD = 1 << 30  # bytes
NUMBER_BYTES = 32  # no count takes more, with its column
MAX_TOTAL = 2.0**62  # of a table of counts, so that no sum of them overflows
END = b"#plda-end "
CUT_SHORT = "the model was cut short; copy or train it again"


def record(name: str, value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist())
    line = f"#{name} {text}\n".encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape
    if len(line) > LONGEST_RECORD:
        raise PldaError(f"a line of a model may have {LONGEST_RECORD:,} bytes, and #{name} would have more")
    return line


def table_chunks(name: str, table: SparseRows) -> Iterator[Chunk]:
    """Its values are positive integers. A chunk holds only until the next is asked for."""
    yield record(name, len(table.values))
    offsets = np.ascontiguousarray(table.offsets, np.int64)
    columns = np.ascontiguousarray(table.columns, np.int32)
    values = np.ascontiguousarray(table.values, np.int64)
    ranges = even_ranges(offsets, len(values) // CHUNK_ENTRIES + 1)
    room = max(numtext.count_bytes(stop - start, offsets[stop] - offsets[start]) for start, stop in ranges)
    text = np.empty(room, np.uint8)
    for start, stop in ranges:
        yield text.data[: numtext.format_counts(offsets[start : stop + 1], columns, values, text)]


def last_line(checksum: int) -> bytes:
    return END + b"%08x\n" % checksum


def all_of(values: object, kinds: set[type], length: int | None = None) -> bool:
    """Whether this is a list of just these types. JSON's true is no number."""
    return isinstance(values, list) and length in (None, len(values)) and set(map(type, values)) <= kinds


def are_counts(values: Any, length: int) -> bool:
    return all_of(values, {int}, length) and min(values, default=0) >= 0 and sum(values) < MAX_TOTAL


class Sections:
    """Reads them front to back, after the first line."""

    def __init__(self, stream: IO[bytes], source: str, first_line: bytes) -> None:
        self._stream, self._source = stream, source
        self._ahead = b""  # what was read with the end of a table
        self._line, self._checksum = 1, crc32(first_line)

    def require(self, condition: bool, fault: str) -> None:
        if not condition:
            raise self._damaged(fault)

    def is_next(self, name: str) -> bool:
        self._finish_line(LONGEST_RECORD)
        return self._ahead.startswith(f"#{name} ".encode())

    def record(self, name: str, kind: Any, longest: int | None = None) -> Any:
        found, _, text = self._next_line(longest or LONGEST_RECORD).partition(b" ")
        self.require(found == f"#{name}".encode(), f"#{name} is missing")
        try:
            value = json.loads(text.decode())
        except (ValueError, RecursionError) as error:
            raise self._damaged(f"#{name} is not JSON") from error
        self.require(isinstance(value, kind), f"bad #{name}")
        return value

    def names(self, name: str) -> list[str]:
        names: list[str] = self.record(name, list)
        self.require(all_of(names, {str}) and len(set(names)) == len(names), f"bad or repeated {name}")
        return names

    def counts(self, name: str, length: int) -> Int64s:
        values = self.record(name, list, NUMBER_BYTES * (length + 2))
        self.require(are_counts(values, length), f"bad #{name}")
        return np.array(values, np.int64)

    def table(self, name: str, rows: int, width: int) -> SparseRows:
        entries = self._entries(name, rows, width)
        offsets = np.zeros(rows + 1, np.int64)
        columns, values = np.empty(entries, np.int32), np.empty(entries, np.int64)
        row, total = 0, 0.0
        while row < rows:
            text = self._whole_lines(NUMBER_BYTES * (width + 1))
            lines, used, more, well = numtext.parse_counts(text, offsets[row:], columns, values, width)
            self._pass(lines + (not well), used)
            self.require(well, "bad counts")
            row, total = row + lines, total + more
        self.require(offsets[-1] == entries, "counts are missing")
        self.require(total < MAX_TOTAL, "counts are too large")
        return SparseRows(offsets, columns, values, width)

    def skip_table(self, name: str, rows: int, width: int) -> None:
        """Only the checksum vouches for what is skipped."""
        self._entries(name, rows, width)
        while rows:
            lines, used = numtext.pass_lines(self._whole_lines(NUMBER_BYTES * (width + 1)), rows)
            self._pass(lines, used)
            rows -= lines

    def skip_to_end(self) -> None:
        while (text := self._whole_lines(LONGEST_RECORD))[: len(END)] != END:
            used = self._ahead.find(b"\n" + END, 0, len(text)) + 1 or len(text)
            self._pass(*numtext.pass_lines(text[:used], used))

    def end(self) -> None:
        expected = last_line(self._checksum)
        self.require(self._next_line(NUMBER_BYTES) == expected, "the checksum does not match")
        self.require(not (self._ahead or self._stream.read(1)), "text follows the last line")

    def _damaged(self, fault: str) -> PldaError:
        cause = f"the model is damaged or was altered ({fault}); copy or train it again"
        return PldaError(cause, self._source, self._line)

    def _entries(self, name: str, rows: int, width: int) -> int:
        entries: int = self.record(name, int, 4 * NUMBER_BYTES)
        self.require(are_counts([entries], 1) and entries <= rows * width, f"bad #{name}")
        return entries

    def _pass(self, lines: int, size: int) -> None:
        self._line, self._checksum = self._line + lines, crc32(memoryview(self._ahead)[:size], self._checksum)
        self._ahead = self._ahead[size:]

    def _whole_lines(self, longest: int) -> memoryview:
        """Some of the lines that come next, which stay in `_ahead`."""
        if b"\n" not in self._ahead:
            self._ahead += self._stream.read(CHUNK_BYTES)
            self._finish_line(longest)
        return memoryview(self._ahead)[: self._ahead.rfind(b"\n") + 1]

    def _finish_line(self, longest: int) -> None:
        if b"\n" not in self._ahead:
            self._ahead += self._stream.readline(longest + 1)
            if not self._ahead.endswith(b"\n"):
                self.require(len(self._ahead) <= longest, f"a line is over {longest:,} bytes long")
                raise PldaError(CUT_SHORT, self._source)

    def _next_line(self, longest: int) -> bytes:
        self._line += 1
        self._finish_line(longest)
        end = self._ahead.index(b"\n") + 1
        line, self._ahead = self._ahead[:end], self._ahead[end:]
        self._checksum = crc32(line, self._checksum)
        return line
