"""Which labels each training document carries and which it may use. The suggester is fitted on the way."""

from dataclasses import dataclass, replace

import numpy as np

from plda_cli.core.arrays import Bools, Int32s, Int64s, offsets_of, spans
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Doubt, Suggester
from plda_cli.core.threads import Threads
from plda_cli.train.labels import with_chosen_labels
from plda_cli.train.memory import require_memory
from plda_cli.train.settings import Settings


@dataclass(frozen=True, eq=False)
class Labelling:
    opened: tuple[Int32s, Int64s] | None  # the labels that documents may use, if not just those they carry
    suggester: Suggester | None = None
    audit: list[Doubt] | None = None


def settle_labels(
    corpus: Corpus, settings: Settings, threads: Threads, cluster: Cluster, audit: bool = False
) -> tuple[Corpus, Labelling]:
    """The corpus comes back with the model's labels, which ascend in each document."""
    has_own, seen = corpus.label_counts > 0, None
    if settings.seed_words:
        from plda_cli.train.suggester.seeds import with_seeded_labels

        corpus, seen = with_seeded_labels(corpus, settings.seed_words, cluster)
    never_labelled = corpus.label_counts == 0  # as opposed to those that lose their labels to an option
    corpus = with_chosen_labels(corpus, settings, cluster)
    if not corpus.label_names:
        return corpus, Labelling(None, audit=[])
    # With one label, not having it is all that there is to tell it from.
    in_doubt = never_labelled & (settings.unlabeled != "latent" and len(corpus.label_names) > 1)
    guesses = settings.unlabeled == "guess" and cluster.count(in_doubt) > 0
    labelling = Labelling(None, audit=[])
    if settings.abilities.suggests and (settings.suggester or guesses or audit):
        from plda_cli.train.suggester.fit import fit_suggester

        shown = corpus if seen is None else corpus.keeping_tokens(seen)
        if fitted := fit_suggester(shown, ~in_doubt, settings, threads, cluster):
            labelling = Labelling(
                _guessed(corpus, in_doubt, fitted.guesses(in_doubt), cluster) if guesses else None,
                fitted.suggester if settings.suggester else None,
                fitted.audit(has_own | never_labelled) if audit else None,
            )
    if settings.unlabeled == "all" and (count := cluster.count(corpus.label_counts == 0)):
        log.info(f"{counted(count, 'document')} with no label may use every label")
        labelling = replace(labelling, opened=_every_label(corpus))
    return corpus, labelling


def _guessed(
    corpus: Corpus, documents: Bools, guesses: SparseRows, cluster: Cluster
) -> tuple[Int32s, Int64s]:
    sizes = np.diff(guesses.offsets)
    log.info(
        f"guessed labels for {cluster.count(sizes > 0):,} of the"
        f" {counted(cluster.count(documents), 'document')} that had none"
    )
    return _filled(corpus, documents, guesses.columns, guesses.offsets[:-1], sizes)


def _every_label(corpus: Corpus) -> tuple[Int32s, Int64s]:
    every, documents = np.arange(len(corpus.label_names), dtype=np.int32), corpus.label_counts == 0
    cure = f"use {spelled('unlabeled', 'guess')}, or fewer labels with {spelled('min_label_freq')}"
    require_memory(32 * len(every) * int(documents.sum()), cure)
    return _filled(corpus, documents, every, 0, len(every))


def _filled(
    corpus: Corpus, documents: Bools, labels: Int32s, starts: Int64s | int, sizes: Int64s | int
) -> tuple[Int32s, Int64s]:
    """The corpus's labels, with a span of `labels` for each of these documents."""
    every_start, every_size = corpus.label_offsets[:-1].copy(), corpus.label_counts
    every_start[documents], every_size[documents] = len(corpus.labels) + starts, sizes
    return np.concatenate([corpus.labels, labels])[spans(every_start, every_size)], offsets_of(every_size)
