"""A Batcher's batches share growing lists of names. This makes one corpus of all, or one of each."""

from array import array
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from plda_cli._kernels import scan
from plda_cli.core.arrays import Int32s, Int64s, offsets_of
from plda_cli.core.corpus import Context, Corpus


class _Rows:
    """Rows of numbers. An array grows in place, whereas joining pieces would need the values twice over."""

    def __init__(self) -> None:
        self._values, self._lengths = array("i"), array("q")

    def add(self, values: Int32s, offsets: Int64s) -> None:
        self._values.frombytes(values.view(np.uint8).data)
        self._lengths.frombytes(np.diff(offsets).tobytes())

    def whole(self) -> tuple[Int32s, Int64s]:
        return np.frombuffer(self._values, np.int32), offsets_of(np.frombuffer(self._lengths, np.int64))


def concatenate(batches: Iterable[Corpus]) -> Corpus:
    """All the batches of a Batcher that is not streaming, as one corpus."""
    words, labels, stop_words, marks = _Rows(), _Rows(), _Rows(), array("B")
    ids: list[str] = []
    texts: list[str] = []
    columns: dict[str, list[str]] = {}
    all_have_texts = all_have_context = True
    for batch in batches:
        ids += batch.ids
        words.add(batch.words, batch.word_offsets)
        labels.add(batch.labels, batch.label_offsets)
        for name, cells in batch.columns.items():
            columns.setdefault(name, []).extend(cells)
        texts += batch.texts or ()
        all_have_texts &= batch.texts is not None
        all_have_context &= batch.context is not None
        if batch.context:
            marks.frombytes(batch.context.marks.data)
            stop_words.add(batch.context.stop_words, batch.context.stop_offsets)
    context = None
    if all_have_context and batch.context:
        context = Context(np.frombuffer(marks, np.uint8), batch.context.vocabulary, *stop_words.whole())
    return Corpus(
        ids,
        batch.vocabulary,
        *words.whole(),
        batch.label_names,
        *labels.whole(),
        batch.tokenizer,
        columns,
        texts if all_have_texts else None,
        context,
        batch.reading,
    )


def self_contained(batch: Corpus) -> Corpus:
    """The batch with only the words and labels that it uses."""
    vocabulary, words = _renumbered(batch.vocabulary, batch.words)
    label_names, labels = _renumbered(batch.label_names, batch.labels)
    return replace(batch, vocabulary=vocabulary, words=words, label_names=label_names, labels=labels)


def _renumbered(names: list[str], numbers: Int32s) -> tuple[list[str], Int32s]:
    used, ends = numbers.copy(), np.array([0, len(numbers)], np.int64)
    scan.drop_repeats(used, ends, np.zeros(len(names), np.int64))
    used = used[: ends[1]]
    new_numbers = np.empty(len(names), np.int32)
    new_numbers[used] = np.arange(len(used))
    return [names[number] for number in used.tolist()], new_numbers[numbers]
