"""Gibbs sampling as MALLET's commands do it: every result comes from the last sample."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from plda_cli.core.arrays import Int64s
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.model import Model
from plda_cli.core.sample import Sample
from plda_cli.formats.mallet.state import topics_for
from plda_cli.train.fit import begin, model_of
from plda_cli.train.gibbs.chain import Gibbs
from plda_cli.train.loop import Run, run_sweeps
from plda_cli.train.methods import make_sampler
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler
from plda_cli.train.settings import LARGEST_PRIOR, SMALLEST_PRIOR, Settings
from plda_cli.train.states import topics_of


class LastSampleFit:
    """LDA, or Labeled LDA with its topics in the order in which the labels first appear."""

    def __init__(
        self, corpus: Corpus, settings: Settings, threads: int, saved: Sample | None = None, name: str = ""
    ) -> None:
        """Starts from the seed, or from the topics and priors in the file called `name`."""
        self._has_labels = settings.abilities.uses_labels
        if self._has_labels and not len(corpus.labels):
            raise PldaError("no document has a label; check --line-regex and --label of the import")
        self._prepared, sampler = begin(corpus, settings, threads)
        self._corpus, self._run = sampler.problem.corpus, Run(last=settings.num_iterations)
        if saved is not None:
            sampler = self._going_on_from(saved, name, sampler.problem)
        assert isinstance(sampler, Gibbs)
        self._gibbs = sampler
        sampler.start()

    def _going_on_from(self, saved: Sample, name: str, problem: Problem) -> Sampler:
        if len(saved.alpha) != (topics := problem.layout.num_topics):
            asked = "the corpus has labels" if self._has_labels else "--num-topics asks for"
            raise PldaError(f"has {len(saved.alpha):,} topics, not the {topics:,} that {asked}", name)
        sampler = make_sampler(replace(problem, origin=topics_for(self._corpus, saved, name)), "gibbs")
        sampler.alpha, sampler.beta = saved.alpha, saved.beta
        if not self._run.finished:  # without sampling, the priors are written as they were read
            sampler.alpha = saved.alpha.clip(SMALLEST_PRIOR, LARGEST_PRIOR)
            sampler.beta = min(max(saved.beta, SMALLEST_PRIOR), LARGEST_PRIOR)
        return sampler

    def run(self, after_sweep: Callable[[int], None]) -> None:
        run_sweeps(self._gibbs, self._run, lambda run: after_sweep(len(run.curve)))

    def sample(self) -> Sample:
        return Sample(self._corpus, self._gibbs.token_topics(), self._gibbs.alpha, self._gibbs.beta)

    def model(self, sample: Sample) -> Model:
        return model_of(self._prepared, [topics_of(sample, self._gibbs.layout)], self._run.curve)

    def log_likelihood_per_token(self) -> float:
        """ln p(words, topics) for LDA. With labels, the leave-one-out figure that `plda train` gives."""
        if self._has_labels:
            return self._run.curve[-1]
        return self.sample().log_likelihood(self._by_word) / len(self._corpus.words)

    @cached_property
    def _by_word(self) -> Int64s:
        words = self._corpus.words
        return np.argsort(words.astype(np.min_scalar_type(len(self._corpus.vocabulary))), kind="stable")
