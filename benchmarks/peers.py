"""tomotopy on our tokens."""

import time
from typing import Any

import numpy as np
import tomotopy

from plda_cli.core.corpus import Corpus
from plda_cli.core.layout import Layout
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.core.sparse import SparseRows


def documents_of(corpus: Corpus) -> list[tuple[list[str], list[str]]]:
    """(tokens, labels) of each document that has tokens."""
    words = [corpus.vocabulary[word] for word in corpus.words.tolist()]
    labels = [corpus.label_names[label] for label in corpus.labels.tolist()]
    word_at, label_at = corpus.word_offsets.tolist(), corpus.label_offsets.tolist()
    return [
        (words[word_at[row] : word_at[row + 1]], labels[label_at[row] : label_at[row + 1]])
        for row in range(len(corpus))
        if word_at[row] < word_at[row + 1]
    ]


def tomotopy_plda(corpus: Corpus, per_label: int, latent: int, alpha: float = 0.1, beta: float = 0.01) -> Any:
    """Ready for its first sweep, with fixed priors."""
    model = tomotopy.PLDAModel(
        latent_topics=latent, topics_per_label=per_label, alpha=alpha, eta=beta, seed=1
    )
    for words, labels in documents_of(corpus):
        model.add_doc(words, labels=labels)
    model.optim_interval = 0
    model.train(0, workers=1)
    return model


def time_sweeps(model: Any, sweeps: int) -> float:
    """Seconds that a tomotopy model takes for so many sweeps on one thread."""
    start = time.perf_counter()
    model.train(sweeps, workers=1)
    return time.perf_counter() - start


def tomotopy_topics(model: Any) -> tuple[Topics, list[str]]:
    """An LDA or PLDA model's counts and vocabulary, for our scorer."""
    labels = list(getattr(model, "topic_label_dict", []))
    per_label = getattr(model, "topics_per_label", 0)
    layout = Layout(labels, np.array([per_label] * len(labels) + [model.k - per_label * len(labels)]))
    weights = np.array([model.get_topic_word_dist(topic, normalize=False) for topic in range(model.k)])
    counts = SparseRows.from_dense(np.rint(weights.T - model.eta).astype(np.int64) * COUNT_UNIT)
    return Topics(layout, counts, np.array(model.alpha, float), model.eta), list(model.used_vocabs)
