"""What describes a topic: its words, its name, its documents, and the topics that resemble it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int64s, distinct, offsets_of, row_of_each, spans
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import UsageError
from plda_cli.core.model import COUNT_UNIT, Model
from plda_cli.core.names import numbered, numbers_of
from plda_cli.core.parameters import spelled
from plda_cli.core.ranking import ColumnTops
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.word_forms import roots_of

if TYPE_CHECKING:
    from plda_cli.infer.stream import Inference, Part

TOP_WORDS = 10
RANKINGS = ("distinctiveness", "probability")  # the first is the default
RARE = 1e-4  # of all tokens, added to each word's; without it one paper's jargon leads a small topic
MANY_DOCUMENTS = 20  # in a label with so many, a word that only one document uses marks no theme
EMPTY_NAME = "(nearly empty)"
EMPTY_TOKENS = 10  # fewer cannot fill a list of ten words
EMPTY_SHARE = 0.01  # in a tiny corpus, a topic with this share of the tokens counts however few they are
NAME_WORDS, NAME_PARTS = 4, 3  # a name ends at so many words or parts, so that it fits a chart's axis
# A phrase may stand in a name if it has this share of the uses of one of its top words, and so many uses.
# Weaker ones mislead: `sorry mr` for remorse.
NAMING_SHARE, NAMING_USES = 0.15, 3
COMPARED_WORDS = 100  # they hold most of a topic's tokens, and keep the comparison sparse
SHORT_DOCUMENT = 20  # tokens at which a document's share counts half, as a few words prove little
OPENING = 80  # characters: about a title


class Word(NamedTuple):
    text: str
    probability: float


class TopDocument(NamedTuple):
    number: int  # in the input, from 0
    id: str
    share: float
    opening: str


def top_rows(counts: SparseRows, top: int, weights: Floats | None = None) -> ColumnTops:
    """Each column's words with the highest counts, times the words' `weights`."""
    tops, start, size = ColumnTops(counts.width, top), 0, 1 << 15
    while start < len(counts):
        # Pieces grow, so that the early ones raise the bar that most later counts fall short of.
        stop = min(int(np.searchsorted(counts.offsets, counts.offsets[start] + size)), len(counts))
        piece = replace(counts, offsets=counts.offsets[start : stop + 1])
        tops.add(start, piece, None if weights is None else weights[start:stop])
        start, size = stop, min(2 * size, max(1 << 22, 4 * len(tops.rows)))
    return tops


def empty_topics(model: Model) -> Bools:
    """The topics with next to no tokens, which are marked where shown and never lead a list."""
    tokens = model.topics.tokens
    return np.asarray(tokens < min(EMPTY_TOKENS, EMPTY_SHARE * tokens.sum()))


def topic_words(model: Model, top: int, rank_by: str = RANKINGS[0]) -> list[list[Word]]:
    """Each topic's words by p(word | topic), or by distinctiveness: that times p(topic | word).

    Distinctiveness also shows only one form of each word, one document's own words last, and no words for a
    topic without a token.
    """
    topics = model.topics
    documents = np.append(model.label_documents, model.documents)[model.layout.topic_groups]
    return _words(model, topics.counts, topics.tokens, documents, top, rank_by, COUNT_UNIT, topics.beta)


def label_terms(model: Model, top: int, rank_by: str = RANKINGS[0]) -> list[list[Word]]:
    """Each label's naive Bayes terms: the same, from the plain counts of its documents' words."""
    counts = model.label_words
    assert counts
    return _words(model, counts, counts.column_sums(), model.label_documents, top, rank_by, 1, 0.0)


def _words(
    model: Model,
    counts: SparseRows,
    totals: Floats,
    documents: Int64s,
    top: int,
    rank_by: str,
    unit: int,
    beta: float,
) -> list[list[Word]]:
    if rank_by not in RANKINGS:
        raise UsageError(f"{spelled('rank_by')} must be {' or '.join(RANKINGS)}, not {rank_by!r}")
    if rank_by == "probability":
        tops = top_rows(counts, top)
        tokens, shown = tops.scores / unit, np.arange(len(tops.rows))
    else:
        # count / sqrt(the word's count) is in the same order as p(word | topic) p(topic | word).
        weights = np.maximum(model.word_counts + RARE * model.word_counts.sum(), 1) ** -0.5
        tops = top_rows(counts, 2 * max(top, TOP_WORDS) + 4, weights)  # with room for those that give way
        tokens = tops.scores / weights[tops.rows] / unit
        shown = _first_forms(model, tops, np.flatnonzero(totals[tops.columns] >= 1))
        if model.word_documents is not None:
            is_jargon = (model.word_documents[tops.rows] == 1) & (documents[tops.columns] >= MANY_DOCUMENTS)
            shown = shown[np.lexsort((is_jargon[shown], tops.columns[shown]))]
    probabilities = (tokens + beta) / (totals[tops.columns] + len(counts) * beta)
    lengths = np.bincount(tops.columns[shown], minlength=counts.width)
    shown, ends = shown[spans(offsets_of(lengths)[:-1], np.minimum(lengths, top))], np.minimum(lengths, top)
    texts = map(model.shown_words.__getitem__, tops.rows[shown].tolist())
    words = list(map(Word, texts, probabilities[shown].tolist()))
    return [words[start:stop] for start, stop in pairwise(offsets_of(ends).tolist())]


def _first_forms(model: Model, tops: ColumnTops, seen: Int64s) -> Int64s:
    """Those of the entries `seen`, ascending, that are their column's best form of a word."""
    words, word_of = np.unique(tops.rows, return_inverse=True)
    roots = roots_of([model.shown_words[word] for word in words.tolist()], model.tokenizer)
    root_of = numbers_of(roots, numbered(roots))[word_of]
    firsts = np.unique(tops.columns[seen].astype(np.int64) << 32 | root_of[seen], return_index=True)[1]
    return np.sort(seen[firsts])


