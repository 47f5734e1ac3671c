"""A trained model as plain data."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli.core.arrays import Floats, Int64s
from plda_cli.core.kinds import KINDS, Abilities
from plda_cli.core.layout import Layout
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Suggester

COUNT_UNIT = 1000  # expected counts are kept as whole thousandths of a token


@dataclass(frozen=True, eq=False)
class Topics:
    """What one run of a sampler learned: p(word | topic) = (count + beta) / (tokens + V beta)."""

    layout: Layout
    counts: SparseRows  # words by topics: positive int64, in COUNT_UNITs
    alpha: Floats  # per topic
    beta: float
    details: dict[str, Any] = field(default_factory=dict)  # what only this model type has, as JSON
    phrases: list[dict[str, int]] | None = None  # of each topic, the best first, and about how many uses
    stability: Floats | None = None  # of each topic: how often it recurred among several fits, from 0 to 1

    @cached_property
    def tokens(self) -> Floats:
        """The expected number of training tokens in each topic."""
        tokens: Floats = self.counts.column_sums() / COUNT_UNIT
        return tokens

    @cached_property
    def smoothing(self) -> tuple[Floats, Floats]:
        """Each topic's scale and floor: p(word | topic) = counts[word, topic] * scale + floor."""
        totals = self.tokens + len(self.counts) * self.beta
        return 1 / (totals * COUNT_UNIT), self.beta / totals


@dataclass(frozen=True, eq=False)
class Model:
    kind: str  # as --type names it
    topics: Topics
    vocabulary: list[str]  # stems, if there is a stemmer
    shown_words: list[str]  # each stem's commonest word; otherwise the vocabulary again
    word_counts: Int64s  # tokens of each word in the training corpus
    # Words by labels: int64 tokens in the label's documents, its naive Bayes terms. None if it was not read.
    label_words: SparseRows | None
    label_documents: Int64s  # training documents with each label
    documents: int
    tokenizer: dict[str, Any]
    stemmer: str | None
    settings: dict[str, Any]  # how it was trained, as JSON
    curve: list[float]  # log likelihood per token at each sweep
    fingerprint: int  # of the training corpus: the sum of its documents' hashes
    more_chains: tuple[Topics, ...] = ()  # further fits that a conditional model classifies with
    converged: bool | None = None  # False if training reached its cap of sweeps; None if it was not asked to
    reading: dict[str, Any] = field(default_factory=dict)  # the columns and separator of its training file
    word_documents: Int64s | None = None  # training documents with each word. None in format 1
    similar_labels: list[tuple[int, int, float]] | None = None  # likely synonyms, the most alike first
    suggester: Suggester | None = None
    arrays: dict[str, Any] = field(default_factory=dict)  # the form in which Python gave the data, as JSON
    trained: NDArray[np.uint32] | None = None  # its documents, ascending: see core.hashes. None in format 1

    @property
    def layout(self) -> Layout:
        return self.topics.layout

    @property
    def abilities(self) -> Abilities:
        return KINDS[self.kind]
