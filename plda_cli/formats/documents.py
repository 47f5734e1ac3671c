"""The one reader of documents: corpora or raw text in, Corpus out."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count, repeat
from typing import Any

from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.model import Model
from plda_cli.formats.batches import Batcher, concatenate, self_contained
from plda_cli.formats.corpus import check_alike
from plda_cli.formats.identifiers import RepeatedIds
from plda_cli.formats.lines import read_lines
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw.sources import open_sources
from plda_cli.formats.records import Notes, Source
from plda_cli.formats.streams import Path, display_name, open_input
from plda_cli.text.stoplists import stoplist
from plda_cli.text.tokenize import Tokenizer, pattern_problem

__all__ = ["ReadOptions", "Reader", "build_tokenizer", "read_batches", "read_corpus", "read_word_list"]

_BATCH_IN_CACHE, _STREAMED_BATCH = 500_000, 2_000_000  # characters


def read_batches(
    paths: Sequence[Path],
    options: ReadOptions,
    model: Model | dict[str, Any] | None = None,
    *,
    keep_text: bool = False,
    threads: int = 1,
) -> Iterator[Corpus]:
    """Streams documents in batches of a few MB, none empty, each with its own vocabulary and labels.

    `tokenizer` is a model's settings: raw text is tokenised with them, and a corpus must have been.
    """
    options, tokenizer = _for_model(options, model)
    reader = Reader(options, tokenizer, keep_text=keep_text, check_ids=False, size=_STREAMED_BATCH)
    return map(self_contained, filter(len, reader.read(paths)))


def read_corpus(
    paths: Sequence[Path],
    options: ReadOptions,
    model: Model | dict[str, Any] | None = None,
    *,
    keep_text: bool = False,
    threads: int = 1,
    share: tuple[int, int] | None = None,
) -> Corpus:
    """All documents as one corpus, its words and labels in order of first appearance.

    `share=(index, count)` keeps documents `n * index // count` up to `n * (index + 1) // count` of n.
    """
    options, tokenizer = _for_model(options, model)
    first, last = 0, None
    if share is not None and share[1] > 1:
        for path in paths:
            if path == "-" or (os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))):
                raise UsageError(
                    "a pipe cannot be shared among ranks; name a file with -i", display_name(path)
                )
        total = sum(1 for source in open_sources(paths, options, Notes()) for _ in source.records)
        first, last = total * share[0] // share[1], total * (share[0] + 1) // share[1]
    speaks = share is None or share[0] == 0
    reader = Reader(options, tokenizer, streaming=False, keep_text=keep_text, speaks=speaks)
    return concatenate(reader.read(paths, range(first, last) if last is not None else None))


def _for_model(
    options: ReadOptions, model: Model | dict[str, Any] | None
) -> tuple[ReadOptions, dict[str, Any] | None]:
    if isinstance(model, Model):
        return options.for_model(model.reading, model.layout.labels), model.tokenizer
    return options, model


def corpus_of_texts(
    texts: Sequence[str],
    labels: Sequence[Sequence[str]] | None = None,
    ids: Sequence[str] | None = None,
    columns: Mapping[str, Sequence[str]] | None = None,
    *,
    options: ReadOptions = ReadOptions(),  # noqa: B008
    tokenizer: Tokenizer | None = None,
    known_labels: Collection[str] = (),
    keep_text: bool = False,
    threads: int = 1,
) -> Corpus:
    """Documents in memory, tokenised by the options or by a model's tokeniser."""
    columns = columns or {}
    kept = zip(*columns.values(), strict=True) if columns else repeat(())
    records = zip(ids or repeat(None), labels or repeat(()), texts, kept, repeat(None), strict=False)
    batcher = Batcher(streaming=False, keep_text=keep_text, size=_BATCH_IN_CACHE, repeats=None)
    source = Source("the documents", records, list(columns))
    return concatenate(batcher.batches(source, tokenizer or build_tokenizer(options)))


class Reader:
    """One pass over some inputs. Its batches share a growing vocabulary: see Batcher.

    To tokenise records of your own, give `Reader(ReadOptions(), tokenizer.settings).batches` a Source of
    them, and hand the result to `write_corpus`, or to `importing.write_imported` for a summary too.
    """

    def __init__(
        self,
        options: ReadOptions,
        tokenizer: dict[str, Any] | None = None,
        *,
        streaming: bool = True,
        keep_text: bool = False,
        check_ids: bool = True,
        speaks: bool = True,
        size: int = _BATCH_IN_CACHE,
    ) -> None:
        if tokenizer is not None and options.tokenizer_options:
            raise UsageError(f"{options.tokenizer_options[0]} does not apply: the model's tokeniser is used")
        self.notes = Notes()
        self._repeats = RepeatedIds() if check_ids else None
        self.batcher = Batcher(streaming=streaming, keep_text=keep_text, size=size, repeats=self._repeats)
        self._options, self._speaks = options, speaks
        self._settings, self._settled_by = tokenizer, "the model"
        self._tokenizer = build_tokenizer(options) if options.tokenizer_options else None

    def read(self, paths: Sequence[Path], only: range | None = None) -> Iterator[Corpus]:
        return self.batches(open_sources(paths, self._options, self.notes), only)

    def batches(self, sources: Iterable[Source], only: range | None = None) -> Iterator[Corpus]:
        """`only` keeps the documents with those numbers, counted from 0 through all the sources."""
        numbers = count()
        columns = None
        self.batcher.documents = 0 if only is None else only.start
        for source in sources:
            if columns is not None and list(source.columns) != columns:
                raise PldaError("keeps other columns than the inputs before it", source.name)
            columns = list(source.columns)
            if only is not None:
                source = replace(source, records=(each for each in source.records if next(numbers) in only))
            yield from self.batcher.batches(source, self._tokenizer_for(source))
        if self._speaks:
            self.notes.report()
        if self._repeats:
            self._repeats.report()

    def _tokenizer_for(self, source: Source) -> Tokenizer | None:
        if source.tokenizer is not None:
            if given := self._options.tokenizer_options:
                raise UsageError(
                    f"is a corpus, which is tokenised already; give {given[0]} with the raw documents",
                    source.name,
                )
            if self._settings is not None:
                check_alike(source, self._settings, self._settled_by)
        elif self._tokenizer is None:
            settings = self._settings
            self._tokenizer = build_tokenizer(self._options) if settings is None else Tokenizer(settings)
        if self._settings is None:
            self._settled_by = source.name
            self._settings = self._tokenizer.settings if self._tokenizer else source.tokenizer
        return self._tokenizer if source.tokenizer is None else None


def build_tokenizer(options: ReadOptions) -> Tokenizer:
    if options.token_regex is not None and (
        problem := pattern_problem(options.token_regex) if options.token_regex else "is empty"
    ):
        raise UsageError(f"--token-regex {problem}")
    default = "none" if options.stoplist_file else "english"
    stopwords = stoplist(default if options.stopwords is None else options.stopwords)
    for path in options.files:
        stopwords += read_word_list(path)
    return Tokenizer.build(
        pattern=options.token_regex, lowercase=not options.preserve_case, stopwords=stopwords
    )


def read_word_list(path: Path, encoding: str | None = None) -> list[str]:
    """Words between white space or commas. A line that begins with `# ` is a comment."""
    with open_input(path) as stream:
        lines = [line for line in read_lines(stream, display_name(path), encoding) if line[:2] != "# "]
    entries = " ".join(lines).split()
    return [word for entry in entries for word in (entry.split(",") if entry.strip(",") else [entry]) if word]
