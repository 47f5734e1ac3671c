"""How many topics each label and the latent class begin with. docs/method/sizes.md gives the reasons.

Where the user gave no size, this is only the most that the text could support: pldp/sized.py then merges the
topics that it does not.
"""

import math
from dataclasses import dataclass

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s, row_of_each
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import Layout
from plda_cli.core.log import counted
from plda_cli.core.model import Topics
from plda_cli.core.parameters import spelled
from plda_cli.train.problem import Problem
from plda_cli.train.settings import DEFAULT_CONDITIONAL_TOPICS, DEFAULT_LDA_TOPICS, MAX_TOPICS, Settings

# A label's topics. All these were chosen by held-out perplexity and time, on splits of training files.
TOPICS_PER_ROOT = 0.52  # times the cube root of its tokens: 5 topics for 1,000, and 24 for 100,000
MOST_TOPICS = 24  # more cost time in proportion, and are more than a reader takes in
FULL_DOCUMENT = 40  # tokens that it needs of each document to see which words go together
SHORTNESS_POWER = 0.85  # with fewer, it gets the ratio to this power: a sixth of the topics for 5 tokens
FEW_TOPICS, TOKENS_FOR_FEW = 4, 250  # any label may try so many, if it has so many tokens for each
SHARE_FOR_FEW = 8  # and so many of each document: below that, a second topic predicts worse than one
PART_FOR_FEW = 0.45  # and this part of each: a label among several keeps too little for such topics to read

# The latent class's.
LATENT_PER_ROOT = 1.15  # times the cube root of all tokens: the most that a small corpus supports
MOST_LATENT = 72  # where labels are too small to hold the corpus's themes, the latent class must
LABEL_TOPIC_WORTH = 6  # latent topics that are saved by each topic of a typical token's label
LATENT_PER_SHARE = 1.6  # for each token that a document has per label; more are blurs of common words
USUAL_LATENT = 16  # with fewer, each label repeats the themes that all share
CROWDED, CROWDED_LATENT = 8, 8  # with more labels a document, more latent topics drain the labels of tokens
PAIRS_PER_LATENT = 7  # a document's squared length for each: a theme shows in pairs of words

# Any group's.
DOCUMENTS_PER_TOPIC = 5  # with fewer, a topic is one document's words
TOKENS_PER_ROOT = 0.7  # for each topic, times the root of all tokens: a large corpus needs no tiny themes
MOST_DOCUMENTS_WORTH = 15  # but so many documents' tokens are always enough for a topic

FEWEST_SWEEPS = 24  # in fewer, topics have not parted by the first review, and would all be merged
TOKEN_PARTS = 256  # a token is shared among its document's labels in whole parts, so that sums commute


@dataclass(frozen=True, eq=False, kw_only=True)
class Earlier(Topics):
    """An earlier model's topics, as the origin of an update."""

    old_groups: Int32s  # they keep all their topics, even empty ones


