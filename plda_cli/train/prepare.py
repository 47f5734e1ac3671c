"""From a corpus as read to a training problem: labels, stems, pruning and the numbers of topics."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from plda_cli.core.arrays import Bools, Int64s
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.hashes import document_hashes, shortened
from plda_cli.core.layout import Layout
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled
from plda_cli.core.soundness import check_corpus
from plda_cli.core.sparse import SparseRows
from plda_cli.core.threads import Threads
from plda_cli.text import vocabulary
from plda_cli.train.labels import label_documents, respelled
from plda_cli.train.problem import Problem, count_label_words
from plda_cli.train.settings import MAX_DOCUMENT_TOKENS, Settings
from plda_cli.train.sizes import starting_layout
from plda_cli.train.unlabelled import Labelling, settle_labels


@dataclass(frozen=True)
class Prepared:
    """The problem, and what else the model records of its corpus."""

    problem: Problem
    corpus: Corpus  # the problem's, but with the labels that the documents carry, not those they may use
    shown_words: list[str]
    label_words: SparseRows  # by the labels that they carry
    label_documents: Int64s
    fingerprint: int
    trained: NDArray[np.uint32]
    labelling: Labelling


def prepare(
    corpus: Corpus, settings: Settings, threads: Threads, cluster: Cluster, audit: bool = False
) -> Prepared:
    check_corpus(corpus)
    shares = list(cluster.each(document_hashes(corpus)))
    documents = sum(map(len, shares))
    if documents == 0:
        raise PldaError("the input has no documents")
    corpus, labelling = settle_labels(corpus, settings, threads, cluster, audit)
    if not (corpus.label_names or settings.has_latent_topics):
        raise PldaError("there are no labels and no latent topics, so the model would have no topics")
    sized = respelled(settings.label_topics, corpus.label_names)
    settings = replace(settings, label_topics=dict(zip(sized, settings.label_topics.values(), strict=True)))
    corpus = vocabulary.with_shared_vocabulary(corpus, cluster)
    shown = None
    if settings.stem:
        corpus, shown = vocabulary.stemmed(corpus, settings.stem, cluster)

    open_labels, open_offsets = labelling.opened or (corpus.labels, corpus.label_offsets)
    corpus, left_out = _without_closed_documents(corpus, np.diff(open_offsets) == 0, settings, cluster)
    corpus, frequencies = _pruned(corpus, settings, documents, cluster)
    _check_lengths(corpus)
    if empty := cluster.count(corpus.lengths == 0) - left_out:
        log.info(f"{counted(empty, 'document')} with no token to train on")

    opened = replace(corpus, labels=open_labels, label_offsets=open_offsets)
    own = count_label_words(corpus, cluster, threads), label_documents(corpus, cluster)
    usable = own
    if labelling.opened:
        usable = count_label_words(opened, cluster, threads), label_documents(opened, cluster)
    first = sum(map(len, shares[: cluster.rank]))
    one_each = Layout(
        corpus.label_names, np.array([*[1] * len(corpus.label_names), settings.has_latent_topics], np.int64)
    )
    problem = Problem(opened, one_each, settings, frequencies, *usable, documents, first, threads, cluster)
    problem = replace(problem, layout=starting_layout(problem))
    shown_words = corpus.vocabulary if shown is None else [shown[stem] for stem in corpus.vocabulary]
    hashes = np.concatenate(shares)
    trained = np.sort(shortened(hashes))
    return Prepared(problem, corpus, shown_words, *own, int(hashes.sum()), trained, labelling)


def _without_closed_documents(
    corpus: Corpus, unlabelled: Bools, settings: Settings, cluster: Cluster
) -> tuple[Corpus, int]:
    """Empties the documents that have no topic open to them, and counts them."""
    count = cluster.count(unlabelled) if corpus.label_names else 0
    if not count:
        return corpus, 0
    if settings.has_latent_topics and not settings.abilities.classifies:
        log.info(f"{counted(count, 'document')} with no label will use only the latent topics")
        return corpus, 0
    log.warning(f"left out of training: {counted(count, 'document')} with no label, and so no topic")
    return corpus.keeping_tokens(np.repeat(~unlabelled, corpus.lengths)), count


def _pruned(
    corpus: Corpus, settings: Settings, documents: int, cluster: Cluster
) -> tuple[Corpus, vocabulary.Frequencies]:
    found = vocabulary.frequencies(corpus, cluster)
    if not found.tokens.any():
        raise PldaError(
            "no document to train on has a token; check the text column,"
            f" {spelled('token_regex')} and {spelled('stopwords')}"
        )
    rare = found.documents < settings.min_doc_freq
    common = found.documents / documents > settings.max_doc_share
    for name, dropped in ("min_doc_freq", rare & (found.tokens > 0)), ("max_doc_share", common & ~rare):
        if dropped.any():
            words, tokens = int(dropped.sum()), int(found.tokens[dropped].sum())
            log.info(f"{spelled(name)} removed {counted(words, 'word')} ({counted(tokens, 'token')})")
    keep = ~(rare | common)
    if not keep.any():
        raise PldaError(
            f"pruning left no word; lower {spelled('min_doc_freq')} or raise {spelled('max_doc_share')}"
        )
    if keep.all():
        return corpus, found
    corpus = vocabulary.keeping_words(corpus, keep)
    return corpus, vocabulary.frequencies(corpus, cluster)


def _check_lengths(corpus: Corpus) -> None:
    lengths = corpus.lengths
    if lengths.max(initial=0) > MAX_DOCUMENT_TOKENS:
        raise PldaError(
            f"document {corpus.ids[lengths.argmax()]!r} has {lengths.max():,} tokens, and the limit is"
            f" {MAX_DOCUMENT_TOKENS:,}; cut it with {spelled('chunk_size')}"
        )
