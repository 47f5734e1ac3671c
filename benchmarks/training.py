"""PLDA beside tomotopy: one thread each, the same tokens, 8 + 8 topics, alpha 0.1, beta 0.01, one scorer.

No suggester is fitted.
"""

import sys
from dataclasses import replace
from itertools import count

import numpy as np

from benchmarks.harness import plda, same_tokens, show, work_file
from benchmarks.peers import time_sweeps, tomotopy_plda, tomotopy_topics
from benchmarks.stopwatch import training
from plda_cli.core.model import Topics
from plda_cli.evaluate.perplexity import perplexity_of_topics
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.formats.model import read_model

PEER_SWEEPS = 200
FITTING_INTERVAL = 10  # tomotopy's own default
SWEEP_TARGETS = {"20ng": {"cvb0": 20, "gibbs": 4}, "reuters21578": {"cvb0": 60, "gibbs": 12}}
FIXED_PRIORS = "--alpha", 0.1, "--beta", 0.01


def compare(name: str) -> None:
    train, test = same_tokens(name)
    held_out, path = read_corpus([test], ReadOptions()), work_file("training.model")
    common = "-i", train, "-o", path, "--topics-per-label", 8, "--latent-topics", 8, "--num-threads", 1
    common += ("--no-suggester",)

    def score(topics: Topics, vocabulary: list[str]) -> float:
        """From the topics alone: the scorer's alpha is the same for every model."""
        return perplexity_of_topics(
            replace(topics, alpha=np.full(len(topics.alpha), 0.1)), vocabulary, held_out
        )

    def our_score() -> float:
        model = read_model(path)
        return score(model.topics, model.vocabulary)

    peer = tomotopy_plda(read_corpus([train], ReadOptions()), 8, 8)
    peer_seconds = time_sweeps(peer, PEER_SWEEPS)
    peer_score = score(*tomotopy_topics(peer))

    for method, target in SWEEP_TARGETS[name].items():
        run = training(*common, *FIXED_PRIORS, "--method", method, "--num-iterations", PEER_SWEEPS)
        ours, theirs = (
            seconds / PEER_SWEEPS / run.tokens * 1e9 for seconds in (sum(run.sweeps), peer_seconds)
        )
        show(
            f"{name}: {method} sweep (perplexity {our_score():.0f}, peer {peer_score:.0f})",
            ours,
            theirs,
            "ns/token",
            target,
        )

    for sweeps in count(5, 5):
        arguments = "train", *common, *FIXED_PRIORS, "--num-iterations", sweeps
        plda(*arguments)
        if our_score() <= peer_score or sweeps >= 10 * PEER_SWEEPS:
            break
    seconds = plda(*arguments, repeats=3).seconds
    show(
        f"{name}: whole command to perplexity {our_score():.0f} ({sweeps} sweeps)",
        seconds,
        peer_seconds,
        "s",
        30,
    )

    peer = tomotopy_plda(read_corpus([train], ReadOptions()), 8, 8)
    peer.optim_interval = FITTING_INTERVAL  # we fit our priors by default, so the peer does too
    time_sweeps(peer, PEER_SWEEPS)
    peer_score = score(*tomotopy_topics(peer))
    run = training(*common)
    measure = f"{name}: perplexity by default ({len(run.sweeps)} sweeps, {run.seconds:.2f} s)"
    show(measure, our_score(), peer_score, "", 1)


if __name__ == "__main__":
    for corpus in sys.argv[1:] or SWEEP_TARGETS:
        compare(corpus)