def short_names(
    model: Model, names: Mapping[str, str] | None = None, top_words: list[list[Word]] | None = None
) -> list[str]:
    """A few words for each topic, unlike its siblings'. `names` has the user's own, by `LABEL/k`.

    `top_words` saves ranking them again, if the caller has `topic_words(model, TOP_WORDS)`.
    """
    words, phrases = top_words or topic_words(model, TOP_WORDS), topic_phrases(model)
    texts = [*(word.text for row in words for word in row), *(phrase for row in phrases for phrase in row)]
    pieces, tokens = list(set(_pieces(" ".join(texts)))), model.topics.tokens.tolist()
    roots = dict(zip(pieces, roots_of(pieces, model.tokenizer), strict=True))
    found, taken = [], set()
    for topic, (group, empty) in enumerate(zip(model.layout.topic_groups, empty_topics(model), strict=True)):
        parts: list[str] = []
        for part in _name_parts(words[topic], phrases[topic], tokens[topic], roots):
            parts.append(part)
            full = len(parts) >= NAME_PARTS or sum(each.count(" ") + 1 for each in parts) >= NAME_WORDS
            if full and (group, frozenset(parts)) not in taken:
                break
        taken.add((group, frozenset(parts)))
        found.append(EMPTY_NAME if empty or not parts else ", ".join(parts))
    own = names or {}
    if unknown := own.keys() - set(model.layout.topic_names):
        raise UsageError(f"{spelled('names')} has {min(map(repr, unknown))}, which is no topic of the model")
    return [own.get(topic, name) for topic, name in zip(model.layout.topic_names, found, strict=True)]


def topic_phrases(model: Model) -> list[dict[str, int]]:
    """Each topic's phrases, the best first, and their uses. Released models have none."""
    return model.topics.phrases or [{} for _ in range(model.layout.num_topics)]


_pieces = re.compile("[^ -]+").findall


def _name_parts(
    words: list[Word], phrases: dict[str, int], tokens: float, roots: dict[str, str]
) -> Iterator[str]:
    """The top words in order, each as the commonest strong phrase that has it, with nothing said twice."""

    def roots_in(text: str) -> set[str]:
        return {roots[piece] for piece in _pieces(text)}

    own = [roots_in(word.text) for word in words]
    strong = {}
    for phrase in sorted(phrases, key=phrases.__getitem__, reverse=True):
        # Scripts without spaces give no pieces, so the words are looked for within.
        has = roots_in(
            phrase if len(_pieces(phrase)) > 1 else " ".join(word for word, _ in words if word in phrase)
        )
        rarest = min(
            (word.probability for word, each in zip(words, own, strict=True) if each <= has), default=1
        )
        if phrases[phrase] >= max(NAMING_SHARE * rarest * tokens, NAMING_USES):
            strong[phrase] = has
    said: set[str] = set()
    for word, each in zip(words, own, strict=True):
        if not each <= said:
            # A compound may repeat a piece: multi-agent, multi-turn.
            fitting = (
                text for text, has in strong.items() if each <= has and not (has & said and " " in text)
            )
            part = next(fitting, word.text)
            said |= strong.get(part, each)
            yield part


