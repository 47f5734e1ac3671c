"""Records, and the lines of corpora, to batches of numbered tokens and labels."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from plda_cli._kernels import corpus_text, scan
from plda_cli.core.arrays import Int32s, Int64s
from plda_cli.core.corpus import Context, Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import LATENT
from plda_cli.core.parameters import spelled
from plda_cli.formats.corpus_reading import Block
from plda_cli.formats.escapes import all_unescaped
from plda_cli.formats.identifiers import RepeatedIds
from plda_cli.formats.records import Record, Source, shown
from plda_cli.text.labels import LabelSpellings
from plda_cli.text.lexicon import ContextLexicon, Lexicon, Names, TokenLexicon
from plda_cli.text.numbering import numbered_in_order
from plda_cli.text.patterns import SlowPattern
from plda_cli.text.spelling import Dropped
from plda_cli.text.words import composed

if TYPE_CHECKING:
    from plda_cli.text.tokenize import Page, Tokenizer

MAX_LABELS = 5_000_000
MAX_LABEL_LENGTH = 1_000

_RECORD_COST = 100  # what a record counts for besides its text, so that empty ones fill a batch too
_STREAMING_FORMS = 400_000

_Fields = Sequence[Sequence[Any]]  # of some records: all their ids, all their labels, and so on


class Batcher:
    """Its batches share one vocabulary and one list of labels, which grow as it goes.

    When `streaming`, it starts both afresh whenever they get large, and so runs in constant memory.
    Without `spellings`, labels that differ in case stay apart.
    """

    def __init__(
        self,
        *,
        streaming: bool,
        keep_text: bool,
        spellings: LabelSpellings | None,
        repeats: RepeatedIds | None,
    ) -> None:
        self.removed: Counter[Dropped] = Counter()
        self.debris: Counter[int] = Counter()  # by place in text.cleaning.DEBRIS
        self.documents = 0  # before the next batch; one with no id gets its number
        self._streaming, self._keep_text, self._repeats = streaming, keep_text, repeats
        self._spellings = spellings
        self._stop_words: ContextLexicon | None = None
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._words, self._labels = Names(), Names()
        self._raw_words: TokenLexicon | None = None
        self._stored_words: Lexicon | None = None
        self._label_lexicons: dict[tuple[bool, bool], Lexicon] = {}

    def _limit_memory(self) -> None:
        lexicons = self._stored_words, self._raw_words, *self._label_lexicons.values()
        if self._streaming and sum(len(each.forms) for each in lexicons if each) > _STREAMING_FORMS:
            self._start_afresh()

    def raw(self, source: Source, tokenizer: "Tokenizer", size: int, threads: int) -> Iterator[Corpus]:
        """At least one batch, which may be empty, of about `size` characters."""

        def loaded(records: list[Record]) -> tuple[_Fields, "Page"]:
            fields: _Fields = list(zip(*records, strict=True)) or [()] * 5
            try:
                return fields, tokenizer.page(fields[2])
            except SlowPattern as slow:
                identifier, *_, line = records[slow.row]
                named = "" if line or identifier is None else f", document {shown(identifier)}"
                raise PldaError(str(slow), source.name + named, line) from None

        def forms() -> scan.Strings:
            self._limit_memory()
            self._raw_words = self._raw_words or TokenLexicon(self._words, tokenizer)
            return self._raw_words.forms

        pages = map(loaded, _grouped(source.records, size))
        for (fields, page), rows in numbered_in_order(
            pages, lambda job, into: job[1].number(into), forms, threads
        ):
            assert self._raw_words
            self.debris.update({kind: count for kind, count in enumerate(page.debris()) if count})
            yield self._raw_batch(fields, *self._raw_words.tokens(page, rows, self.removed), source)

    def _raw_batch(
        self, fields: _Fields, words: Int32s, word_offsets: Int64s, context: Context | None, source: Source
    ) -> Corpus:
        ids, label_cells, texts, kept, lines = fields
        if None in ids:
            ids = [str(number) if id_ is None else id_ for number, id_ in enumerate(ids, self.documents + 1)]
        self.documents += len(ids)
        if self._repeats:  # a corpus's ids were checked when it was imported
            self._repeats.add(ids, source.name, lines)
        lexicon = self._label_lexicon(escaped=False, merging=True)
        return Corpus(
            list(ids),
            self._words.strings,
            words,
            word_offsets,
            self._labels.strings,
            *self._checked_labels(lexicon, lexicon.forms.number_lists(label_cells), source.name, lines),
            columns={name: [cells[place] for cells in kept] for place, name in enumerate(source.columns)},
            texts=list(texts) if self._keep_text else None,
            context=context,
        )

    def stored(
        self, blocks: Iterable[Block], name: str, context_vocabulary: list[str] | None, threads: int
    ) -> Iterator[Corpus]:
        """With a vocabulary for it, a batch has a context, which is blank for lines that have none."""

        def forms() -> scan.Strings:
            self._limit_memory()
            self._stored_words = self._stored_words or Lexicon(self._words, all_unescaped)
            return self._stored_words.forms

        for block, rows in numbered_in_order(
            blocks, lambda job, into: into.number_fields(*job.field(2)), forms, threads
        ):
            assert self._stored_words
            yield self._stored_batch(block, *self._stored_words.resolve(rows), name, context_vocabulary)

    def _stored_batch(
        self,
        block: Block,
        words: Int32s,
        word_offsets: Int64s,
        name: str,
        context_vocabulary: list[str] | None,
    ) -> Corpus:
        self.documents += len(block)
        columns, context = block.header.columns, None
        if context_vocabulary is not None:
            data, starts, ends = block.field(3 + len(columns))
            marks = corpus_text.read_marks(data, starts, ends, word_offsets)
            self._stop_words = self._stop_words or ContextLexicon(context_vocabulary, all_unescaped)
            stop_words = self._stop_words.resolve(self._stop_words.forms.number_fields(data, starts, ends))
            context = Context(marks, context_vocabulary, *stop_words)
        lexicon = self._label_lexicon(escaped=True, merging=not block.header.keeps_label_case)
        return Corpus(
            block.cells(0),
            self._words.strings,
            words,
            word_offsets,
            self._labels.strings,
            *self._checked_labels(lexicon, lexicon.forms.number_fields(*block.field(1)), name, block.lines),
            columns={column: block.cells(place) for place, column in enumerate(columns, 3)},
            context=context,
        )

    def pass_over(self, documents: Iterable[Record] | Block) -> None:
        """Learns how the documents before a rank's share spell their labels."""
        if isinstance(documents, Block):
            if self._spellings and not documents.header.keeps_label_case:
                forms = scan.Strings()
                forms.number_fields(*documents.field(1))
                self._spellings.spell(all_unescaped(forms.since(0)))
            self.documents += len(documents)
            return
        labels: dict[str, None] = {}
        for record in documents:
            labels |= dict.fromkeys(record[1])
            self.documents += 1
        if self._spellings:
            self._spellings.spell(labels)

    def _label_lexicon(self, *, escaped: bool, merging: bool) -> Lexicon:
        spellings = self._spellings

        def spell(forms: list[str]) -> list[str]:
            labels = all_unescaped(forms) if escaped else forms
            return spellings.spell(labels, learn=merging) if spellings else list(map(composed, labels))

        if (escaped, merging) not in self._label_lexicons:
            self._label_lexicons[escaped, merging] = Lexicon(self._labels, spell)
        return self._label_lexicons[escaped, merging]

    def _checked_labels(
        self, lexicon: Lexicon, rows: "tuple[bytearray, array[int]]", name: str, lines: Sequence[Any] | Int64s
    ) -> tuple[Int32s, Int64s]:
        known = len(self._labels.strings)
        labels, offsets = lexicon.resolve(rows)
        scan.drop_repeats(labels, offsets, np.zeros(len(self._labels.strings), np.int64))
        labels = labels[: offsets[-1]]
        for number, label in enumerate(self._labels.strings[known:], known):
            if problem := _label_problem(label, number):
                row = int(np.searchsorted(offsets, np.argmax(labels == number), side="right")) - 1
                raise PldaError(problem, name, lines[row])
        return labels, offsets


def _grouped(records: Iterable[Record], size: int) -> Iterator[list[Record]]:
    group: list[Record] = []
    filled = 0
    for record in records:
        group.append(record)
        filled += len(record[2]) + len(record[1]) + _RECORD_COST
        if filled >= size:
            yield group
            group, filled = [], 0
    yield group


def _label_problem(label: str, number: int) -> str | None:
    if label == LATENT:
        return f"no label may be called {LATENT}, which names the topics that all documents share; rename it"
    if len(label) > MAX_LABEL_LENGTH:
        return (
            f"the label {shown(label)} has over {MAX_LABEL_LENGTH:,} characters; "
            f"check {spelled('label_column')} and {spelled('label_separator')}"
        )
    if number >= MAX_LABELS:
        return f"there are over {MAX_LABELS:,} different labels; check {spelled('label_column')}"
    return None
