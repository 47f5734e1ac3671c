"""Documents in a model's own word and label numbers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from plda_cli.core.arrays import Bools, Int32s, Int64s, offsets_of, row_of_each, take_rows
from plda_cli.core.corpus import Corpus
from plda_cli.core.log import counted, log
from plda_cli.core.names import numbered, numbers_of
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Features
from plda_cli.core.threads import even_ranges
from plda_cli.infer.agreement import among, label_sets
from plda_cli.infer.terms import Terms
from plda_cli.text.stem import stems_of

NAMED_LABELS = 5


@dataclass(frozen=True, eq=False)
class Documents:
    """Only the tokens and labels that the model knows. Each document's labels ascend."""

    words: Int32s
    word_offsets: Int64s
    labels: Int32s
    label_offsets: Int64s
    terms: Terms | None = None  # all that a suggester reads; without them it reads `words`
    trained: Bools | None = None  # those that are to be answered as if they had not been in training

    def __len__(self) -> int:
        return len(self.word_offsets) - 1

    @property
    def lengths(self) -> Int64s:
        return np.diff(self.word_offsets)

    def part(self, start: int, stop: int) -> "Documents":
        words, labels = self.word_offsets[start : stop + 1], self.label_offsets[start : stop + 1]
        return Documents(
            self.words[words[0] : words[-1]],
            words - words[0],
            self.labels[labels[0] : labels[-1]],
            labels - labels[0],
            self.terms and self.terms[start:stop],
            None if self.trained is None else self.trained[start:stop],
        )

    def select(self, chosen: Bools) -> "Documents":
        rows = np.flatnonzero(chosen)
        return Documents(
            *take_rows(self.words, self.word_offsets, rows),
            *take_rows(self.labels, self.label_offsets, rows),
            self.terms and self.terms[rows],
            None if self.trained is None else self.trained[rows],
        )

    def halves(self) -> tuple["Documents", "Documents"]:
        """The tokens at even positions of each document, and those at odd ones."""
        first_is_odd = np.repeat((self.word_offsets[:-1] & 1).astype(bool), self.lengths)
        first_is_odd[1::2] ^= True
        even, odd = offsets_of((self.lengths + 1) // 2), offsets_of(self.lengths // 2)
        return (
            replace(self, words=self.words[~first_is_odd], word_offsets=even, terms=None),
            replace(self, words=self.words[first_is_odd], word_offsets=odd, terms=None),
        )


def ranges_of(word_offsets: Int64s, width: int, size: int = 1 << 19) -> Iterator[tuple[int, int]]:
    """Cuts documents into ranges of about `size` tokens and results, at `width` results a document."""
    work = word_offsets + np.arange(len(word_offsets)) * width
    return ((start, stop) for start, stop in even_ranges(work, int(work[-1]) // size + 1) if start < stop)


def carried(shares: SparseRows, documents: Documents) -> Bools:
    """For each share of a label, whether its document carries that label."""
    return among(shares, label_sets(documents.labels, documents.label_offsets, shares.width))


def without_unknown(values: Int32s, offsets: Int64s) -> tuple[Int32s, Int64s]:
    unknown = values < 0
    if not unknown.any():
        return values, offsets
    return values[~unknown], offsets - np.searchsorted(np.flatnonzero(unknown), offsets)


class Matcher:
    """Matches words and labels by their spelling."""

    def __init__(
        self,
        vocabulary: list[str],
        labels: list[str],
        stemmer: str | None = None,
        features: Features | None = None,
    ) -> None:
        """`features` are those of the model's suggester."""
        self._words, self._labels, self._stemmer = numbered(vocabulary), numbered(labels), stemmer
        self._features, self.has_labels = features, bool(labels)

    def word_numbers(self, words: list[str]) -> Int32s:
        return numbers_of(stems_of(words, self._stemmer), self._words)

    def label_numbers(self, labels: list[str]) -> Int32s:
        return numbers_of(labels, self._labels)

    def match(self, corpus: Corpus, words: bool = True) -> Documents:
        """Without `words`, only the labels are matched, and the tokens stay the corpus's."""
        labels = self.label_numbers(corpus.label_names)[corpus.labels]
        labels, label_offsets = without_unknown(labels, corpus.label_offsets)
        labels = labels[np.lexsort((labels, row_of_each(label_offsets)))]
        if not words:
            return Documents(corpus.words, corpus.word_offsets, labels, label_offsets)
        numbers = self.word_numbers(corpus.vocabulary)[corpus.words]
        features = self._features
        terms = Terms.of(corpus, features.view) if features else None
        return Documents(*without_unknown(numbers, corpus.word_offsets), labels, label_offsets, terms)


@dataclass
class Coverage:
    """How much of the input a model knows."""

    documents: int = 0
    wordless: int = 0
    tokens: int = 0
    known: int = 0
    unknown_labels: Counter[str] = field(default_factory=Counter)

    def add(self, corpus: Corpus, documents: Documents, matcher: Matcher) -> None:
        self.documents += len(corpus)
        self.wordless += int(np.count_nonzero(documents.lengths == 0))
        self.tokens += len(corpus.words)
        self.known += len(documents.words)
        if matcher.has_labels and len(documents.labels) < len(corpus.labels):
            uses = np.bincount(corpus.labels, minlength=len(corpus.label_names))
            for label in np.flatnonzero((matcher.label_numbers(corpus.label_names) < 0) & (uses > 0)):
                self.unknown_labels[corpus.label_names[label]] += int(uses[label])

    def report(self, labels_matter: bool) -> None:
        skipped = self.tokens - self.known
        log.info(
            f"{counted(self.documents, 'document')}, {counted(self.tokens, 'token')}; "
            f"skipped {skipped:,} ({skipped / max(self.tokens, 1):.1%}) as unknown to the model"
        )
        if skipped > self.known:
            log.warning(
                "the model knows under half of the tokens; is this the kind of text it was trained on?"
            )
        if self.wordless:
            log.warning(f"{counted(self.wordless, 'document')} with no word that the model knows: no result")
        if self.unknown_labels:
            commonest = sorted(self.unknown_labels.items(), key=lambda item: (-item[1], item[0]))
            names = ", ".join(f"{name!r} ({uses:,})" for name, uses in commonest[:NAMED_LABELS])
            (log.warning if labels_matter else log.info)(
                f"ignored {counted(len(commonest), 'label')} unknown to the model: "
                f"{names}{', ...' if len(commonest) > NAMED_LABELS else ''}"
            )