def starting_layout(problem: Problem) -> Layout:
    """`problem` is whole but for its layout, which has one topic in each group that will have any."""
    settings, labels = problem.settings, problem.layout.labels
    sizes = given_sizes(settings, labels)
    if settings.abilities.classifies and not settings.topics_per_label:
        # All classes have as many topics, and those that a small corpus cannot fill come out alike.
        sizes = sizes.clip(max=max(1, problem.tokens // (len(labels) * TOKENS_FOR_FEW)))
    if (open_labels := sizes[:-1] < 0).any():
        sizes[:-1][open_labels] = whole(np.minimum(label_support(problem), MOST_TOPICS))[open_labels]
    if sizes[-1] < 0:
        sizes[-1] = _latent_topics(problem, sizes[:-1])
    if sizes.sum() > MAX_TOPICS:
        raise PldaError(
            f"{counted(len(labels), 'label')} would have {sizes.sum():,} topics, and the limit is"
            f" {MAX_TOPICS:,}; lower {spelled('topics_per_label')} or raise {spelled('min_label_freq')}"
        )
    return Layout(labels, sizes)


def given_sizes(settings: Settings, labels: list[str]) -> Int64s:
    """Of each group, or -1 where the settings leave it to the data."""
    per_label, latent = settings.topics_per_label or -1, settings.latent_topics
    if settings.abilities.one_topic_each:
        per_label, latent = 1, 0
    elif settings.abilities.classifies:
        latent = per_label = settings.topics_per_label or DEFAULT_CONDITIONAL_TOPICS
    elif not settings.abilities.uses_labels:
        latent = settings.num_topics or DEFAULT_LDA_TOPICS
    of_labels = (settings.label_topics.get(label, per_label) for label in labels)
    return np.array([*of_labels, -1 if latent is None else latent], np.int64)


def free_groups(problem: Problem) -> Bools:
    """The groups whose number of topics training may change."""
    settings, layout = problem.settings, problem.layout
    free = (given_sizes(settings, layout.labels) < 0) | settings.abilities.grows
    if isinstance(problem.origin, Earlier):
        free[problem.origin.old_groups] = False
    return free


def is_sized(problem: Problem) -> bool:
    """Whether a PLDA has topics that the text may not support, and sweeps enough to tell."""
    settings = problem.settings
    has_time = settings.num_iterations is None or settings.num_iterations >= FEWEST_SWEEPS
    may_shrink = free_groups(problem) & (problem.layout.sizes > 1)
    return has_time and not settings.abilities.grows and bool(may_shrink.any())


def whole(topics: Floats) -> Int64s:
    """At least 1. Single precision first hides last-bit differences between maths libraries."""
    return np.maximum(topics.astype(np.float32), 1).astype(np.int64)


def label_support(problem: Problem) -> Floats:
    """About how many topics each label's text supports, by its amount, variety and length of documents."""
    corpus, documents = problem.corpus, problem.label_documents
    parts = (corpus.lengths * TOKEN_PARTS // np.maximum(corpus.label_counts, 1))[
        row_of_each(corpus.label_offsets)
    ]
    own_parts = np.bincount(corpus.labels, parts, len(documents)).astype(np.int64)
    tokens = problem.cluster.sum(own_parts) / TOKEN_PARTS
    share = tokens / np.maximum(documents, 1)  # of one document
    fullness = np.minimum(share / FULL_DOCUMENT, 1)
    topics = TOPICS_PER_ROOT * np.cbrt(tokens) * _variety(problem) * fullness**SHORTNESS_POWER
    leads = (share >= SHARE_FOR_FEW) & (tokens >= PART_FOR_FEW * problem.label_words.column_sums())
    few = np.minimum(tokens / TOKENS_FOR_FEW, FEW_TOPICS) * leads
    most = np.minimum(documents / DOCUMENTS_PER_TOPIC, tokens / least_tokens(problem))
    support: Floats = np.minimum(np.maximum(topics, few), most)
    return support


def least_tokens(problem: Problem) -> float:
    """What a group needs for each of its topics. With less, a topic is the jargon of a few documents."""
    documents_worth = MOST_DOCUMENTS_WORTH * problem.tokens / problem.documents
    return min(TOKENS_PER_ROOT * math.sqrt(problem.tokens), documents_worth)


def _variety(problem: Problem) -> Floats:
    """Each label's distinct words, over those in as many tokens drawn from the whole corpus; at most 1."""
    frequencies, words = np.unique(problem.frequencies.tokens, return_counts=True)
    label_words = problem.label_words
    amounts, amount_of = np.unique(label_words.column_sums(), return_inverse=True)
    expected = [(words * (1 - (1 - amount / problem.tokens) ** frequencies)).sum() for amount in amounts]
    distinct = np.bincount(label_words.columns, minlength=label_words.width)
    variety: Floats = np.minimum(distinct / np.maximum(np.array(expected), 1)[amount_of], 1)
    return variety


def _latent_topics(problem: Problem, label_sizes: Int64s) -> int:
    label_tokens = problem.label_words.column_sums()
    typical_size = int(label_sizes @ label_tokens) / max(int(label_tokens.sum()), 1)
    share = problem.tokens / max(problem.documents, int(problem.label_documents.sum()))
    wanted = max(min(MOST_LATENT - LABEL_TOPIC_WORTH * typical_size, LATENT_PER_SHARE * share), USUAL_LATENT)
    if label_tokens.sum() > CROWDED * problem.tokens:
        wanted = CROWDED_LATENT
    length = problem.tokens / problem.documents
    most = min(
        LATENT_PER_ROOT * np.cbrt(problem.tokens),
        length**2 / PAIRS_PER_LATENT,
        problem.documents / DOCUMENTS_PER_TOPIC,
    )
    return int(whole(np.array(min(wanted, most))))
