"""Which of a corpus's labels a model will have."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Int64s, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.layout import LATENT
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled
from plda_cli.text import vocabulary
from plda_cli.text.labels import LabelSpellings
from plda_cli.train.settings import Settings


def label_documents(corpus: Corpus, cluster: Cluster) -> Int64s:
    return cluster.sum(np.bincount(corpus.labels, minlength=len(corpus.label_names)))


def respelled(named: Iterable[str], labels: list[str]) -> list[str]:
    """Labels that a user names, as the corpus spells them."""
    return LabelSpellings(labels).spell(named, learn=False)


def with_chosen_labels(corpus: Corpus, settings: Settings, cluster: Cluster) -> Corpus:
    """Labels are numbered alphabetically, and ascend within each document."""
    can = settings.abilities
    if not can.uses_labels:
        return vocabulary.with_labels(corpus, [])
    names = list(dict.fromkeys(name for names in cluster.each(corpus.label_names) for name in names))
    corpus = vocabulary.with_labels(corpus, sorted(names) if settings.sort_labels else names)
    frequency = dict(zip(corpus.label_names, label_documents(corpus, cluster).tolist(), strict=True))
    if LATENT in frequency:
        raise PldaError(f"no label may be called {LATENT}, which names the latent class; rename it")
    if can.needs_labels and not any(frequency.values()):
        raise PldaError(
            f"no document has a label. Use {spelled('kind', 'lda')} for unlabelled text, start labels with"
            f" {spelled('seed_words')}, or say where they are with {spelled('label_column')}"
        )
    for name, named in ("keep_labels", settings.keep_labels or ()), ("label_topics", settings.label_topics):
        if unknown := [label for label in respelled(named, names) if label not in frequency]:
            raise PldaError(
                f"{spelled(name)} names labels that no document has: {', '.join(map(repr, unknown[:10]))}"
            )
    wanted = set(respelled(settings.keep_labels, names) if settings.keep_labels else names)
    kept = [name for name, count in frequency.items() if name in wanted and count >= settings.min_label_freq]
    if len(kept) < len(names):
        if can.needs_labels and not kept:
            raise PldaError(
                f"{spelled('min_label_freq')} and {spelled('keep_labels')} leave no label;"
                f" relax them or use {spelled('kind', 'lda')}"
            )
        log.info(f"pruning left {len(kept):,} of {counted(len(names), 'label')}")
        corpus = vocabulary.with_labels(corpus, kept)
    if can.classifies:
        _check_classes(corpus)
    in_order = np.sort(row_of_each(corpus.label_offsets).astype(np.int64) << 32 | corpus.labels)
    return replace(corpus, labels=in_order.astype(np.int32))


def _check_classes(corpus: Corpus) -> None:
    conditional = spelled("kind", "conditional")
    several = np.flatnonzero(corpus.label_counts > 1)
    if len(several):
        raise PldaError(
            f"{conditional} needs one class per document, but {corpus.ids[several[0]]!r} has several"
            f" labels ({counted(len(several), 'such document')} in all). Choose the classes with"
            f" {spelled('keep_labels')}, leave those documents out, or use {spelled('kind', 'plda')}"
        )
    if len(corpus.label_names) < 2:
        raise PldaError(
            f"{conditional} needs at least two classes to tell apart;"
            f" for one class, use {spelled('kind', 'lda')}"
        )
