"""The one reader of documents: corpora or raw text in, Corpus out."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice, repeat
from typing import TYPE_CHECKING, Any

from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled
from plda_cli.formats.batches import Batcher
from plda_cli.formats.chunks import DOCUMENT_COLUMN, chunked, warn_of_few_and_long
from plda_cli.formats.corpus_reading import CASE_KEPT, Block, CorpusSource, check_alike
from plda_cli.formats.identifiers import RepeatedIds
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw.sources import open_sources
from plda_cli.formats.records import Notes, Source
from plda_cli.formats.regrouping import concatenate, self_contained
from plda_cli.formats.streams import Path, display_name
from plda_cli.formats.tokenizers import TokenizerChoice
from plda_cli.text.cleaning import DEBRIS
from plda_cli.text.labels import LabelSpellings
from plda_cli.text.settings import context_vocabulary, has_context

if TYPE_CHECKING:
    from plda_cli.core.model import Model
    from plda_cli.text.tokenize import Tokenizer

__all__ = ["ReadOptions", "Reader", "corpus_of_texts", "read_batches", "read_corpus"]

_BATCH_IN_CACHE, _STREAMED_BATCH = 500_000, 2_000_000  # characters
_EVERY_DOCUMENT = range(sys.maxsize)
_NO_OPTIONS = ReadOptions()


def read_batches(
    paths: Sequence[Path],
    options: ReadOptions,
    model: "Model | None" = None,
    *,
    keep_text: bool = False,
    threads: int = 1,
) -> Iterator[Corpus]:
    """Streams documents in batches of a few MB, none empty, each with its own vocabulary and labels.

    Documents for a model are read as its own were: by its tokeniser, its columns and its labels' spelling.
    """
    options, tokenizer = _for_model(options, model)
    reader = Reader(
        options, tokenizer, keep_text=keep_text, check_ids=False, size=_STREAMED_BATCH, threads=threads
    )
    return map(self_contained, filter(len, reader.read(paths)))


def read_corpus(
    paths: Sequence[Path],
    options: ReadOptions,
    model: "Model | None" = None,
    *,
    keep_text: bool = False,
    share: tuple[int, int] | None = None,
    threads: int = 1,
) -> Corpus:
    """All documents as one corpus, its words and labels in order of first appearance.

    `share=(index, count)` keeps documents `n * index // count` up to `n * (index + 1) // count` of n.
    """
    options, tokenizer = _for_model(options, model)
    (index, count), only = share or (0, 1), _EVERY_DOCUMENT
    if count > 1:
        total = _count_documents(paths, options)
        only = range(total * index // count, total * (index + 1) // count)
    reader = Reader(
        options, tokenizer, streaming=False, keep_text=keep_text, speaks=index == 0, threads=threads
    )
    corpus = concatenate(reader.read(paths, only))
    if model is None and index == 0:
        reader.summarise(" from the first rank's documents" * (count > 1))
        reader.judge_lengths(len(corpus) * count, len(corpus.words) * count)
    return replace(corpus, removed=(*reader.cleaned, *reader.dropped))


def corpus_of_texts(
    texts: Sequence[str],
    labels: Sequence[Sequence[str]] | None = None,
    ids: Sequence[str] | None = None,
    columns: Mapping[str, Sequence[str]] | None = None,
    *,
    options: ReadOptions = _NO_OPTIONS,
    stop_list: Sequence[str] | None = None,
    more_stop_words: Sequence[str] = (),
    tokenizer: "Tokenizer | None" = None,
    known_labels: Collection[str] = (),
    keep_text: bool = False,
    threads: int = 1,
) -> Corpus:
    """Documents in memory, tokenised by the options and lists of stop words, or by a model's tokeniser."""
    columns = columns or {}
    kept = zip(*columns.values(), strict=True) if columns else repeat(())
    records = zip(ids or repeat(None), labels or repeat(()), texts, kept, repeat(None), strict=False)
    if labels and known_labels:
        options = replace(options, model_labels=frozenset(known_labels))
    reader = Reader(
        options,
        tokenizer or TokenizerChoice(options, stop_list, more_stop_words),
        streaming=False,
        keep_text=keep_text,
        check_ids=ids is not None and tokenizer is None,
        threads=threads if len(texts) > 1 else 1,
    )
    batches = reader.batches([Source("the documents", records, list(columns))])
    first, second = next(batches), next(batches, None)
    corpus = first if second is None else concatenate(chain([first, second], batches))
    if tokenizer is None:
        reader.summarise()
        reader.judge_lengths(len(corpus), len(corpus.words))
    return replace(corpus, removed=(*reader.cleaned, *reader.dropped)) if keep_text else corpus


def _for_model(options: ReadOptions, model: "Model | None") -> tuple[ReadOptions, dict[str, Any] | None]:
    if model is None:
        return options, None
    plan = dict(model.reading)
    if plan.pop(CASE_KEPT, False):
        options = replace(options, preserve_label_case=True)
    return options.for_model(plan, model.layout.labels), model.tokenizer


def _count_documents(paths: Sequence[Path], options: ReadOptions) -> int:
    for path in paths:
        if path == "-" or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))):
            message = f"a pipe cannot be shared among ranks; name a file with {spelled('input')}"
            raise UsageError(message, display_name(path))
    return sum(
        sum(map(len, source.blocks)) if isinstance(source, CorpusSource) else sum(1 for _ in source.records)
        for source in open_sources(paths, options, Notes())
    )


