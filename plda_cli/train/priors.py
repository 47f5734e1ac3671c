"""Fits the priors by Minka's fixed-point updates. Only documents open to a topic bear on its alpha."""

from dataclasses import dataclass

import numpy as np

from plda_cli._kernels import priors
from plda_cli.core.arrays import Floats, Int32s
from plda_cli.core.layout import Layout
from plda_cli.train.problem import Problem
from plda_cli.train.settings import LARGEST_PRIOR, SMALLEST_PRIOR

START_ALPHA, START_BETA = 0.1, 0.01  # the customary values, near what fits of real text give
HISTOGRAM_BINS = 1024  # larger counts are few, and say almost the same about beta
POOLED_TABLES = 1.0  # each topic's alpha is pulled toward the mean as by this much evidence
BETA_STEPS = 20  # they are cheap beside the histogram, and each closes only part of the gap


@dataclass(frozen=True)
class DocumentSums:
    rises: Floats  # for each group, the sum of digamma(A + N) - digamma(A) over its documents
    log_normaliser: float  # the sum of N log(N - 1 + A), which completes the leave-one-out likelihood


def document_sums(problem: Problem, layout: Layout, alpha: Floats) -> DocumentSums:
    corpus = problem.corpus
    group_alpha = np.bincount(layout.topic_groups, alpha, len(layout.sizes)).astype(np.float64)
    parts = problem.threads.over_rows(
        lambda *rows: priors.document_sums(
            corpus.word_offsets, corpus.labels, corpus.label_offsets, group_alpha, *rows
        ),
        np.arange(len(corpus) + 1),
    )
    sums = problem.cluster.sum(np.add.reduce(parts)) / priors.FIXED_POINT
    return DocumentSums(sums[:-1], float(sums[-1]))


def expected_tables(problem: Problem, topics: Int32s, counts: Int32s, scale: int, alpha: Floats) -> Floats:
    """Each topic's expected tables, when some document has `counts[i] / scale` tokens in `topics[i]`."""
    step = len(counts) // problem.threads.count + 1
    parts = problem.threads.map(
        lambda at: priors.expected_tables(topics[at : at + step], counts[at : at + step], scale, alpha),
        range(0, len(counts) + 1, step),
    )
    tables: Floats = problem.cluster.sum(np.add.reduce(parts)) / priors.FIXED_POINT
    return tables


def tidy(prior: Floats) -> Floats:
    """Within bounds, and in single precision, which hides last-bit differences between maths libraries."""
    return np.clip(prior, SMALLEST_PRIOR, LARGEST_PRIOR).astype(np.float32).astype(np.float64)


def fit_alpha(layout: Layout, tables: Floats, sums: DocumentSums, symmetric: bool) -> Floats:
    """One step. Few documents say little about a rare label's topics, so those stay near the labels' mean."""
    rises = sums.rises[layout.topic_groups]
    if symmetric:
        return tidy(np.full(layout.num_topics, tables.sum() / rises.sum()))
    is_latent = (layout.topic_groups == layout.latent).astype(np.intp)
    pooled = (np.bincount(is_latent, tables, 2) + 1) / (np.bincount(is_latent, rises, 2) + 1 / START_ALPHA)
    return tidy((tables + POOLED_TABLES) / (rises + POOLED_TABLES / pooled[is_latent]))


def fit_beta(histogram: Floats, topic_tokens: Floats, vocabulary_size: int, beta: float) -> float:
    """`histogram[n]` (word, topic) pairs have n tokens."""
    counts = np.flatnonzero(histogram)
    tokens = np.ceil(topic_tokens)
    for _ in range(BETA_STEPS):
        of_words = (
            priors.digamma_rises(np.full(len(counts), beta), counts.astype(np.float64)) * histogram[counts]
        )
        of_topics = priors.digamma_rises(np.full(len(tokens), vocabulary_size * beta), tokens)
        beta = float(tidy(beta * of_words.sum() / (vocabulary_size * of_topics.sum())))
    return beta
