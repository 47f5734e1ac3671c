"""PLDP by CVB0: a truncation of each process, swept by PLDA's engine."""

from plda_cli.core.model import Topics
from plda_cli.train.cvb0.engine import Cvb0
from plda_cli.train.cvb0.settling import has_converged
from plda_cli.train.pldp.moves import Move
from plda_cli.train.pldp.sampler import Pldp
from plda_cli.train.pldp.search import Pace, Stage

EASIER = 5  # the gain at which it stops, as a multiple of PLDA's, since the search has had its sweeps too


class Cvb0Pldp(Pldp[Cvb0]):
    engine_type = Cvb0
    pace = Pace(first=15, later=15)
    search_beta = 0.1
    sampled = False

    def sweep(self, number: int, last: int | None) -> float:
        self.review_if_due(number)
        # Between reviews, momentum would hurry two copies of a topic into parting their words by chance.
        self.engine.hurries = self.search.stage in (Stage.OPENING, Stage.DONE)
        likelihood = self.engine.sweep(number, last)
        self.reweigh_if_due(number)
        return likelihood

    def refit_alpha(self) -> None:
        super().refit_alpha()
        if self.search.done:
            self.masses *= self.engine.alpha_discount()
            self.share_out_masses()

    def sweeps_left(self, curve: list[float]) -> int | None:
        since = [value / EASIER for value in curve[self.search.reviewed :]]
        return 0 if self.search.done and has_converged(since) else None

    def results(self) -> list[Topics]:
        engine = self.engine
        while not (kept := self.worth_keeping(engine.topic_counts / engine.scale)).all():
            self.apply(Move.keeping(self.layout, kept), 0)
            engine.update()
        return self.announced(engine.results())
