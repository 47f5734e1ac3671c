"""Reads the corpus format, a block of bytes at a time: see docs/corpus-format.md."""

import json
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from plda_cli._kernels import corpus_text
from plda_cli.core.arrays import Int64s
from plda_cli.core.errors import PldaError
from plda_cli.core.log import log
from plda_cli.core.parameters import spelled
from plda_cli.formats.escapes import all_unescaped
from plda_cli.formats.lines import MAX_LINE
from plda_cli.formats.records import shown
from plda_cli.text.settings import DEFAULTS, completed, differences
from plda_cli.text.unspaced import warn_of_other_splitter

MAGIC = "#plda-corpus"
END = "#plda-end"
CASE_KEPT = "preserve_label_case"  # a key of `Corpus.reading`, beside those of the reader's plan

_VERSIONS = (b"1", b"2")
_HEADER = re.compile(MAGIC.encode() + rb' \d+ \{("[^\t]*)?\}$')
_NO_LINES = np.zeros(0, np.int64)
_BLOCK = 1 << 21  # bytes; the parts of one stay in the cache
_SPARE = bytes(64)  # the kernels read whole vectors
_CONTEXT_SIGN = ord("~")
_BAD_ESCAPE = re.compile(rb"\\(?:[\\tnrs#]|([^\n\t]?))")
_CUT_SHORT = "so it was cut short or the command that wrote it failed; import the documents again"


class Header(NamedTuple):
    tokenizer: dict[str, Any]
    columns: list[str]
    reading: dict[str, Any]
    is_first_version: bool

    @property
    def keeps_label_case(self) -> bool:
        return self.is_first_version or bool(self.reading.get(CASE_KEPT))


class Block:
    """Some documents' lines, with their escapes. Every line has a context field, which may be empty."""

    def __init__(self, header: Header, data: bytes, starts: Int64s, lines: Int64s) -> None:
        """`starts` is lines by fields, and one more: see the kernel's `split_lines`."""
        self.header, self.data, self.starts, self.lines = header, data, starts, lines

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> "Block":
        return Block(self.header, self.data, self.starts[rows], self.lines[rows])

    def field(self, place: int) -> tuple[bytes, Int64s, Int64s]:
        """The data, and where the field starts and ends in each line."""
        ends = self.starts[:, place + 1] - 1
        return self.data, np.minimum(self.starts[:, place], ends), ends

    def cells(self, place: int) -> list[str]:
        return all_unescaped(corpus_text.decode_fields(*self.field(place)))


class CorpusSource(NamedTuple):
    name: str
    blocks: Iterator[Block]  # at least one, which may be empty
    columns: list[str]
    tokenizer: dict[str, Any]
    plan: dict[str, Any]


def corpus_in(stream: BinaryIO, name: str) -> CorpusSource:
    """For a stream that begins with MAGIC. Reads the first line now, and the rest as it is asked for."""
    first = stream.read(_BLOCK)
    chunks: Iterator[bytes] = chain([first], iter(lambda: stream.read(_BLOCK), b""))
    if b"\n" not in first and b"\r" in first[:-1]:  # a corpus has no CR of its own
        chunks = (chunk.replace(b"\r", b"\n") for chunk in chunks)
    return _source(chunks, name)


def corpus_source(lines: Iterator[str], name: str) -> CorpusSource:
    """For a corpus that was saved again, with a byte-order mark or as UTF-16."""
    return _source(iter(lambda: "".join(f"{line}\n" for line in islice(lines, 1000)).encode(), b""), name)


def _source(chunks: Iterator[bytes], name: str) -> CorpusSource:
    parser = _Parser(name)
    blocks = parser.blocks(chunks)
    first = next(blocks)
    header = first.header
    return CorpusSource(name, chain([first], blocks), header.columns, header.tokenizer, header.reading)


def check_alike(
    ours: Mapping[str, Any], theirs: Mapping[str, Any], other: str, name: str, line: int | None = None
) -> None:
    """Refuses a corpus that was told to tokenise otherwise than `other` was."""
    if names := differences(ours, theirs):
        raise PldaError(
            f"this corpus was tokenised with other settings than {other} ({', '.join(names)}); "
            "give the raw documents instead, or import them with the same options",
            name,
            line,
        )
    ours, theirs = DEFAULTS | dict(ours), DEFAULTS | dict(theirs)
    if (ours["rules"], ours["java_rules"]) != (theirs["rules"], theirs["java_rules"]):
        log.info(
            f"{name} was tokenised by another version of plda than {other}, so a few of its words may differ"
        )
    elif ours["stopwords"] != theirs["stopwords"]:
        log.warning(
            f"{name} has the stop list of {ours['language'].title()}, and {other} that of "
            f"{theirs['language'].title()}; if they share a language, import both with {spelled('language')}"
        )
    warn_of_other_splitter(ours["splitter"], theirs["splitter"])


