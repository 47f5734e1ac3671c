"""A topic for each token of a problem, in corpus order."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli._kernels import assignments
from plda_cli.core.arrays import offsets_of
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.model import COUNT_UNIT
from plda_cli.core.sparse import SparseRows
from plda_cli.train.problem import Problem, summed_over_ranks


def topic_type(layout: Layout) -> np.dtype[Any]:
    return np.dtype(np.uint16 if layout.num_topics <= 2**16 else np.int32)


def checked_topics(problem: Problem, topics: NDArray[Any], layout: Layout | None = None) -> NDArray[Any]:
    """A copy that kernels may trust."""
    corpus, layout = problem.corpus, layout or problem.layout
    if topics.shape != corpus.words.shape or topics.dtype.kind not in "iu":
        raise PldaError(f"the saved state does not give a topic to each of {len(corpus.words):,} tokens")
    if topics.min() < 0 or topics.max() >= layout.num_topics:
        raise PldaError(f"the saved state has topics outside 0 to {layout.num_topics - 1}")
    topics = topics.astype(topic_type(layout))
    labels = corpus.labels, corpus.label_offsets
    wrong = assignments.first_forbidden(
        topics, corpus.word_offsets, *labels, layout.topic_groups, layout.latent
    )
    if wrong is not None:
        raise PldaError(f"the saved state gives document {corpus.ids[wrong]!r} a label that it lacks")
    return topics


def counts_of(problem: Problem, topics: NDArray[Any]) -> SparseRows:
    """Words by topics, as a model has them."""
    pairs, tokens = np.unique(problem.corpus.words.astype(np.int64) << 32 | topics, return_counts=True)
    offsets = offsets_of(np.bincount(pairs >> 32, minlength=problem.vocabulary_size))
    own = offsets, pairs.astype(np.int32), tokens * COUNT_UNIT
    return SparseRows(*summed_over_ranks(own, problem.cluster), problem.layout.num_topics)