def opening_of(corpus: Corpus, document: int) -> str:
    """A document's first words: from its text, or else from its tokens."""
    if corpus.texts is None:
        start, stop = corpus.word_offsets[document : document + 2]
        words = [corpus.vocabulary[word] for word in corpus.words[start:stop][:OPENING].tolist()]
    else:
        words = corpus.texts[document].split(None, OPENING)[:OPENING]
    text = " ".join(words)
    if len(text) <= OPENING:
        return text
    cut = text.rfind(" ", OPENING // 2, OPENING)
    return text[: cut if cut > 0 else OPENING - 1] + "…"


def credence(lengths: Int64s) -> Floats:
    """How far the share of a document with so many tokens counts, when documents are ranked by it."""
    return lengths / (lengths + SHORT_DOCUMENT)


def top_documents(inference: "Inference", batches: Iterable[Corpus], top: int) -> list[list[TopDocument]]:
    """The documents that give each topic the largest share. An empty topic has none."""
    real = ~empty_topics(inference.model)

    def scores_of(part: "Part") -> tuple["Part", Floats, SparseRows]:
        shares, weights = inference.answers.topic_shares(part.documents), credence(part.documents.lengths)
        scores = shares.values * weights[row_of_each(shares.offsets)] * real[shares.columns]
        return part, weights, replace(shares, values=scores)

    tops, first = ColumnTops(inference.model.layout.num_topics, top), 0
    kept: dict[int, tuple[str, float, str]] = {}
    for part, weights, scores in inference.map(scores_of, batches):
        tops.add(first, scores)
        rows = distinct(tops.rows)
        kept = {row: kept[row] for row in rows[rows < first].tolist()}
        for row in (rows[rows >= first] - first).tolist():
            at = part.rows.start + row
            kept[first + row] = part.batch.ids[at], float(weights[row]), opening_of(part.batch, at)
        first += len(weights)
    found = [
        TopDocument(row, kept[row][0], score / kept[row][1], kept[row][2])
        for row, score in zip(tops.rows.tolist(), tops.scores.tolist(), strict=True)
    ]
    return [found[start:stop] for start, stop in pairwise(tops.offsets.tolist())]


def similar_topics(model: Model, topics: Iterable[int]) -> list[tuple[int, int, float]]:
    """Pairs each of these topics with the closest of another label, closest pairs first.

    The measure is the cosine of the square roots of their top words' probabilities.
    """
    layout, tops = model.layout, top_rows(model.topics.counts, COMPARED_WORDS)
    roots = np.sqrt(tops.scores / np.bincount(tops.columns, tops.scores)[tops.columns])
    by_word = np.argsort(tops.rows, kind="stable")
    users = np.bincount(tops.rows, minlength=len(model.vocabulary))
    starts = offsets_of(users)
    found, empty = {}, empty_topics(model)
    for topic in topics:
        own = slice(tops.offsets[topic], tops.offsets[topic + 1])
        words, group = tops.rows[own], layout.topic_groups[topic]
        others = by_word[spans(starts[words], users[words])]
        products = roots[others] * np.repeat(roots[own], users[words])
        cosines = np.bincount(tops.columns[others], products, layout.num_topics)
        cosines[layout.offsets[group] : layout.offsets[group + 1]] = 0
        cosines[layout.offsets[layout.latent] :] = 0
        cosines[empty] = 0
        closest = int(cosines.argmax())
        if group != layout.latent and not empty[topic] and cosines[closest] > 0:
            found[min(topic, closest), max(topic, closest)] = float(cosines[closest])
    return sorted(((*pair, cosine) for pair, cosine in found.items()), key=lambda row: -row[2])
