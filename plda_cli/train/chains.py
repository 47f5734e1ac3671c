"""All the fits behind one model: perhaps a search for sizes or a sample, any chains, and the last fit.

docs/method/stability.md explains the chains. Every fit but the last is by CVB0, whatever the method.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from plda_cli.core.layout import Layout
from plda_cli.core.log import counted, log
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.core.parameters import spelled
from plda_cli.core.ranking import kept_entries
from plda_cli.core.threads import Threads
from plda_cli.train.consensus import consensus, stability
from plda_cli.train.cvb0.engine import Cvb0
from plda_cli.train.cvb0.sample import sample_of, sampled_documents, sweeps_for
from plda_cli.train.cvb0.settling import has_caught_up
from plda_cli.train.loop import Run, Watch
from plda_cli.train.memory import require_memory
from plda_cli.train.methods import sampler_for
from plda_cli.train.pldp.searching import Searching
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler
from plda_cli.train.sizes import is_sized
from plda_cli.train.stages import Stages

if TYPE_CHECKING:
    from plda_cli.train.checkpoint import Checkpoint

CHAIN_SWEEPS = 30  # topics have their themes by then; the last fit does the polishing
THINNING = 3  # a chain takes one in so many of the documents that a large corpus could do without
SETTLING_SWEEPS = 20  # after a search, for the priors to be fitted where sweeps are cheap
FEWEST_POLISHING_SWEEPS = (
    20  # of a fit from given topics; an update needs them to come within 1% of a fresh fit
)
EASIER = 1.25  # the gain at which it then stops, against the engine's; going on mostly drifts from the start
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
    needs_sizes = runs_chains or (settings.method == "gibbs" and sized)
    if start is None and (searched := _searched(problem, needs_sizes, workers, stages)):
        problem = replace(problem, layout=searched.layout)
        start = None if settings.cvb0_start else searched
    elif start is None and settings.method == "cvb0" and not runs_chains:
        start = _sampled(problem, workers, stages)
    chains = [_chain(problem, number, workers, stages) for number in range(settings.chains * runs_chains)]
    if chains and problem.origin is None:  # an update keeps its own topics, and only learns their stability
        start = consensus(chains, word_counts)
    if problem is not sampler.problem or start is not problem.origin:
        sampler = sampler_for(
            replace(problem, origin=start, origin_is_sampled=problem.origin is None), threads
        )
    polishes = start is not None and settings.method == "cvb0" and settings.num_iterations is None
    is_polished = _is_polished if chains or problem.origin is not None else has_caught_up
    run = stages.last(sampler, lambda run: polishes and is_polished(run.curve))
    topics, *voters = sampler.results()
    if chains or voters:
        topics = replace(topics, stability=stability(topics, chains or voters, word_counts))
    if sized:
        log.info(_summary(topics.layout))
    return sampler, run, [topics, *voters]


def _is_polished(curve: list[float]) -> bool:
    return len(curve) >= FEWEST_POLISHING_SWEEPS and has_caught_up([each / EASIER for each in curve])


def _summary(layout: Layout) -> str:
    fewest, most = layout.sizes[:-1].min(), layout.sizes[:-1].max()
    each = f"{fewest} to {most}" if fewest < most else most
    return f"kept {counted(layout.num_topics, 'topic')}: {each} for each label, and {layout.sizes[-1]} latent"


def _searched(problem: Problem, is_needed: bool, threads: int, stages: Stages) -> Topics | None:
    """The topics as the search for their number leaves them, if that is needed or can be made on a sample."""
    settings = problem.settings
    if not (is_sized(problem) or settings.abilities.grows):
        return None
    chosen = sampled_documents(problem) if settings.method == "cvb0" or is_needed else None
    if chosen is None and not is_needed:
        return None
    searching = sampler_for(
        replace(problem, settings=replace(settings, method="cvb0", cvb0_start=None)), threads
    )
    assert isinstance(searching, Searching)
    if searching.search.done:
        return None
    if finished := stages.finished():
        return finished
    if chosen is not None:
        searching.narrow_to(sample_of(searching.problem, chosen))
    search, more = searching.search, 1 if settings.chains > 1 else SETTLING_SWEEPS
    return stages.early(
        searching,
        searching.engine.current_topics if settings.chains == 1 else lambda: _outline(searching.engine),
        lambda run: search.done and len(run.curve) >= search.reviewed + more,
    )


def _sampled(problem: Problem, threads: int, stages: Stages) -> Topics | None:
    """The topics of a large corpus's sample, without its alpha, which would hold the whole back."""
    can = problem.settings.abilities
    if can.classifies or can.grows or (chosen := sampled_documents(problem)) is None:
        return None
    if finished := stages.finished():
        return finished
    sample = sample_of(problem, chosen)
    settings = replace(problem.settings, num_iterations=sweeps_for(sample))
    engine = Cvb0(replace(sample, settings=settings, threads=Threads(threads)))
    first_alpha = engine.alpha

    def result() -> Topics:
        engine.counts.end_sweeps()
        return replace(engine.current_topics(), alpha=first_alpha, beta=engine.beta)

    return stages.early(engine, result)


def _chain(problem: Problem, number: int, threads: int, stages: Stages) -> Topics:
    """A short fit, from its own seed, to half of the documents. Chains come in pairs that share none.

    With larger samples, what chance put in a label's documents would recur as if it were a theme. The half
    of a large corpus is thinned out.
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
    draws = random.integers(2 * THINNING, size=problem.documents)[problem.first_document :][
        : len(problem.corpus)
    ]
    chosen = draws % 2 == side
    if (needed := sampled_documents(replace(problem, settings=own))) is not None:
        chosen &= needed | (draws < 2)
    sample = sample_of(problem, chosen)
    engine = Cvb0(
        replace(sample if sample.tokens else problem, settings=own, origin=None, threads=Threads(threads))
    )
    require_memory(engine.bytes_needed(), f"use fewer topics, or leave out {spelled('chains')}")
    return stages.early(engine, lambda: _outline(engine))


def _outline(engine: Cvb0) -> Topics:
    """The engine's topics, without their rare words."""
    counts = engine.word_rows()
    least = np.maximum(FAINTEST * counts.column_sums(), COUNT_UNIT // 2)
    return Topics(
        engine.layout, kept_entries(counts, counts.values >= least[counts.columns]), engine.alpha, engine.beta
    )
