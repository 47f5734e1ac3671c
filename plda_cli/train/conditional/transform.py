"""Unrestricted column-stochastic matrices T, by gradient ascent on the conditional likelihood."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from plda_cli._kernels import conditional_fit
from plda_cli.core.arrays import Floats, spans
from plda_cli.core.conditional import Calibration, ClassScorer, evidence_of, log_softmax, noise_of
from plda_cli.train.conditional.chain import Chain

STAGES = 4  # at most; the ascent ends at the first that the held-out documents do not gain by
STEPS_PER_STAGE = 8
BATCH = 256  # documents; all steps together see 8,192, so a large corpus costs no more
RATE = 0.1  # about how far a step moves the logarithm of an element
SPREAD = 0.02  # of each column's mass over all topics at the start, since a zero would never move
LEAST_MISS = 0.01  # of a class's probability; smaller ones hardly move T, and are most of the work
DECAYS = 0.8, 0.99  # Adam's


def lambda_transform(lambdas: Floats, topics: int) -> Floats:
    """The paper's Eq. 1: classes by topics by components."""
    classes, k = np.ix_(range(len(lambdas)), range(topics))
    transform = np.zeros((len(lambdas), (len(lambdas) + 1) * topics, 2 * topics))
    transform[classes, classes * topics + k, k] = 1
    transform[classes, classes * topics + k, topics + k] = 1 - lambdas[:, None]
    transform[classes, len(lambdas) * topics + k, topics + k] = lambdas[:, None]
    return transform


def ascend(chain: Chain, scorer: ClassScorer, calibration: Calibration) -> Iterator[Floats]:
    """The transform after each stage. The chain's own documents are scored with their counts taken out."""
    transform = lambda_transform(scorer.lambdas, scorer.table.topics)
    transform = (1 - SPREAD) * transform + SPREAD / transform.shape[1]
    mean, square = np.zeros_like(transform), np.zeros_like(transform)
    documents = np.flatnonzero(chain.active)
    bits = np.random.PCG64([chain.data.problem.settings.random_seed, chain.number])
    documents = documents[np.argsort(bits.random_raw(len(documents)), kind="stable")]
    for step in range(1, STAGES * STEPS_PER_STAGE + 1):
        batch = documents.take(np.arange(min(BATCH, len(documents))) + step * BATCH, mode="wrap")
        slopes = gradient(chain, replace(scorer, transform=transform), calibration, batch)
        slopes = transform * (slopes - (transform * slopes).sum(axis=1, keepdims=True))
        mean += (1 - DECAYS[0]) * (slopes - mean)
        square += (1 - DECAYS[1]) * (slopes**2 - square)
        move = mean / (1 - DECAYS[0] ** step) / (np.sqrt(square / (1 - DECAYS[1] ** step)) + 1e-6)
        transform = transform * np.exp(RATE * move)
        transform = (transform / transform.sum(axis=1, keepdims=True)).round(9)
        if step % STEPS_PER_STAGE == 0:
            yield transform


def gradient(chain: Chain, scorer: ClassScorer, calibration: Calibration, documents: np.ndarray) -> Floats:
    data = chain.data
    entries, classes = data.entries.select(documents), data.classes[documents]
    places = spans(data.entries.offsets[documents], np.diff(entries.offsets))
    own_counts = classes, conditional_fit.held_out(data.placed, chain.shares, places)
    reader = scorer.reader(entries, *own_counts)
    scores = reader.scores()[..., : scorer.table.classes].astype(np.float64)
    misses = -np.exp(log_softmax(calibration.logits(evidence_of(scores, entries))[:, 0]))
    misses[np.arange(len(classes)), classes] += 1
    misses[np.abs(misses) < LEAST_MISS] = 0
    return scorer.slopes(reader, calibration.slopes[0] * misses / noise_of(entries))
