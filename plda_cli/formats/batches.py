"""Records to batches of numbered tokens and labels."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from plda_cli._kernels import scan
from plda_cli.core.arrays import Int32s, Int64s, offsets_of
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import LATENT
from plda_cli.formats.escapes import unescape
from plda_cli.formats.identifiers import RepeatedIds
from plda_cli.formats.records import Record, Source, shown
from plda_cli.text.lexicon import Dropped, Lexicon, Names
from plda_cli.text.tokenize import Tokenizer
from plda_cli.text.words import composed

MAX_LABELS = 5_000_000
MAX_LABEL_LENGTH = 1_000

_RECORD_COST = 100  # what a record counts for besides its text, so that empty ones fill a batch too
_STREAMING_FORMS = 400_000


class Batcher:
    """Its batches share one vocabulary and one list of labels, which grow as it goes.

    When `streaming`, it starts both afresh whenever they get large, and so runs in constant memory.
    """

    def __init__(self, *, streaming: bool, keep_text: bool, size: int, repeats: RepeatedIds | None) -> None:
        self.removed: Counter[Dropped] = Counter()
        self.documents = 0  # before the next batch; one with no id gets its number
        self._streaming, self._keep_text, self._size, self._repeats = streaming, keep_text, size, repeats
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._words, self._labels = Names(), Names()
        self._stored_words = Lexicon(self._words, _unescaped)
        self._stored_labels = Lexicon(self._labels, lambda forms: list(map(composed, _unescaped(forms))))
        self._raw_labels = Lexicon(self._labels, lambda forms: list(map(composed, forms)))
        self._raw_words: Lexicon | None = None

    def batches(self, source: Source, tokenizer: Tokenizer | None) -> Iterator[Corpus]:
        """At least one, which may be empty. `tokenizer` is None for a source that is a corpus."""
        records: list[Record] = []
        size = 0
        for record in source.records:
            records.append(record)
            size += len(record[2]) + len(record[1]) + _RECORD_COST
            if size >= self._size:
                yield self._batch(records, source, tokenizer)
                records, size = [], 0
        yield self._batch(records, source, tokenizer)

    def _batch(self, records: list[Record], source: Source, tokenizer: Tokenizer | None) -> Corpus:
        lexicons = self._stored_words, self._stored_labels, self._raw_words, self._raw_labels
        if self._streaming and sum(len(each.forms) for each in lexicons if each) > _STREAMING_FORMS:
            self._start_afresh()
        parts: Sequence[Sequence[Any]] = list(zip(*records, strict=True)) or [()] * 5
        ids, label_cells, texts, kept, lines = parts
        if None in ids:
            ids = [str(number) if id_ is None else id_ for number, id_ in enumerate(ids, self.documents + 1)]
        self.documents += len(ids)
        if self._repeats and tokenizer:  # a corpus's ids were checked when it was imported
            self._repeats.add(ids, source.name, lines)
        known_labels = len(self._labels.strings)
        if tokenizer is None:
            words, word_offsets = self._stored_words.resolve(self._stored_words.forms.number_items(texts))
            labels, offsets = self._stored_labels.resolve(self._stored_labels.forms.number_items(label_cells))
        else:
            lexicon = self._raw_words = self._raw_words or Lexicon(self._words, tokenizer.spell)
            words, word_offsets = lexicon.resolve(tokenizer.number_forms(texts, lexicon.forms), self.removed)
            labels, offsets = self._raw_labels.resolve(self._raw_labels.forms.number_lists(label_cells))
        scan.drop_repeats(labels, offsets, np.zeros(len(self._labels.strings), np.int64))
        labels = labels[: offsets[-1]]
        for number, label in enumerate(self._labels.strings[known_labels:], known_labels):
            if problem := _label_problem(label, number):
                row = int(np.searchsorted(offsets, np.argmax(labels == number), side="right")) - 1
                raise PldaError(problem, source.name, lines[row])
        return Corpus(
            list(ids),
            self._words.strings,
            words,
            word_offsets,
            self._labels.strings,
            labels,
            offsets,
            tokenizer.settings if tokenizer else source.tokenizer or {},
            {name: [cells[place] for cells in kept] for place, name in enumerate(source.columns)},
            list(texts) if self._keep_text and tokenizer else None,
            reading=source.plan,
        )


def _unescaped(forms: list[str]) -> list[str]:
    return list(map(unescape, forms)) if "\\" in "".join(forms) else forms


def _label_problem(label: str, number: int) -> str | None:
    if label == LATENT:
        return f"no label may be called {LATENT}, which names the topics that all documents share; rename it"
    if len(label) > MAX_LABEL_LENGTH:
        return (
            f"the label {shown(label)} has over {MAX_LABEL_LENGTH:,} characters; "
            "check --label-column and --label-separator"
        )
    if number >= MAX_LABELS:
        return f"there are over {MAX_LABELS:,} different labels; check --label-column"
    return None


def concatenate(batches: Iterable[Corpus]) -> Corpus:
    """All the batches of a Batcher that is not streaming, as one corpus."""
    # An array grows in place, whereas joining pieces would need the tokens twice over.
    words, labels = array("i"), array("i")
    ids: list[str] = []
    texts: list[str] | None = []
    columns: dict[str, list[str]] = {}
    lengths: list[Int64s] = []
    label_counts: list[Int64s] = []
    for batch in batches:
        ids += batch.ids
        words.frombytes(batch.words.view(np.uint8).data)
        labels.frombytes(batch.labels.view(np.uint8).data)
        lengths.append(batch.lengths)
        label_counts.append(batch.label_counts)
        for name, cells in batch.columns.items():
            columns.setdefault(name, []).extend(cells)
        if texts is None or batch.texts is None:
            texts = None
        else:
            texts += batch.texts
    return replace(
        batch,
        ids=ids,
        words=np.frombuffer(words, np.int32),
        word_offsets=offsets_of(np.concatenate(lengths)),
        labels=np.frombuffer(labels, np.int32),
        label_offsets=offsets_of(np.concatenate(label_counts)),
        columns=columns,
        texts=texts,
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
