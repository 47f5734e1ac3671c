"""The model file. docs/model-format.md describes it."""

import json
import math
import zlib
from collections.abc import Iterator
from typing import IO, Any

import numpy as np

from plda_cli._kernels import numtext
from plda_cli.core.errors import PldaError
from plda_cli.core.kinds import KINDS
from plda_cli.core.layout import LATENT, Layout
from plda_cli.core.model import Model, Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import even_ranges
from plda_cli.formats.streams import STILL_COMPRESSED, display_name, open_input, open_output

MAGIC = b"#plda-model "
VERSION = 1
CHUNK_ENTRIES = 1 << 15  # their text stays in cache until it is summed and written
CHUNK_BYTES = 1 << 20
MAX_TOTAL = 2.0**62  # of a table of counts, so that no sum of them overflows


def write_model(model: Model, path: str) -> None:
    with open_output(path) as stream:
        checksum = 0
        for chunk in _chunks(model):
            checksum = zlib.crc32(chunk, checksum)
            stream.write(chunk)
        stream.write(_last_line(checksum))


def read_model(path: str) -> Model:
    with open_input(path) as stream:
        return _Reader(stream, display_name(path)).model()


def _last_line(checksum: int) -> bytes:
    return b"#plda-end %08x\n" % checksum


def _record(name: str, value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, default=lambda array: array.tolist())
    return f"#{name} {text}\n".encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape


def _chunks(model: Model) -> Iterator[bytes | memoryview]:
    yield MAGIC + b"%d\n" % VERSION
    chains = [model.topics, *model.more_chains]
    summary = {"type": model.kind, "documents": model.documents, "chains": len(chains)}
    yield _record("summary", summary | {"stemmer": model.stemmer, "fingerprint": model.fingerprint})
    yield _record("settings", model.settings)
    yield _record("tokenizer", model.tokenizer)
    yield _record("curve", model.curve)
    yield _record("labels", model.layout.labels)
    yield _record("label-documents", model.label_documents)
    yield _record("words", model.vocabulary)
    yield _record("shown-words", None if model.shown_words == model.vocabulary else model.shown_words)
    yield _record("word-counts", model.word_counts)
    yield from _table_chunks("label-counts", model.label_words)
    for topics in chains:
        priors = {"alpha": np.asarray(topics.alpha, float), "beta": float(topics.beta)}
        yield _record("topics", {"sizes": topics.layout.sizes, **priors, "details": topics.details})
        yield from _table_chunks("topic-counts", topics.counts)


