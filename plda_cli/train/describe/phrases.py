"""Each topic's phrases.

Neighbouring words that keep company are joined, the commonest pairs first, and joined again up to a few
words. A phrase then belongs to the topics that its tokens have, document by document.
"""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from plda_cli._kernels import together
from plda_cli.core.arrays import Floats, Int32s, Int64s, offsets_of, row_of_each, spans
from plda_cli.core.corpus import LINK_TEXTS
from plda_cli.core.model import Model
from plda_cli.core.ranking import ranked_entries, stable_order
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.infer.fold_in import FoldIn
from plda_cli.infer.matching import Documents, ranges_of
from plda_cli.infer.word_forms import roots_of
from plda_cli.train.describe.sample import Excerpt

PHRASES = 10  # for each topic, as many as its top words
ROUNDS, LONGEST = 3, 4  # of joining, and words; longer runs are mostly quotations
LEAST_DOCUMENTS = 2  # what one document repeats is its author's habit
LEAST_LIFT = 5  # times as often as chance, which leaves out pairs of words that are merely common
LEAST_BOND = 0.15  # of the uses of its rarer part, for a phrase to grow beyond two words


class Runs(NamedTuple):
    """Where phrases stand among a sample's tokens, in order."""

    starts: Int64s
    lengths: Int32s
    phrases: Int32s  # runs that are written alike have one number


def phrases_of(model: Model, sample: Excerpt, threads: Threads) -> list[dict[str, int]] | None:
    """With about how often the topic has each. None if the corpus does not say which tokens adjoin."""
    if not sample.links.any():
        return None
    documents = row_of_each(sample.opened.word_offsets)
    runs = find_runs(sample.written, sample.links, documents)
    tokens = spans(runs.starts, runs.lengths)
    topics = _topics_of(tokens, model, sample.opened, threads)
    scores, uses = _scores(runs, topics, documents[tokens], model.layout.num_topics)
    entries, offsets = ranked_entries(scores, 2 * PHRASES)
    best = scores.columns[entries]
    # A phrase has the same share of its first word's uses in the whole corpus as in the sample.
    firsts = sample.opened.words[runs.starts[best]]
    uses = np.rint(uses[entries] * model.word_counts[firsts] / np.bincount(sample.opened.words)[firsts])
    found = list(zip(_words(sample, runs, best), uses.astype(int).tolist(), strict=True))
    distinct = list({word for words, _ in found for _, word in words})
    roots = dict(zip(distinct, roots_of(distinct, model.tokenizer), strict=True))
    return [_without_repeats(found[start:stop], roots) for start, stop in pairwise(offsets.tolist())]


def find_runs(words: Int32s, links: np.ndarray, documents: Int32s) -> Runs:
    """A unit is a word or, numbered after the words, a phrase. Each round joins some neighbouring units."""
    uses, total = np.bincount(words), len(words)
    starts = np.flatnonzero(links | np.append(links[1:], np.uint8(0)))
    units, links, documents = words[starts], links[starts], documents[starts]
    lengths = np.ones(len(units), np.int32)
    for done in range(ROUNDS):
        is_new = (lengths[1:] + lengths[:-1] > done + 1) & (lengths[1:] + lengths[:-1] <= LONGEST)
        left = np.flatnonzero((links[1:] > 0) & (units[1:] != units[:-1]) & is_new)
        pair_of, origins, spread = together.number_pairs(
            units[left], units[left + 1] * len(LINK_TEXTS) + links[left + 1], documents[left]
        )
        counts, at = np.bincount(pair_of), left[origins]
        first, second = uses[units[at]], uses[units[at + 1]]
        bound = (spread >= LEAST_DOCUMENTS) & (counts * total >= LEAST_LIFT * first * second)
        if done:
            bound &= counts >= LEAST_BOND * np.minimum(first, second)
        strength = np.zeros(len(units) + 1, np.int64)  # of the bond before each unit
        strength[left + 1] = (counts * bound)[pair_of]
        wins = (strength[left + 1] > strength[left]) & (strength[left + 1] >= strength[left + 2])
        left, pair_of = left[wins], pair_of[wins]
        units[left], uses = len(uses) + pair_of, np.append(uses, np.bincount(pair_of, minlength=len(counts)))
        lengths[left] += lengths[left + 1]
        starts, units, links, documents, lengths = (
            np.delete(each, left + 1) for each in (starts, units, links, documents, lengths)
        )
    # Part of a compound is no phrase: `driven design` in `data-driven design`.
    hyphenated = np.append(links == LINK_TEXTS.index("-"), False)
    kept = (lengths > 1) & ~hyphenated[:-1] & ~hyphenated[1:]
    return Runs(starts[kept], lengths[kept], units[kept])


