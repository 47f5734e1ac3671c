"""Which topics the evidence does not support: those to merge and those to drop."""

from collections.abc import Callable

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s
from plda_cli.core.layout import Layout
from plda_cli.train.pldp import ownership
from plda_cli.train.pldp.evidence import Evidence

MERGE_PASSES = 4  # each can halve a group, and costs a pass over the counts
LEAST_STRENGTH = 0.02  # copies of a planted topic keep about so much, however many their tokens
PRICE = 0.35  # the further strength that a pair needs for each free parameter per token
ENOUGH_FOR_PLDA = 0.12  # PLDA asks for no more, since in small corpora doubtful topics still help to predict
SHARED_WORDS = 0.45  # the most that two topics may share in a group that is at its allowance
DOUBT = 2.5  # a pair under this multiple of the strength that it needs is in doubt
BEYOND_DOUBT = 0.3  # unless it has this much


def needed_strength(evidence: Evidence, enough: float) -> Floats:
    return np.minimum(LEAST_STRENGTH + PRICE * evidence.parameters, enough)


def merge(
    layout: Layout,
    weigh: Callable[[Int32s], Evidence],
    enough: float,
    allowances: Int64s,
    label_shares: Floats,
    free: Bools,
) -> tuple[Int32s, Evidence]:
    """The topic that each joins, and the evidence on those that are left.

    A pass merges pairs that share no topic: first the weak, and then, in groups over their allowance, those
    that lose least. The further over a group is, the fewer words its topics may share.
    """
    roots = np.arange(layout.num_topics, dtype=np.int32)
    groups, sizes = layout.topic_groups, layout.sizes.copy()
    evidence = weigh(roots)
    for _ in range(MERGE_PASSES):
        one, other = evidence.one, evidence.other
        weak = evidence.strength < needed_strength(evidence, enough)
        stretch = np.maximum(1, SHARED_WORDS / np.maximum(1 - evidence.by_word, 1e-3))
        room = np.where(groups[one] == groups[other], allowances[groups[one]] * stretch, np.inf)
        room[weak] = 0  # the most topics that the group may have and still keep the pair apart
        pairs = np.flatnonzero(sizes[groups[one]] > room)
        pairs = pairs[np.lexsort((np.where(weak, evidence.strength, evidence.loss)[pairs], ~weak[pairs]))]
        at_home = ownership.at_home(evidence, label_shares)
        taken: set[int] = set()
        into = np.arange(len(roots), dtype=np.int32)
        for stays, goes, most in zip(*(each[pairs].tolist() for each in (one, other, room)), strict=True):
            if stays in taken or goes in taken or sizes[group := groups[stays]] <= most:
                continue
            if group != groups[goes] and not at_home[group, goes - layout.offsets[-2]]:
                stays, goes = goes, stays
            if sizes[groups[goes]] > 1 and free[groups[goes]]:
                sizes[groups[goes]] -= 1
                taken |= {stays, goes}
                into[goes] = stays
        if not taken:
            break
        roots = into[roots]
        evidence = weigh(roots)
    return roots, evidence


def doubtful(evidence: Evidence, enough: float) -> Bools:
    """Topics that barely stand apart from a larger one.

    A blend of several topics passes the test against each, though together they would do its work.
    """
    tokens, one, other = evidence.tokens, evidence.one, evidence.other
    smaller = np.where(tokens[one] < tokens[other], one, other)
    in_doubt = evidence.strength < np.minimum(DOUBT * needed_strength(evidence, enough), BEYOND_DOUBT)
    return np.bincount(smaller[in_doubt], minlength=len(tokens)) > 0
