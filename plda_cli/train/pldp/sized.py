"""PLDA with sizes left to the data: PLDP's search without its trials, and then PLDA's own sweeps."""

import numpy as np

from plda_cli.core.model import Topics
from plda_cli.train import priors
from plda_cli.train.cvb0.engine import Cvb0, has_converged
from plda_cli.train.pldp import process
from plda_cli.train.pldp.moves import Move
from plda_cli.train.pldp.search import Pace, Stage
from plda_cli.train.pldp.searching import SEARCH_ALPHA, Searching
from plda_cli.train.pldp.tidying import tidying_move

HEAVIEST_ALPHA = 0.1  # its sum in the search, against a document's tokens; more blurs all topics into one
EASIER = 4  # the gain at which it stops, as a multiple of the engine's, since the search has had sweeps too
SETTLING_SWEEPS = 4  # after the last merges, for the tokens of dropped topics to find others


class SizedPlda(Searching[Cvb0]):
    engine_type = Cvb0
    pace = Pace(first=15, later=15)
    search_beta = 0.1
    sampled = False

    def sweep(self, number: int, last: int | None) -> float:
        searched = not self.search.done
        self.review_if_due(number)
        if searched and self.search.done:
            self.beta = self.problem.settings.beta or priors.START_BETA
        # Between reviews, momentum would hurry two copies of a topic into parting their words by chance.
        self.engine.hurries = self.search.stage in (Stage.OPENING, Stage.DONE)
        return self.engine.sweep(number, last)

    def sweeps_left(self, curve: list[float]) -> int | None:
        since = [value / EASIER for value in curve[self.search.reviewed :]]
        return 0 if self.search.done and has_converged(since) else None

    def refit_alpha(self) -> None:
        if self.search.done:
            self.engine.refit_alpha()
            return
        problem, layout = self.problem, self.layout
        sums = priors.document_sums(problem, layout, self.alpha)
        alpha = priors.fit_alpha(layout, self.engine.expected_tables(), sums, symmetric=False)
        masses = process.group_sums(layout, alpha)
        capped = np.minimum(masses, SEARCH_ALPHA * layout.sizes)
        total = float((capped * np.append(problem.label_documents, problem.documents)).sum())
        capped *= min(1, HEAVIEST_ALPHA * problem.tokens / total)
        self.alpha = priors.tidy(alpha * capped[layout.topic_groups] / masses[layout.topic_groups])

    def carry_priors(self, move: Move) -> None:
        if self.problem.settings.fits_alpha:
            self.alpha = priors.tidy(move.carry(self.alpha))
        else:
            self.alpha = np.full(move.layout.num_topics, self.alpha[0])

    def results(self) -> list[Topics]:
        engine = self.engine
        while True:
            topics = Topics(self.layout, engine.word_rows(), self.alpha, self.beta)
            move = tidying_move(topics, self.problem.frequencies.tokens, self.search.free)
            del topics
            if move.changes_nothing:
                return engine.results()
            self.apply(move, 0)
            for _ in range(SETTLING_SWEEPS):
                engine.update()
