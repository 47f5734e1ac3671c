"""All the fits behind one model: a search for sizes if one is needed, any chains, and the last fit.

docs/method/stability.md explains the chains. Every fit but the last is by CVB0, whatever the method.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from plda_cli.core.arrays import Bools, offsets_of
from plda_cli.core.layout import Layout
from plda_cli.core.log import counted, log
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.core.parameters import spelled
from plda_cli.core.ranking import kept_entries
from plda_cli.core.threads import Threads
from plda_cli.text import vocabulary
from plda_cli.train.consensus import consensus, stability
from plda_cli.train.cvb0.engine import Cvb0, has_converged
from plda_cli.train.labels import label_documents
from plda_cli.train.loop import Run
from plda_cli.train.memory import require_memory
from plda_cli.train.pldp.searching import Searching
from plda_cli.train.problem import Problem, count_label_words
from plda_cli.train.running import Watch, sampler_for
from plda_cli.train.sampler import Sampler
from plda_cli.train.sizes import is_sized
from plda_cli.train.stages import Stages

if TYPE_CHECKING:
    from plda_cli.train.checkpoint import Checkpoint

CHAIN_SWEEPS = 30  # topics have their themes by then; the last fit does the polishing
EASIER = 8  # the gain at which a fit from given topics stops, against a fresh one; going on only drifts
FAINTEST = 3e-4  # of a topic's tokens; rarer words are not kept, so that finished chains take little memory


def fit_topics(
    sampler: Sampler, threads: int | None, checkpoint: "Checkpoint | None", watch: Watch
) -> tuple[Sampler, Run, list[Topics]]:
    """`sampler` has not started. Returns the one that made the last fit, its run, and its results."""
    problem, settings = sampler.problem, sampler.problem.settings
    stages, word_counts = Stages(problem, checkpoint, watch), problem.frequencies.tokens
    runs_chains = settings.chains > 1 and not settings.abilities.classifies  # a classifier runs its own
    workers = threads or problem.cluster.cores()
    start, sized = problem.origin, is_sized(problem)
    needs_sizes = start is None and (runs_chains or (settings.method == "gibbs" and sized))
    if needs_sizes and (searched := _searched(problem, workers, stages)):
        problem = replace(problem, layout=searched.layout)
        start = None if settings.cvb0_start else searched
    chains = [_chain(problem, number, workers, stages) for number in range(settings.chains * runs_chains)]
    if chains and problem.origin is None:  # an update keeps its own topics, and only learns their stability
        start = consensus(chains, word_counts)
    if problem is not sampler.problem or start is not problem.origin:
        sampler = sampler_for(replace(problem, origin=start), threads)
    polishes = start is not None and settings.method == "cvb0" and settings.num_iterations is None
    run = stages.last(sampler, lambda run: polishes and has_converged([each / EASIER for each in run.curve]))
    topics, *voters = sampler.results()
    if chains or voters:
        topics = replace(topics, stability=stability(topics, chains or voters, word_counts))
    if sized:
        log.info(_summary(topics.layout))
    return sampler, run, [topics, *voters]


def _summary(layout: Layout) -> str:
    fewest, most = layout.sizes[:-1].min(), layout.sizes[:-1].max()
    each = f"{fewest} to {most}" if fewest < most else most
    return f"kept {counted(layout.num_topics, 'topic')}: {each} for each label, and {layout.sizes[-1]} latent"


def _searched(problem: Problem, threads: int, stages: Stages) -> Topics | None:
    """The topics as the search for their number leaves them, if the problem has such a search."""
    if not (is_sized(problem) or problem.settings.abilities.grows):
        return None
    by_cvb0 = replace(problem.settings, method="cvb0", cvb0_start=None)
    searching = sampler_for(replace(problem, settings=by_cvb0), threads)
    assert isinstance(searching, Searching)
    if searching.search.done:
        return None
    return stages.finished() or stages.early(
        searching, lambda: _outline(searching.engine), lambda run: searching.search.done
    )


def _chain(problem: Problem, number: int, threads: int, stages: Stages) -> Topics:
    """A short fit, from its own seed, to half of the documents. Chains come in pairs that share none.

    With larger samples, what chance put in a label's documents would recur as if it were a theme.
    """
    if finished := stages.finished():
        return finished
    settings = problem.settings
    pair, side = divmod(number, 2)
    random = np.random.default_rng([settings.random_seed % 2**64, pair])
    sweeps = CHAIN_SWEEPS if settings.num_iterations is None else min(CHAIN_SWEEPS, settings.num_iterations)
    own = replace(settings, random_seed=int(random.integers(2**62)) + side, num_iterations=sweeps)
    if settings.abilities.grows:
        own = replace(own, alpha=None)  # it is a whole label's, and a chain is plain PLDA
    sample, has_word = _sample(problem, random.integers(2, size=problem.documents) == side)
    engine = Cvb0(replace(sample, settings=own, origin=None, threads=Threads(threads)))
    require_memory(engine.bytes_needed(), f"use fewer topics, or leave out {spelled('chains')}")

    def in_whole_vocabulary() -> Topics:
        topics, lengths = _outline(engine), np.zeros(len(has_word), np.int64)
        lengths[has_word] = np.diff(topics.counts.offsets)
        return replace(topics, counts=replace(topics.counts, offsets=offsets_of(lengths)))

    return stages.early(engine, in_whole_vocabulary)


def _sample(problem: Problem, chosen: Bools) -> tuple[Problem, Bools]:
    """The chosen documents of all ranks, or all if those have no token; and which words they have."""
    cluster = problem.cluster
    own = chosen[problem.first_document :][: len(problem.corpus)]
    corpus = problem.corpus.select(np.flatnonzero(own))
    has_word = vocabulary.frequencies(corpus, cluster).tokens > 0
    if not has_word.any():
        return problem, ~has_word
    corpus = vocabulary.keeping_words(corpus, has_word)
    sample = replace(
        problem,
        corpus=corpus,
        frequencies=vocabulary.frequencies(corpus, cluster),
        label_words=count_label_words(corpus, cluster),
        label_documents=label_documents(corpus, cluster),
        documents=int(chosen.sum()),
        first_document=int(chosen[: problem.first_document].sum()),
    )
    return sample, has_word


def _outline(engine: Cvb0) -> Topics:
    """The engine's topics, without their rare words."""
    counts = engine.word_rows()
    least = np.maximum(FAINTEST * counts.column_sums(), COUNT_UNIT // 2)
    return Topics(
        engine.layout, kept_entries(counts, counts.values >= least[counts.columns]), engine.alpha, engine.beta
    )
