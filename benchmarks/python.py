"""The Python classes beside the command, scikit-learn and gensim.

python -m benchmarks.python [fit] [latency] [matrix] [matrix-20ng]
"""

import sys
import time
import timeit
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import plda, raw_rows, same_tokens, show, work_file
from plda_cli import LDA, PLDA
from plda_cli.core.arrays import row_of_each
from plda_cli.core.layout import Layout
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.evaluate.perplexity import perplexity_of_topics
from plda_cli.formats.documents import ReadOptions, read_corpus

TOPICS, ALPHA, BETA = 20, 0.1, 0.01
BATCH_PASSES, ONLINE_PASSES = 30, 10  # their defaults of 10 and 1 stop well short of their best


def seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def columns_of(name: str) -> tuple[list[str], list[list[str]]]:
    rows = raw_rows(name)
    return [text for _, _, text in rows], [labels.split() for _, labels, _ in rows]


def fit() -> None:
    for name in "sib200-hi", "reuters21578.train", "20ng.train":
        plain = work_file(f"python.{name}.tsv")
        plain.write_text("".join("\t".join(row) + "\n" for row in raw_rows(name)), encoding="utf-8")
        ours, _ = seconds(partial(PLDA().fit, *columns_of(name)))
        show(f"fit on {name}; the peer is the command", ours, plda("train", "-i", plain).seconds, "s", 1)


def latency() -> None:
    model = PLDA().fit(*columns_of("reuters21578.train"))
    texts = [[" ".join(text.split()[:30])] for text in columns_of("reuters21578.test")[0][:300]]
    for method in model.predict_proba, model.predict, model.transform:
        typical = np.median([min(timeit.repeat(partial(method, text), number=1, repeat=3)) for text in texts])
        target = 1 if method == model.predict_proba else None
        show(f"{method.__name__} on 30 words of Reuters; the peer is 1 ms", typical * 1e3, 1, "ms", target)


def matrix(name: str = "reuters21578") -> None:
    """One thread each, the same counts and fixed priors, and one scorer of held-out perplexity."""
    from gensim.matutils import Sparse2Corpus
    from gensim.models import LdaModel
    from scipy import sparse
    from sklearn.decomposition import LatentDirichletAllocation
    from threadpoolctl import threadpool_limits

    training, test = (read_corpus([path], ReadOptions()) for path in same_tokens(name))
    words, shape = training.vocabulary, (len(training), len(training.vocabulary))
    places = row_of_each(training.word_offsets), training.words
    counts = sparse.csr_matrix((np.ones(len(training.words)), places), shape)

    def perplexity(weights: np.ndarray) -> float:
        table = SparseRows.from_dense(np.rint((weights.T - BETA).clip(0) * COUNT_UNIT).astype(np.int64))
        return perplexity_of_topics(
            Topics(Layout([], np.array([TOPICS])), table, np.full(TOPICS, ALPHA), BETA), words, test
        )

    def scikit_learn() -> np.ndarray:
        priors = {"doc_topic_prior": ALPHA, "topic_word_prior": BETA}
        return (
            LatentDirichletAllocation(TOPICS, max_iter=BATCH_PASSES, random_state=1, **priors)
            .fit(counts)
            .components_
        )

    def gensim() -> np.ndarray:
        bags = list(Sparse2Corpus(counts, documents_columns=False))
        priors = {"alpha": [ALPHA] * TOPICS, "eta": BETA}
        model = LdaModel(
            bags,
            TOPICS,
            dict(enumerate(words)),
            passes=ONLINE_PASSES,
            eval_every=None,
            random_state=1,
            **priors,
        )
        return model.state.get_lambda()

    with threadpool_limits(1):
        for peer in scikit_learn, gensim:
            theirs, weights = seconds(peer)
            goal, reached, sweeps = perplexity(weights), np.inf, 1
            while reached > goal:
                sweeps += 1 + sweeps // 5
                model = LDA(num_topics=TOPICS, alpha=ALPHA, beta=BETA, num_iterations=sweeps, n_jobs=1)
                ours, _ = seconds(partial(model.fit, counts, vocabulary=words))
                tokens = np.array([row["tokens"] for row in model.topics(1)])
                reached = perplexity(model.components_ * (tokens + len(words) * BETA)[:, None])
            show(
                f"{name}: {peer.__name__}'s {goal:.0f}; ours {reached:.0f} in {sweeps} sweeps",
                ours,
                theirs,
                "s",
                50,
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    PARTS = {"fit": fit, "latency": latency, "matrix": matrix, "matrix-20ng": partial(matrix, "20ng")}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
