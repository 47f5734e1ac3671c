"""PLDA with sizes left to the data: PLDP's search without its trials, and then PLDA's own sweeps."""

import numpy as np

from plda_cli.core.model import Topics
from plda_cli.train import priors
from plda_cli.train.cvb0.engine import Cvb0
from plda_cli.train.cvb0.settling import has_converged
from plda_cli.train.pldp import process
from plda_cli.train.pldp.moves import Move
from plda_cli.train.pldp.search import LEAST_SHARE, Pace, Stage
from plda_cli.train.pldp.searching import SEARCH_ALPHA, Searching
from plda_cli.train.pldp.tidying import tidying_move
from plda_cli.train.problem import Problem

HEAVIEST_ALPHA = 0.1  # its sum in the search, against a document's tokens; more blurs all topics into one
# The gain at which it stops, as a multiple of the engine's. That halves the sweeps after the search for
# under 1% of perplexity, but not on short texts, whose topics go on improving slowly.
EASIER = 8
JARGON = 0.3  # of `sizes.least_tokens`; a topic that ends with less holds the words of a few documents
SETTLING_SWEEPS = 4  # after the last merges, for the tokens of dropped topics to find others


class SizedPlda(Searching[Cvb0]):
    engine_type = Cvb0
    pace = Pace(first=15, later=15)  # as PLDP's by CVB0, for which the search's tests were tuned
    search_beta = 0.1
    sampled = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.only_tidies = self.search.done

    def start(self) -> None:
        """The search has its own priors even if others are given, so that sizes depend on the text alone."""
        if not self.search.done:
            self.alpha = np.full(self.layout.num_topics, priors.START_ALPHA)
            self.take_search_beta()
        super().start()

    def sweep(self, number: int, last: int | None) -> float:
        was_searching = not self.search.done
        self.review_if_due(number)
        if was_searching and self.search.done:
            self._take_usual_priors()
        # Between reviews, momentum would hurry two copies of a topic into parting their words by chance.
        self.engine.hurries = self.search.stage in (Stage.OPENING, Stage.DONE)
        likelihood = self.engine.sweep(number, last)
        if not self.search.done and number % self.refit_interval == 0:
            self._fit_search_alpha()
        return likelihood

    def _take_usual_priors(self) -> None:
        settings = self.problem.settings
        self.beta = settings.beta or priors.START_BETA
        if not settings.fits_alpha:
            self.alpha = np.full(self.layout.num_topics, settings.alpha or priors.START_ALPHA)

    def opening_sweeps(self, last: int | None) -> int:
        return self.engine.opening_sweeps(last) if self.only_tidies else 0

    def sweeps_left(self, curve: list[float]) -> int | None:
        is_short = self.problem.tokens < LEAST_SHARE * self.problem.documents
        eased = curve if is_short else [value / EASIER for value in curve]
        if self.only_tidies:
            return self.engine.sweeps_left(eased)
        return 0 if self.search.done and has_converged(eased[self.search.reviewed :]) else None

    def refit_alpha(self) -> None:
        if self.search.done:
            self.engine.refit_alpha()

    def _fit_search_alpha(self) -> None:
        problem, layout = self.problem, self.layout
        sums = priors.document_sums(problem, layout, self.alpha)
        alpha = priors.fit_alpha(layout, self.engine.expected_tables(), sums, symmetric=False)
        masses = process.group_sums(layout, alpha)
        capped = np.minimum(masses, SEARCH_ALPHA * layout.sizes)
        total = float((capped * np.append(problem.label_documents, problem.documents)).sum())
        capped *= min(1, HEAVIEST_ALPHA * problem.tokens / total)
        self.alpha = priors.tidy(alpha * capped[layout.topic_groups] / masses[layout.topic_groups])

    def carry_priors(self, move: Move) -> None:
        if self.problem.settings.fits_alpha or not self.search.done:
            self.alpha = priors.tidy(move.carry(self.alpha))
        else:
            self.alpha = np.full(move.layout.num_topics, self.alpha[0])

    def results(self) -> list[Topics]:
        engine, fewest = self.engine, JARGON * self.search.least_tokens
        while True:
            topics = Topics(self.layout, engine.word_rows(), self.alpha, self.beta)
            move = tidying_move(topics, self.problem.frequencies.tokens, self.search.free, fewest)
            del topics
            if move.changes_nothing:
                return engine.results()
            self.apply(move, 0)
            for _ in range(SETTLING_SWEEPS):
                engine.update()
