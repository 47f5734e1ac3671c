"""Each topic's phrases.

Neighbouring words that keep company are joined, the commonest pairs first, and joined again up to a few
words. A phrase then belongs to the topics that its tokens have, document by document.
"""

from typing import NamedTuple

import numpy as np

from plda_cli._kernels import together
from plda_cli.core.arrays import Floats, Int32s, Int64s, offsets_of, row_of_each, spans
from plda_cli.core.corpus import LINK_TEXTS
from plda_cli.core.model import Model
from plda_cli.core.ranking import highest
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.infer.documents import ranges_of
from plda_cli.infer.fold_in import FoldIn
from plda_cli.infer.word_forms import roots_of
from plda_cli.train.describe.sample import Sample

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


def phrases_of(model: Model, sample: Sample, threads: Threads) -> list[list[str]] | None:
    """None if the corpus does not say which tokens were neighbours."""
    if not sample.links.any():
        return None
    documents = row_of_each(sample.opened.word_offsets)
    runs = find_runs(sample.written, sample.links, documents)
    topics = _topics_of_tokens(model, sample, threads)
    best = highest(_scores(runs, topics, documents, model.layout.num_topics), 2 * PHRASES)
    words = {run: _words(sample, runs, run) for run in {run for row in best for run, _ in row}}
    distinct = list({word for row in words.values() for _, word in row})
    roots = dict(zip(distinct, roots_of(distinct, model.tokenizer), strict=True))
    return [_without_repeats([words[run] for run, _ in row], roots) for row in best]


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
    return Runs(starts[lengths > 1], lengths[lengths > 1], units[lengths > 1])


def _topics_of_tokens(model: Model, sample: Sample, threads: Threads) -> Int32s:
    fold_in, documents = FoldIn(model.topics), sample.opened
    parts = ranges_of(documents.word_offsets, fold_in.width, 1 << 16)
    found = threads.map(lambda rows: fold_in.attribute(documents.part(*rows)).topics, parts)
    return np.concatenate(found, dtype=np.int32)


def _scores(runs: Runs, topics: Int32s, documents: Int32s, num_topics: int) -> SparseRows:
    """Topics by runs: a phrase's score in a topic stands at its first run there."""
    run_of, tokens = row_of_each(offsets_of(runs.lengths)), spans(runs.starts, runs.lengths)
    run_of, tokens = run_of[topics[tokens] >= 0], tokens[topics[tokens] >= 0]
    pair_of, origins, spread = together.number_pairs(runs.phrases[run_of], topics[tokens], documents[tokens])
    touched = together.number_pairs(pair_of, pair_of, run_of)[2]
    run, topic = run_of[origins], topics[tokens[origins]]
    whole = np.bincount(pair_of) / (touched * runs.lengths[run])  # the topic's share of those runs' tokens
    # Use in all topics counts against a phrase, but by half the power that words have, as phrases are rare.
    scores: Floats = spread * whole**2 / np.sqrt(np.sqrt(np.bincount(runs.phrases)[runs.phrases[run]]))
    kept = np.flatnonzero(spread * whole >= LEAST_DOCUMENTS)
    kept = kept[np.argsort(topic[kept], kind="stable")]
    offsets = offsets_of(np.bincount(topic[kept], minlength=num_topics))
    return SparseRows(offsets, run[kept], scores[kept], len(runs.starts))


def _words(sample: Sample, runs: Runs, run: int) -> list[tuple[str, str]]:
    """Each word of a run, after what joins it to the one before."""
    tokens = slice(runs.starts[run], runs.starts[run] + runs.lengths[run])
    joints = ["", *(LINK_TEXTS[link] or "" for link in sample.links[tokens][1:].tolist())]
    return list(zip(joints, map(sample.spellings.__getitem__, sample.written[tokens].tolist()), strict=True))


def _without_repeats(phrases: list[list[tuple[str, str]]], roots: dict[str, str]) -> list[str]:
    """Leaves out a phrase that is a form of a better one, or part of it."""
    kept: dict[str, set[str]] = {}
    for words in phrases:
        own = {roots[word] for _, word in words}
        if len(kept) < PHRASES and not any(own <= earlier for earlier in kept.values()):
            kept["".join(joint + word for joint, word in words)] = own
    return list(kept)