def _topics_of(tokens: Int64s, model: Model, documents: Documents, threads: Threads) -> Int32s:
    """A document's phrases say enough of its topics, at a third of the cost of all its words."""
    offsets, fold_in = np.searchsorted(tokens, documents.word_offsets), FoldIn(model.topics)
    phrased = replace(documents, words=documents.words[tokens], word_offsets=offsets)
    parts = ranges_of(offsets, fold_in.width, 1 << 17)
    found = threads.map(lambda rows: fold_in.attribute(phrased.part(*rows)).topics, parts)
    return np.concatenate(found, dtype=np.int32)


def _scores(runs: Runs, topics: Int32s, documents: Int32s, num_topics: int) -> tuple[SparseRows, Floats]:
    """Topics by runs, where a phrase's score stands at its first run in the topic, and each entry's uses."""
    run_of, documents = row_of_each(offsets_of(runs.lengths))[topics >= 0], documents[topics >= 0]
    topics = topics[topics >= 0]
    pair_of, origins, spread = together.number_pairs(runs.phrases[run_of], topics, documents)
    run, topic = run_of[origins], topics[origins]
    uses = np.bincount(pair_of) / runs.lengths[run]
    whole = uses / together.number_pairs(pair_of, pair_of, run_of)[2]  # the topic's share of its runs' tokens
    # Use in all topics counts against a phrase, but by half the power that words have, as phrases are rare.
    scores = spread * whole**2 / np.sqrt(np.sqrt(np.bincount(runs.phrases)[runs.phrases[run]]))
    kept = np.flatnonzero(spread * whole >= LEAST_DOCUMENTS)
    kept = kept[stable_order(topic[kept])]
    offsets = offsets_of(np.bincount(topic[kept], minlength=num_topics))
    return SparseRows(offsets, run[kept], scores[kept], len(runs.starts)), uses[kept]


def _words(sample: Excerpt, runs: Runs, chosen: Int32s) -> list[list[tuple[str, str]]]:
    """Each word of these runs, after what joins it to the one before."""
    tokens, offsets = spans(runs.starts[chosen], runs.lengths[chosen]), offsets_of(runs.lengths[chosen])
    links = sample.links[tokens]
    links[offsets[:-1]] = 0
    pairs = zip(links.tolist(), sample.written[tokens].tolist(), strict=True)
    words = [(LINK_TEXTS[link] or "", sample.spellings[word]) for link, word in pairs]
    return [words[start:stop] for start, stop in pairwise(offsets.tolist())]


def _without_repeats(
    phrases: list[tuple[list[tuple[str, str]], int]], roots: dict[str, str]
) -> dict[str, int]:
    """Leaves out a phrase that is a form of a better one, or part of it."""
    kept: dict[str, int] = {}
    said: list[set[str]] = []
    for words, uses in phrases:
        own = {roots[word] for _, word in words}
        if len(kept) < PHRASES and not any(own <= earlier for earlier in said):
            kept["".join(joint + word for joint, word in words)] = uses
            said.append(own)
    return kept
