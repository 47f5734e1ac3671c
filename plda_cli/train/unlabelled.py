"""Which labels a training document that has none may use."""

from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, offsets_of, spans
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled
from plda_cli.core.threads import Threads
from plda_cli.train.memory import require_memory
from plda_cli.train.settings import Settings


def with_open_labels(
    corpus: Corpus, never_labelled: Bools, settings: Settings, threads: Threads, cluster: Cluster
) -> Corpus:
    """The corpus with the labels that each document may use, ascending; itself if that changes nothing.

    `never_labelled` leaves out the documents that lost their labels to an option.
    """
    unlabelled = corpus.label_counts == 0
    count = sum(cluster.each(int(unlabelled.sum()))) if corpus.label_names else 0
    if not count or settings.unlabeled != "all":
        return corpus
    log.info(f"{counted(count, 'document')} with no label may use every label")
    return _with_every_label(corpus, unlabelled)


def _with_every_label(corpus: Corpus, documents: Bools) -> Corpus:
    every = np.arange(len(corpus.label_names), dtype=np.int32)
    counts = np.where(documents, len(every), corpus.label_counts)
    cure = f"use {spelled('unlabeled', 'latent')}, or fewer labels with {spelled('min_label_freq')}"
    require_memory(32 * int(counts.sum()), cure)
    starts = np.where(documents, len(corpus.labels), corpus.label_offsets[:-1])
    labels = np.concatenate([corpus.labels, every])[spans(starts, counts)]
    return replace(corpus, labels=labels, label_offsets=offsets_of(counts))
