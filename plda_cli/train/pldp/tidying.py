"""The last look at fitted topics, as a reader sees them: none nearly empty, and none a sibling's copy."""

import numpy as np

from plda_cli.core import likeness
from plda_cli.core.arrays import Bools, Int64s
from plda_cli.core.model import Topics
from plda_cli.infer.topics import top_rows
from plda_cli.train.pldp import process
from plda_cli.train.pldp.moves import DROPPED, Move

TOP_WORDS, SHARED_BY_COPIES = 11, 7  # a reader sees ten, but the last sweep may swap the tenth and the next
LEAST_LIKENESS = 0.3  # topics with less share only words that the whole corpus is full of, such as stop words


def tidying_move(topics: Topics, word_counts: Int64s, free: Bools, fewest: float = 0) -> Move:
    """Merges copies, and drops topics that are negligible or under `fewest` tokens, in the `free` groups."""
    layout = topics.layout
    fixed = ~free[layout.topic_groups]
    marks = likeness.marks_of(topics, word_counts)
    pairs = likeness.compare(marks, marks, LEAST_LIKENESS)
    candidates = np.flatnonzero((pairs.one < pairs.other) & ~fixed[pairs.one])
    candidates = candidates[np.argsort(-pairs.likeness[candidates], kind="stable")]
    tops = top_rows(topics.counts, TOP_WORDS).lists()
    roots, taken = np.arange(layout.num_topics, dtype=np.int32), set[int]()
    for one, other in zip(pairs.one[candidates].tolist(), pairs.other[candidates].tolist(), strict=True):
        if not taken & {one, other} and len({*tops[one]} & {*tops[other]}) >= SHARED_BY_COPIES:
            roots[other] = one
            taken |= {one, other}
    tokens = np.bincount(roots, topics.tokens, len(roots)).astype(np.float64)
    kept = process.worth_keeping(layout, tokens, fewest=fewest) | fixed
    return Move.of(layout, np.where(kept[roots], roots, DROPPED).astype(np.int32))
