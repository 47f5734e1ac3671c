"""What PLDP's two samplers share: the topics' weights, the search for a layout, and the summary."""

from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, Floats, spans
from plda_cli.core.layout import Layout
from plda_cli.core.log import counted, log
from plda_cli.core.model import Topics
from plda_cli.train import priors
from plda_cli.train.pldp import process
from plda_cli.train.pldp.moves import Move
from plda_cli.train.pldp.search import Stage
from plda_cli.train.pldp.searching import SEARCH_ALPHA, EngineType, Searching
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import State, saved_like
from plda_cli.train.settings import SMALLEST_PRIOR

TRIAL_GROWTH = 2.3  # twice the topics, and the rows that a review reads
MOST_LISTED = 200  # labels in the summary


class Pldp(Searching[EngineType]):
    """A topic's alpha is its group's mass times its weight. An update keeps all its old topics."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(process.with_starting_layout(problem) if problem.origin is None else problem)
        settings, sizes = problem.settings, self.layout.sizes
        self.concentrations = process.concentrations(problem)
        if problem.origin is None:
            masses, self.tables = priors.START_ALPHA * sizes, np.ones(self.layout.num_topics)
        else:
            masses, self.tables = process.group_sums(self.layout, self.alpha), self.alpha
        self.masses = np.full(len(sizes), settings.alpha) if settings.alpha else masses
        self.share_out_masses()

    def bytes_needed(self) -> int:
        """Before the first review, it foresees the trial in which all topics are split."""
        searches = self.search.stage == Stage.OPENING
        return int(super().bytes_needed() * (TRIAL_GROWTH if searches else 1))

    def worth_keeping(self, tokens: Floats) -> Bools:
        kept = process.worth_keeping(self.layout, tokens)
        kept[spans(self.layout.offsets[:-1], self.problem.layout.sizes * ~self.search.free)] = True
        return kept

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

    def carry_priors(self, move: Move) -> None:
        if self.problem.settings.fits_alpha:
            self.masses = np.maximum(process.group_sums(move.layout, move.carry(self.alpha)), SMALLEST_PRIOR)
        self.tables = move.carry(self.tables)
        self.share_out_masses()

    def state(self) -> State:
        return super().state() | {"masses": self.masses, "tables": self.tables}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.masses = saved_like(state, "masses", self.masses).copy()
        self.tables = saved_like(state, "tables", np.zeros(self.layout.num_topics))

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
