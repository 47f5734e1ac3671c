"""Writes the corpus format: see docs/corpus-format.md."""

import json
from array import array
from collections.abc import Iterable
from itertools import accumulate
from typing import BinaryIO

from plda_cli._kernels import corpus_text, scan
from plda_cli.core.arrays import Int32s, Int64s
from plda_cli.core.corpus import Corpus
from plda_cli.formats.corpus_reading import END, MAGIC
from plda_cli.formats.escapes import escape, escape_id, escape_item
from plda_cli.text.settings import has_context


def write_corpus(stream: BinaryIO, batches: Iterable[Corpus]) -> None:
    """Writes one or more batches as one corpus. If they raise, the end line is not written."""
    writer = CorpusWriter(stream)
    for batch in batches:
        writer.write(batch)
    writer.finish()


class CorpusWriter:
    """Tokens by the first rules, as MALLET's are, have no context, and are written in the first version."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._started = False
        self._labels, self._words, self._stop_words = ItemJoiner(), ItemJoiner(), ItemJoiner()

    def write(self, batch: Corpus) -> None:
        if not self._started:
            self._started = True
            version, reading = (2, {"reading": batch.reading}) if has_context(batch.tokenizer) else (1, {})
            settings = {"columns": list(batch.columns)} | batch.tokenizer | reading
            self._stream.write(f"{MAGIC} {version} {json.dumps(settings, ensure_ascii=False)}\n".encode())
        if not len(batch):
            return
        fields = [
            _encoded(batch.ids, is_id=True),
            self._labels.join(batch.label_names, batch.labels, batch.label_offsets),
            self._words.join(batch.vocabulary, batch.words, batch.word_offsets),
            *map(_encoded, batch.columns.values()),
        ]
        if context := batch.context:
            stop_words = self._stop_words.join(context.vocabulary, context.stop_words, context.stop_offsets)
            fields.append(corpus_text.spell_contexts(context.marks, batch.word_offsets, stop_words))
        self._stream.write(b"\n".join([*map(b"\t".join, zip(*fields, strict=True)), b""]))

    def finish(self) -> None:
        self._stream.write(f"{END}\n".encode())


class ItemJoiner:
    """Spells rows of numbers as fields. A list of names that only grows is escaped only once."""

    def __init__(self) -> None:
        self._names: list[str] | None = None

    def join(self, names: list[str], numbers: Int32s, offsets: Int64s) -> list[bytes]:
        if names is not self._names:
            self._names, self._items, self._starts = names, bytearray(), array("q", [0])
        new = names[len(self._starts) - 1 :]
        together = "".join(new)
        if escape_item(together) != together:
            new = list(map(escape_item, new))
        items = [f"{name} ".encode() for name in new]
        self._starts.extend(accumulate(map(len, items), initial=self._starts.pop()))
        self._items += b"".join(items)
        return scan.join_items(numbers, offsets, self._items, self._starts)


def _encoded(cells: list[str], is_id: bool = False) -> list[bytes]:
    together = "".join(cells)
    if "#" in together or escape(together) != together:
        cells = list(map(escape_id if is_id else escape, cells))
    return list(map(str.encode, cells))
