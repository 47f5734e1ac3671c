"""What PLDP's two samplers share: the topics' weights, the search for a layout, and the summary."""

from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int32s, spans
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.log import counted, log
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.train import priors
from plda_cli.train.memory import require_memory
from plda_cli.train.pldp import evidence, process
from plda_cli.train.pldp.moves import Move
from plda_cli.train.pldp.search import Pace, Search, Stage
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler, State, saved_like
from plda_cli.train.settings import MAX_TOPICS, SMALLEST_PRIOR

if TYPE_CHECKING:
    from plda_cli.train.cvb0.engine import Cvb0
    from plda_cli.train.gibbs.dense import DenseGibbs

# Fitted priors would mislead the search. They swell while topics are still alike, and so keep them alike;
# and they shrink round copies of one topic, until each copy has words and documents of its own.
LARGE_VOCABULARY = 5000  # with more words, beta falls in proportion, lest it drown small topics
SEARCH_ALPHA = 0.3  # the most that a group's topics may have on average

START_ALPHA = 0.1
MOST_LISTED = 200  # labels in the summary


EngineType = TypeVar("EngineType", bound="Cvb0 | DenseGibbs")


class Pldp(Sampler, Generic[EngineType]):
    """Its engine sweeps and lays the topics out. A topic's alpha is its group's mass times its weight.

    Topics that it is given to start from are kept as they are laid out, with no search.
    """

    engine_type: type[EngineType]
    pace: ClassVar[Pace]
    search_beta: ClassVar[float]
    sampled: ClassVar[bool]  # whether the counts are one sample, rather than expectations

    def __init__(self, problem: Problem) -> None:
        searches = problem.origin is None
        self.problem = problem = process.with_starting_layout(problem) if searches else problem
        self.engine = self.engine_type(problem)
        self.refit_interval = self.engine.refit_interval
        settings, sizes = problem.settings, self.layout.sizes
        self.concentrations = process.concentrations(problem)
        self.search = Search(problem, self.pace)
        if searches:
            self.beta = settings.beta or self.search_beta * min(1, LARGE_VOCABULARY / problem.vocabulary_size)
            masses, self.tables = START_ALPHA * sizes, np.ones(self.layout.num_topics)
        else:
            self.search.stage = Stage.DONE
            masses, self.tables = process.group_sums(self.layout, self.alpha), self.alpha
        self.masses = np.full(len(sizes), settings.alpha) if settings.alpha else masses
        self.share_out_masses()
        self.check_memory()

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

    def worth_keeping(self, tokens: Floats) -> Bools:
        kept = process.worth_keeping(self.layout, tokens)
        if self.problem.origin is not None:
            kept[spans(self.layout.offsets[:-1], self.problem.layout.sizes)] = True
        return kept

    def seed_for(self, *numbers: int) -> int:
        entropy = [self.problem.settings.random_seed % 2**64, *numbers]
        return int(np.random.SeedSequence(entropy).generate_state(1, np.uint64)[0])

    def check_memory(self) -> None:
        needed = self.bytes_needed() + (0 if self.search.done else evidence.bytes_needed(self.layout))
        require_memory(needed, "lower --concentration, --topics-per-label or --latent-topics, or prune")

    def reweigh_if_due(self, number: int) -> None:
        """Counts tables in the sweeps after which the priors may be fitted, and often enough in any case."""
        interval = self.problem.settings.optimize_interval or self.refit_interval
        if number % interval == 0 or number % self.refit_interval == 0:
            self.tables = self.engine.expected_tables()
            self.share_out_masses()

    def share_out_masses(self) -> None:
        """Gives each topic its expected weight among those in the layout."""
        groups, tables = self.layout.topic_groups, self.tables + 1e-3
        weights = tables / process.group_sums(self.layout, tables)[groups]
        self.alpha = priors.tidy(self.masses[groups] * weights)

    def refit_alpha(self) -> None:
        """Fits the masses as PLDA's alpha would be if each group were one topic."""
        sums = priors.document_sums(self.problem, self.layout, self.alpha)
        has_topics = self.layout.sizes > 0
        one_each = Layout(self.layout.labels, has_topics.astype(np.int64))
        tables = process.group_sums(self.layout, self.tables)[has_topics]
        self.masses[has_topics] = priors.fit_alpha(one_each, tables, sums, symmetric=False)
        if not self.search.done:
            self.masses = np.minimum(self.masses, SEARCH_ALPHA * self.layout.sizes)
        self.share_out_masses()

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
        if move.changes_nothing:
            return
        if self.problem.settings.fits_alpha:
            self.masses = np.maximum(process.group_sums(move.layout, move.carry(self.alpha)), SMALLEST_PRIOR)
        self.tables = move.carry(self.tables)
        self.engine.lay_out(move, self.seed_for(number), self.check_memory)
        self.share_out_masses()

    def state(self) -> State:
        return self.engine.state() | {
            "sizes": self.layout.sizes,
            "masses": self.masses,
            "tables": self.tables,
            "search": self.search.state(),
        }

    def restore(self, state: State) -> None:
        sizes = saved_like(state, "sizes", self.layout.sizes)
        if sizes.min() < 0 or sizes[:-1].min(initial=1) < 1 or not 0 < sizes.sum() <= MAX_TOPICS:
            raise PldaError("the saved state is damaged: its numbers of topics are impossible")
        self.layout = Layout(self.layout.labels, sizes)
        self.masses = saved_like(state, "masses", self.masses).copy()
        self.tables = saved_like(state, "tables", np.zeros(self.layout.num_topics))
        self.search.restore(saved_like(state, "search", self.search.state()))
        self.engine.restore(state)

    def announced(self, results: list[Topics]) -> list[Topics]:
        """Logs the summary, and records the concentrations."""
        log.info(summary(self.layout))
        of_labels, of_latent = process.chosen_concentrations(self.problem.settings)
        details = {"concentration": of_labels, "latent_concentration": of_latent}
        return [replace(topics, details=details) for topics in results]


def summary(layout: Layout) -> str:
    """Each label's number of topics, the most first."""
    sizes, names = layout.sizes.tolist(), layout.group_names
    order = sorted(range(layout.latent), key=lambda label: (-sizes[label], names[label]))
    listed = [f"{names[group]} {sizes[group]}" for group in [layout.latent, *order[:MOST_LISTED]]]
    if rest := order[MOST_LISTED:]:
        listed.append(f"and {counted(len(rest), 'more label')} with at most {sizes[rest[0]]} each")
    return f"found {counted(layout.num_topics, 'topic')}: {', '.join(listed)}"
