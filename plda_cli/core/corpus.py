"""Tokenised documents as flat arrays."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from plda_cli.core.arrays import Bools, Int32s, Int64s, take_rows

Marks = NDArray[np.uint8]

# What stands between a token and the one before it, by its link. None: they are apart.
LINK_TEXTS = (None, " ", "-", "")
LINK_BITS = 3


@dataclass(frozen=True, eq=False)
class Context:
    """What the text shows round its tokens. Phrases and the suggester use it; topics never do.

    Document d's stop words and signs are `stop_words[stop_offsets[d]:stop_offsets[d + 1]]`, which index
    `vocabulary`. The tokeniser fixes that list, so it is the same in every batch and on every rank.
    """

    marks: Marks  # of each token: its link plus four times its negation
    vocabulary: list[str]
    stop_words: Int32s
    stop_offsets: Int64s

    @property
    def links(self) -> Marks:
        """Indexes LINK_TEXTS. 0 at a document's start, and after punctuation or a word that was removed."""
        return self.marks & np.uint8(LINK_BITS)

    @property
    def negations(self) -> Marks:
        """1, 2 or 3 for the first three tokens after a negation in their clause, and otherwise 0."""
        return self.marks >> np.uint8(2)

    def keeping_tokens(self, kept: Bools) -> "Context":
        marks = self.marks.copy()
        np.bitwise_and(marks[1:], ~np.uint8(LINK_BITS), out=marks[1:], where=~kept[:-1])
        return replace(self, marks=marks[kept])

    def select(self, word_offsets: Int64s, rows: list[int]) -> "Context":
        marks, _ = take_rows(self.marks, word_offsets, rows)
        return Context(marks, self.vocabulary, *take_rows(self.stop_words, self.stop_offsets, rows))


@dataclass(frozen=True, eq=False)
class Corpus:
    """Documents in input order, empty ones included. Also one batch of a stream.

    Document d has the tokens `words[word_offsets[d]:word_offsets[d + 1]]`, which index `vocabulary`, and
    in the same way distinct `labels`, which index `label_names`.
    """

    ids: list[str]
    vocabulary: list[str]
    words: Int32s
    word_offsets: Int64s
    label_names: list[str]
    labels: Int32s
    label_offsets: Int64s
    tokenizer: dict[str, Any] = field(default_factory=dict)  # its settings, as JSON
    columns: dict[str, list[str]] = field(default_factory=dict)  # kept metadata
    texts: list[str] | None = None  # only for raw input, and only on request
    context: Context | None = None  # only text that was read by the present rules has one
    reading: dict[str, Any] = field(default_factory=dict)  # how its columns were read, as JSON
    removed: tuple[str, ...] = ()  # from raw text that was read whole, as in "12 links"
    in_order: bool = True  # False for a matrix of counts

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def lengths(self) -> Int64s:
        return np.diff(self.word_offsets)

    @property
    def label_counts(self) -> Int64s:
        """How many labels each document has."""
        return np.diff(self.label_offsets)

    def select(self, documents: ArrayLike) -> "Corpus":
        """The documents with these numbers, over the same vocabulary and label names."""
        rows = np.asarray(documents, np.int64).tolist()
        words, word_offsets = take_rows(self.words, self.word_offsets, rows)
        labels, label_offsets = take_rows(self.labels, self.label_offsets, rows)
        return replace(
            self,
            ids=[self.ids[row] for row in rows],
            words=words,
            word_offsets=word_offsets,
            labels=labels,
            label_offsets=label_offsets,
            columns={name: [cells[row] for row in rows] for name, cells in self.columns.items()},
            texts=None if self.texts is None else [self.texts[row] for row in rows],
            context=self.context and self.context.select(self.word_offsets, rows),
        )

    def keeping_tokens(self, kept: Bools) -> "Corpus":
        """The same documents, with only the tokens that are flagged."""
        return replace(
            self,
            words=self.words[kept],
            word_offsets=self.word_offsets - np.searchsorted(np.flatnonzero(~kept), self.word_offsets),
            context=self.context and self.context.keeping_tokens(kept),
        )