def _table_chunks(name: str, table: SparseRows) -> Iterator[bytes | memoryview]:
    yield _record(name, len(table.values))
    offsets = np.ascontiguousarray(table.offsets, np.int64)
    columns = np.ascontiguousarray(table.columns, np.int32)
    values = np.ascontiguousarray(table.values, np.int64)
    ranges = even_ranges(offsets, len(values) // CHUNK_ENTRIES + 1)
    room = max(numtext.count_bytes(stop - start, offsets[stop] - offsets[start]) for start, stop in ranges)
    text = np.empty(room, np.uint8)
    for start, stop in ranges:
        yield text.data[: numtext.format_counts(offsets[start : stop + 1], columns, values, text)]


def _all_of(values: object, kinds: set[type], length: int | None = None) -> bool:
    """Whether this is a list of just these types. JSON's true is no number."""
    return isinstance(values, list) and length in (None, len(values)) and set(map(type, values)) <= kinds


def _are_counts(values: Any, length: int) -> bool:
    return _all_of(values, {int}, length) and min(values, default=0) >= 0 and sum(values) < MAX_TOTAL


def _are_names(names: Any) -> bool:
    return _all_of(names, {str}) and len(set(names)) == len(names)


class _Reader:
    """Reads a model front to back, and checks all that a kernel relies on."""

    def __init__(self, stream: IO[bytes], source: str) -> None:
        self._stream, self._source = stream, source
        self._ahead = b""  # whole lines that were read with the end of a table
        self._line = 0
        self._checksum = 0

    def model(self) -> Model:
        self._first_line()
        summary = self._record("summary", dict)
        self._require(summary.get("type") in list(KINDS), "unknown model type")
        self._require(_are_counts([summary.get("documents"), summary.get("chains")], 2), "bad summary")
        self._require(summary["chains"] > 0 and type(summary.get("fingerprint")) is int, "bad summary")
        self._require(isinstance(summary.get("stemmer"), str | None), "bad stemmer")
        settings, tokenizer = self._record("settings", dict), self._record("tokenizer", dict)
        curve = self._record("curve", list)
        self._require(_all_of(curve, {float, int}), "bad training curve")
        labels = self._record("labels", list)
        self._require(_are_names(labels) and LATENT not in labels, "bad or repeated labels")
        label_documents = self._counts("label-documents", len(labels))
        words = self._record("words", list)
        self._require(_are_names(words) and len(words) > 0, "bad or repeated words")
        shown = self._record("shown-words", list | None)
        self._require(shown is None or _all_of(shown, {str}, len(words)), "bad shown words")
        word_counts = self._counts("word-counts", len(words))
        label_words = self._table("label-counts", len(words), len(labels))
        chains = [self._topics(labels, len(words)) for _ in range(summary["chains"])]
        expected = _last_line(self._checksum)
        self._require(self._next_line() == expected, "the checksum does not match")
        self._require(not (self._ahead or self._stream.read(1)), "text follows the last line")
        return Model(
            kind=summary["type"],
            topics=chains[0],
            vocabulary=words,
            shown_words=shown or words,
            word_counts=word_counts,
            label_words=label_words,
            label_documents=label_documents,
            documents=summary["documents"],
            tokenizer=tokenizer,
            stemmer=summary.get("stemmer"),
            settings=settings,
            curve=curve,
            fingerprint=summary["fingerprint"],
            more_chains=tuple(chains[1:]),
        )

    def _first_line(self) -> None:
        line = self._stream.readline(64)
        expected = MAGIC + b"%d\n" % VERSION
        if line == expected:
            self._line, self._checksum = 1, zlib.crc32(line)
            return
        if not line:
            cause = "it is empty, not a model; check that `plda train` succeeded"
        elif line.startswith(b"#plda-corpus"):
            cause = "this is a corpus, not a model; `plda train` makes a model from it"
        elif line.startswith(b"\xac\xed\x00\x05"):
            cause = (
                "this is one of MALLET's Java files, which plda cannot read; train again with plda, "
                "or have MALLET write --output-state and give that to `plda convert`"
            )
        elif signature := next(filter(line.startswith, STILL_COMPRESSED), None):
            cause = STILL_COMPRESSED[signature]
        elif expected.startswith(line):
            raise self._cut_short()
        elif expected.strip() in line.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").splitlines():
            cause = "the model's line ends or encoding were changed; copy it again, as a binary file"
        elif line.startswith(MAGIC) and line[len(MAGIC) :].strip().isdigit():
            cause = f"this model has format {int(line[len(MAGIC) :])}, which needs a newer plda"
        else:
            cause = "this is not a plda model; give a file that `plda train` wrote"
        raise PldaError(cause, self._source)

    def _cut_short(self) -> PldaError:
        return PldaError("the model was cut short; copy or train it again", self._source)

    def _damaged(self, fault: str) -> PldaError:
        cause = f"the model is damaged or was altered ({fault}); copy or train it again"
        return PldaError(cause, self._source, self._line)

    def _require(self, condition: bool, fault: str) -> None:
        if not condition:
            raise self._damaged(fault)

    def _next_line(self) -> bytes:
        line, end, self._ahead = self._ahead.partition(b"\n")
        line = line + end or self._stream.readline()
        if not line.endswith(b"\n"):
            raise self._cut_short()
        self._line += 1
        self._checksum = zlib.crc32(line, self._checksum)
        return line

    def _record(self, name: str, kind: Any) -> Any:
        found, _, text = self._next_line().partition(b" ")
        self._require(found == f"#{name}".encode(), f"#{name} is missing")
        try:
            value = json.loads(text.decode())
        except (ValueError, RecursionError) as error:
            raise self._damaged(f"#{name} is not JSON") from error
        self._require(isinstance(value, kind), f"bad #{name}")
        return value

    def _counts(self, name: str, length: int) -> Any:
        values = self._record(name, list)
        self._require(_are_counts(values, length), f"bad #{name}")
        return np.array(values, np.int64)

    def _topics(self, labels: list[str], words: int) -> Topics:
        record = self._record("topics", dict)
        sizes, alpha, beta, details = map(record.get, ("sizes", "alpha", "beta", "details"))
        self._require(_are_counts(sizes, len(labels) + 1) and 0 < sum(sizes) < 2**31, "bad topic numbers")
        self._require(_all_of(alpha, {float}, sum(sizes)) and type(beta) is float, "bad priors")
        self._require(math.isfinite(sum(alpha) + beta) and min(alpha) >= 0 and beta > 0, "bad priors")
        self._require(isinstance(details, dict), "bad details")
        counts = self._table("topic-counts", words, len(alpha))
        return Topics(Layout(labels, np.array(sizes, np.int64)), counts, np.array(alpha), beta, details)

    def _table(self, name: str, rows: int, width: int) -> SparseRows:
        entries = self._record(name, int)
        self._require(_are_counts([entries], 1) and entries <= rows * width, f"bad #{name}")
        offsets = np.zeros(rows + 1, np.int64)
        columns, values = np.empty(entries, np.int32), np.empty(entries, np.int64)
        row = 0
        while row < rows:
            text = self._ahead or self._stream.read(CHUNK_BYTES) + self._stream.readline()
            if not text.endswith(b"\n"):
                raise self._cut_short()
            lines, used, well = numtext.parse_counts(text, offsets[row:], columns, values, width)
            self._line += lines + (not well)
            self._require(well, "bad counts")
            self._checksum = zlib.crc32(memoryview(text)[:used], self._checksum)
            self._ahead = text[used:]
            row += lines
        self._require(offsets[-1] == entries, "counts are missing")
        self._require(values.sum(dtype=np.float64) < MAX_TOTAL, "counts are too large")
        return SparseRows(offsets, columns, values, width)