class _Parser:
    def __init__(self, name: str) -> None:
        self._name = name
        self._line = 1  # the first of the data in hand
        self._ended = False
        self._broken: PldaError | None = None  # raised if more follows; else the corpus was cut short

    def blocks(self, chunks: Iterator[bytes]) -> Iterator[Block]:
        for data in self._whole_lines(chunks):
            if self._broken:
                raise self._broken
            if self._line == 1:
                line, _, data = data.partition(b"\n")
                self._first = self._header = _parse_header(line, self._name, 1)
                self._line = 2
                yield Block(
                    self._first, _SPARE, np.zeros((0, len(self._first.columns) + 5), np.int64), _NO_LINES
                )
            yield from self._blocks_in(data)
        if self._broken or not self._ended:
            raise PldaError(f"the corpus's last line is not {END}, {_CUT_SHORT}", self._name, self._line - 1)

    def _whole_lines(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        waiting: list[bytes] = []
        for chunk in chunks:
            if cut := chunk.rfind(b"\n") + 1:
                yield b"".join([*waiting, memoryview(chunk)[:cut], _SPARE])
                waiting = []
            waiting.append(chunk[cut:])
            if sum(map(len, waiting)) > 4 * MAX_LINE:
                raise PldaError(f"the line has over {MAX_LINE:,} characters", self._name, self._line)
        if any(waiting):
            yield b"".join([*waiting, b"\n", _SPARE])

    def _blocks_in(self, data: bytes) -> Iterator[Block]:
        """Python looks only at the lines that may be no documents, and at those with backslashes."""
        width = 3 + len(self._first.columns)
        counts, starts = corpus_text.split_lines(data, len(data) - len(_SPARE), width + 1)
        codes, ends = np.frombuffer(data, np.uint8), starts[:, -1] - 1
        with_context = (counts == width + 1) & (codes[starts[:, width]] == _CONTEXT_SIGN)
        is_document = (counts == width) | with_context
        doubtful = ~is_document | (codes[ends - 1] == ord("}")) | (codes[starts[:, 0]] == ord("#"))
        first = 0
        for row in [*np.flatnonzero(doubtful).tolist(), len(counts)]:
            line = data[starts[row, 0] : ends[row]] if row < len(counts) else None
            if line is not None and is_document[row] and not _HEADER.search(line):
                continue
            if first < row:
                self._ended = False
                self._check_text(data, starts[first, 0], ends[row - 1], self._line + first)
                yield Block(self._header, data, starts[first:row], np.arange(first, row) + self._line)
            if line is not None:
                self._other_line(line, int(counts[row]), self._line + row)
                if self._broken and row + 1 < len(counts):
                    raise self._broken
            first = row + 1
        self._line += len(counts)

    def _check_text(self, data: bytes, start: int, end: int, line: int) -> None:
        try:
            if not data.isascii():
                str(memoryview(data)[start:end], "utf-8")
        except UnicodeDecodeError as error:
            line += data.count(b"\n", start, start + error.start)
            raise PldaError("this is not UTF-8 text; save it as UTF-8", self._name, line) from error
        if data.find(b"\\", start, end) >= 0:
            for found in _BAD_ESCAPE.finditer(data, start, end):
                if found[1] is not None:
                    written, line = (
                        found[0].decode(errors="replace"),
                        line + data.count(b"\n", start, found.start()),
                    )
                    raise PldaError(
                        f"{written} is not an escape; a backslash is written \\\\", self._name, line
                    )

    def _other_line(self, line: bytes, fields: int, number: int) -> None:
        name, width = self._name, 3 + len(self._first.columns)
        if line.rstrip() == END.encode():
            self._ended = True
        elif f"{MAGIC} ".encode() in line:
            if not self._ended:
                raise PldaError(f"the corpus above this line has no {END} line, {_CUT_SHORT}", name, number)
            self._ended, self._header = False, _parse_header(line.removeprefix(BOM_UTF8), name, number)
            check_alike(self._header.tokenizer, self._first.tokenizer, "the one above it", name, number)
            if self._header.columns != self._first.columns:
                raise PldaError("this corpus keeps other columns than the one above it", name, number)
        elif line.strip():
            besides = "" if self._header.is_first_version else " and perhaps a last one that begins with ~"
            message = f"the line has {fields} fields, not {width}{besides}; keep a corpus's lines whole"
            self._broken = PldaError(message, name, number)


def _parse_header(line: bytes, name: str, number: int) -> Header:
    version, _, text = line.removeprefix(f"{MAGIC} ".encode()).partition(b" ")
    if version.isdigit() and version not in _VERSIONS:
        raise PldaError(
            f"corpus format {shown(version.decode())} is newer than this plda; upgrade it", name, number
        )
    try:
        settings = json.loads(text.decode())
        json.dumps(settings, ensure_ascii=False, allow_nan=False).encode()  # it must be fit to write again
        columns, reading = settings.pop("columns", []), settings.pop("reading", {})
        is_sound = columns == list(dict.fromkeys(map(str, columns))) and isinstance(reading, dict)
    except (ValueError, TypeError, AttributeError, RecursionError):
        is_sound = False
    if not is_sound or version not in _VERSIONS:
        raise PldaError("the corpus's first line is damaged; import the documents again", name, number)
    completed(settings, name, number)
    return Header(settings, columns, reading, version == _VERSIONS[0])