class Reader:
    """One pass over some inputs. Its batches share a growing vocabulary: see Batcher.

    `tokenizer` is a model's, or its settings: raw text is tokenised with it, and a corpus must have been.
    Otherwise the first input settles the tokeniser.
    """

    def __init__(
        self,
        options: ReadOptions,
        tokenizer: "Tokenizer | TokenizerChoice | dict[str, Any] | None" = None,
        *,
        streaming: bool = True,
        keep_text: bool = False,
        check_ids: bool = True,
        speaks: bool = True,
        size: int = _BATCH_IN_CACHE,
        threads: int = 1,
    ) -> None:
        self._choice = self._tokenizer = self._settings = None
        if isinstance(tokenizer, TokenizerChoice | None):
            self._choice = tokenizer or TokenizerChoice(options)
        elif given := options.tokenizer_options:
            raise UsageError(f"{given[0]} does not apply: the model's tokeniser is used")
        elif isinstance(tokenizer, dict):
            self._settings = tokenizer
        else:
            self._tokenizer, self._settings = tokenizer, tokenizer.settings
        if options.chunk_size and options.needed_column == DOCUMENT_COLUMN:
            options = replace(options, needed_column=None)
        self.notes = Notes()
        self._options, self._speaks, self._size, self._threads = options, speaks, size, threads
        self._settled_by = "the model"
        self._repeats = RepeatedIds() if check_ids else None
        self._is_mallets = bool(self._settings and self._settings.get("mallet"))
        keeps_case = options.preserve_label_case or (self._is_mallets and not options.model_labels)
        spellings = None if keeps_case else LabelSpellings(options.model_labels)
        self._batcher = Batcher(
            streaming=streaming, keep_text=keep_text, spellings=spellings, repeats=self._repeats
        )

    def read(self, paths: Sequence[Path], only: range = _EVERY_DOCUMENT) -> Iterator[Corpus]:
        return self.batches(open_sources(paths, self._options, self.notes), only)

    def batches(
        self, sources: Iterable[Source | CorpusSource], only: range = _EVERY_DOCUMENT
    ) -> Iterator[Corpus]:
        """`only` keeps the documents with those numbers, counted from 0 through all the sources."""
        columns, size = None, self._options.chunk_size
        plan: dict[str, Any] = {}
        for source in sources:
            if columns is not None and list(source.columns) != columns:
                raise PldaError("keeps other columns than the inputs before it", source.name)
            columns, plan = list(source.columns), plan or source.plan or {}
            reading = plan | {CASE_KEPT: True} if self._options.preserve_label_case else plan
            for batch in (
                self._stored(source, only) if isinstance(source, CorpusSource) else self._raw(source, only)
            ):
                batch = replace(batch, tokenizer=self._settings or {}, reading=reading)
                yield chunked(batch, size, self._tokenizer) if size else batch
        if self._speaks:
            self.notes.report()
        if self._repeats:
            self._repeats.report()

    def _raw(self, source: Source, only: range) -> Iterator[Corpus]:
        from plda_cli.text.tokenize import Tokenizer

        if self._options.chunk_size and DOCUMENT_COLUMN in source.columns:
            message = f"{spelled('chunk_size')} adds a column called {DOCUMENT_COLUMN}; do not keep another"
            raise UsageError(message, source.name)
        if self._settings is None and self._choice:
            self._tokenizer, source = self._choice.for_source(source)
            self._settings, self._settled_by = self._tokenizer.settings, source.name
        self._tokenizer = self._tokenizer or Tokenizer(self._settings or {})
        batcher = self._batcher
        if only is not _EVERY_DOCUMENT:
            batcher.pass_over(islice(source.records, max(only.start - batcher.documents, 0)))
            source = source._replace(records=islice(source.records, max(only.stop - batcher.documents, 0)))
        return batcher.raw(source, self._tokenizer, self._size, self._threads)

    def _stored(self, source: CorpusSource, only: range) -> Iterator[Corpus]:
        if given := self._options.tokenizer_options:
            message = f"is a corpus, which is tokenised already; give {given[0]} with the raw documents"
            raise UsageError(message, source.name)
        own = source.tokenizer
        if self._settings is None:
            self._settings, self._settled_by = own, source.name
        else:
            check_alike(own, self._settings, self._settled_by, source.name)
        # Among others, a corpus with no context gets a blank one. A model is told that it has none.
        gets_context = has_context(self._settings) and (has_context(own) or self._choice is not None)
        vocabulary = self._context_vocabulary if gets_context else None
        return self._batcher.stored(
            self._share_of(source.blocks, only), source.name, vocabulary, self._threads
        )

    def _share_of(self, blocks: Iterable[Block], only: range) -> Iterator[Block]:
        first = self._batcher.documents
        for block in blocks:
            start, stop = max(only.start - first, 0), max(only.stop - first, 0)
            if start:
                self._batcher.pass_over(block[:start])
            yield block[start:stop]
            first += len(block)
            if first >= only.stop:
                return

    @cached_property
    def _context_vocabulary(self) -> list[str]:
        return context_vocabulary(self._settings or {})

    @property
    def cleaned(self) -> list[str]:
        return [
            f"{count:,} {DEBRIS[kind][count != 1]}" for kind, count in sorted(self._batcher.debris.items())
        ]

    @property
    def dropped(self) -> list[str]:
        return [
            counted(count, rule.value)
            for rule, count in self._batcher.removed.items()
            if count and rule.value
        ]

    def summarise(self, where: str = "") -> None:
        """Says what became of raw text."""
        if self._tokenizer and self._tokenizer.settings.get("language_told"):
            language = self._tokenizer.settings["language"].title()
            log.info(f"Language: {language} (told from the text; {spelled('language')} sets it).")
        for verb, things in ("Cleaned up", self.cleaned), ("Removed", self.dropped):
            if things:
                log.info(f"{verb} {', '.join(things)}{where}.")

    def judge_lengths(self, documents: int, tokens: int) -> None:
        if documents and not self._options.chunk_size and not self._is_mallets:
            warn_of_few_and_long(documents, tokens / documents)
