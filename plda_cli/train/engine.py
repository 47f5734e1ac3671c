"""What CVB0 and Gibbs sampling have in common: counts of the topics in a layout, which PLDP may change."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from plda_cli.core.arrays import Floats, Int32s, Int64s, row_of_each
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.train import priors
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler, State, saved_like


@dataclass(frozen=True, eq=False)
class Relayout:
    """A new layout, and which of its topics each old one becomes."""

    layout: Layout
    first: Int32s  # for each old topic, its new one, or -1 if it is dropped
    second: Int32s  # the other half, if it is split; otherwise -1


class Engine(Sampler):
    """By itself it fits PLDA, LDA and Labeled LDA."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        if isinstance(origin := problem.origin, Topics):
            shape = len(origin.counts), origin.counts.width, len(origin.alpha)
            if shape != (problem.vocabulary_size, self.layout.num_topics, self.layout.num_topics):
                raise PldaError("the topics to start from have another vocabulary or layout than the corpus")
            if problem.settings.alpha is None:
                self.alpha = priors.tidy(origin.alpha)
            self.beta = problem.settings.beta or origin.beta

    def start(self) -> None:
        origin = self.problem.origin
        if origin is None:
            self.start_from_seed()
        elif isinstance(origin, Topics):
            self.start_from_topics(origin)
        else:
            self.start_from(origin)

    @abstractmethod
    def start_from_seed(self) -> None: ...

    @abstractmethod
    def start_from_topics(self, topics: Topics) -> None:
        """Some words and topics may have no counts yet."""

    @abstractmethod
    def start_from(self, token_topics: Int32s) -> None:
        """Begins with a topic for each token, in corpus order."""

    @abstractmethod
    def expected_tables(self) -> Floats:
        """For each topic: see priors.expected_tables."""

    @abstractmethod
    def word_statistics(self) -> tuple[Floats, Floats]:
        """The histogram and the topics' tokens that priors.fit_beta takes."""

    @abstractmethod
    def document_rows(self, start: int = 0, stop: int | None = None) -> SparseRows:
        """These documents by topics, in float32 tokens. Columns need not ascend."""

    def document_counts(self, start: int, stop: int) -> Floats:
        """These documents' tokens in each of their open topics, in the order of Problem.open_topics."""
        topics, offsets = self.problem.open_topics(self.layout, start, stop)
        rows, counts = self.document_rows(start, stop), np.zeros(len(topics))
        counts[np.searchsorted(pair_keys(offsets, topics), pair_keys(rows.offsets, rows.columns))] = (
            rows.values
        )
        return counts

    def refit_alpha(self) -> None:
        sums = priors.document_sums(self.problem, self.layout, self.alpha)
        symmetric = self.problem.settings.symmetric_alpha
        self.alpha = priors.fit_alpha(self.layout, self.expected_tables(), sums, symmetric)

    def refit_beta(self) -> None:
        self.beta = self.fitted_beta()

    def fitted_beta(self) -> float:
        return priors.fit_beta(*self.word_statistics(), self.problem.vocabulary_size, self.beta)

    def document_shares(self, start: int, stop: int) -> SparseRows:
        topics, offsets = self.problem.open_topics(self.layout, start, stop)
        weights = self.document_counts(start, stop) + self.alpha[topics]
        rows = row_of_each(offsets)
        return SparseRows(offsets, topics, weights / np.bincount(rows, weights)[rows], self.layout.num_topics)

    def state(self) -> State:
        return {"alpha": self.alpha, "beta": np.array([self.beta])}

    def restore(self, state: State) -> None:
        self.alpha = saved_like(state, "alpha", np.zeros(self.layout.num_topics)).copy()
        self.beta = float(saved_like(state, "beta", np.zeros(1))[0])


def pair_keys(offsets: Int64s, topics: Int32s) -> Int64s:
    """Numbers that sort by row, then by topic."""
    return row_of_each(offsets).astype(np.int64) << 32 | topics
