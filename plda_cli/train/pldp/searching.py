"""A sampler that reviews its topics between an engine's sweeps, and has the engine lay them out again."""

from abc import abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

import numpy as np

from plda_cli.core.arrays import Floats, Int32s
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.model import COUNT_UNIT
from plda_cli.core.parameters import spelled
from plda_cli.core.sparse import SparseRows
from plda_cli.train.memory import require_memory
from plda_cli.train.pldp import evidence
from plda_cli.train.pldp.moves import Move
from plda_cli.train.pldp.search import Pace, Search, label_shares
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler, State, saved_like
from plda_cli.train.settings import MAX_TOPICS

if TYPE_CHECKING:
    from plda_cli.train.cvb0.engine import Cvb0
    from plda_cli.train.gibbs.dense import DenseGibbs

# Fitted priors would mislead the search. They swell while topics are still alike, and so keep them alike;
# and they shrink round copies of one topic, until each copy has words and documents of its own.
LARGE_VOCABULARY = 5000  # with more words, beta falls in proportion, lest it drown small topics
HEAVIEST_BETA = 0.75  # for the same reason its sum is at most this part of a topic's tokens
SEARCH_ALPHA = 0.3  # the most that a group's topics may have on average

EngineType = TypeVar("EngineType", bound="Cvb0 | DenseGibbs")


class Searching(Sampler, Generic[EngineType]):
    """Topics that it is given to start from get no search."""

    engine_type: type[EngineType]
    pace: ClassVar[Pace]
    search_beta: ClassVar[float]
    sampled: ClassVar[bool]  # whether the counts are one sample, rather than expectations

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.engine = self.engine_type(problem)
        self.refit_interval = self.engine.refit_interval
        self.search = Search(problem, self.pace)
        if not self.search.done and not problem.settings.beta:
            self.take_search_beta()
        self.check_memory()

    def narrow_to(self, sample: Problem) -> None:
        """Before the start: sweeps only these documents, though allowances stay those of the whole corpus."""
        alpha, beta = self.alpha, self.beta
        self.problem, self.engine = sample, self.engine_type(sample)
        self.alpha, self.beta, self.search.label_shares = alpha, beta, label_shares(sample)

    def take_search_beta(self) -> None:
        sizes, words = self.layout.sizes, self.problem.vocabulary_size
        heaviest = HEAVIEST_BETA * self.problem.tokens / max(int(sizes[sizes > 1].sum()), 1)
        self.beta = min(self.search_beta * min(words, LARGE_VOCABULARY), heaviest) / words

    @abstractmethod
    def carry_priors(self, move: Move) -> None:
        """Called once the engine has the move's layout, while alpha is still that of the old topics."""

    @property
    def layout(self) -> Layout:
        return self.engine.layout

    @layout.setter
    def layout(self, layout: Layout) -> None:
        self.engine.layout = layout

    @property
    def alpha(self) -> Floats:
        return self.engine.alpha

    @alpha.setter
    def alpha(self, alpha: Floats) -> None:
        self.engine.alpha = alpha

    @property
    def beta(self) -> float:
        return self.engine.beta

    @beta.setter
    def beta(self, beta: float) -> None:
        self.engine.beta = beta

    def bytes_needed(self) -> int:
        return self.engine.bytes_needed()

    def start(self) -> None:
        self.engine.start()

    def document_shares(self, start: int, stop: int) -> SparseRows:
        return self.engine.document_shares(start, stop)

    def token_topics(self) -> Int32s | None:
        return self.engine.token_topics()

    def seed_for(self, *numbers: int) -> int:
        entropy = [self.problem.settings.random_seed % 2**64, *numbers]
        return int(np.random.SeedSequence(entropy).generate_state(1, np.uint64)[0])

    def check_memory(self) -> None:
        needed = self.bytes_needed() + (0 if self.search.done else evidence.bytes_needed(self.layout))
        grows = self.problem.settings.abilities.grows
        sizes = ", ".join(map(spelled, [*["concentration"] * grows, "topics_per_label", "latent_topics"]))
        require_memory(needed, f"use fewer topics ({sizes}) or raise {spelled('min_doc_freq')}")

    def refit_beta(self) -> None:
        if self.search.done:
            self.engine.refit_beta()

    def review_if_due(self, number: int) -> None:
        """Called before sweep `number`, so that a sweep always follows a change of layout."""
        if self.search.done or number <= self.search.due:
            return
        words = self.engine.word_rows()
        words = replace(words, values=words.values.astype(np.float32) / COUNT_UNIT)
        scales = evidence.Scales(self.problem, self.layout, words, self.engine.document_rows(), self.sampled)
        move = self.search.review(self.layout, words, scales.weigh)
        del words, scales
        self.apply(move, number)

    def apply(self, move: Move, number: int) -> None:
        if not move.changes_nothing:
            self.engine.lay_out(move, self.seed_for(number), self.check_memory)
            self.carry_priors(move)

    def state(self) -> State:
        return self.engine.state() | {"sizes": self.layout.sizes, "search": self.search.state()}

    def restore(self, state: State) -> None:
        sizes = saved_like(state, "sizes", self.layout.sizes)
        if sizes.min() < 0 or sizes[:-1].min(initial=1) < 1 or not 0 < sizes.sum() <= MAX_TOPICS:
            raise PldaError("the saved state is damaged: its numbers of topics are impossible")
        self.layout = Layout(self.layout.labels, sizes)
        self.search.restore(saved_like(state, "search", self.search.state()))
        self.engine.restore(state)
