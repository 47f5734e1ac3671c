"""The corpora of the benchmark of suggestions, and the peers' scores on them, which are kept between runs.

Needs scikit-learn, omikuji and fasttext-wheel. Peers get plda's own tokens, and one thread.
"""

import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import CORPORA, raw_rows, work_file
from plda_cli.formats.documents import corpus_of_texts

NAMES = ["reuters21578", "20ng", "arxiv", "se-robotics", "se-travel", "goemotions", "delicious-mil"]
NAMES += ["sib200-hi", "goodbooks"]
Rows = list[tuple[str, list[str], str]]


@dataclass(frozen=True)
class Split:
    name: str
    train: Rows
    test: Rows  # those that have a label of the training part, with only such labels
    labels: list[str]
    unlabelled: Rows  # of the test part, which had no label at all

    def file(self, part: str) -> Path:
        path = work_file(f"suggesting.{self.name}.{part}.tsv")
        return path if path.exists() else write_rows(getattr(self, part), path)

    def matrix(self, rows: Rows) -> np.ndarray:
        numbers, found = (
            {label: at for at, label in enumerate(self.labels)},
            np.zeros((len(rows), len(self.labels)), bool),
        )
        for row, (_, labels, _) in zip(found, rows, strict=True):
            row[[numbers[label] for label in labels]] = True
        return found


def write_rows(rows: Rows, path: Path) -> Path:
    path.write_text("".join(f"{id_}\t{' '.join(labels)}\t{text}\n" for id_, labels, text in rows), "utf-8")
    return path


@cache
def split_of(name: str) -> Split:
    """A corpus with no test file holds out every fifth document, and arxiv every tenth.

    goodbooks keeps the tags that are on 50 training books to a quarter of them, and goodbooks-all every tag.
    """
    if (CORPORA / f"{name}.test.tsv.gz").exists():
        train, test = raw_rows(f"{name}.train"), raw_rows(f"{name}.test")
    else:
        rows, step = raw_rows(name.removesuffix("-all")), 10 if name == "arxiv" else 5
        train, test = [row for number, row in enumerate(rows) if number % step], rows[::step]
    uses = Counter(label for _, labels, _ in train for label in set(labels.split()))
    kept = {label for label, count in uses.items() if name != "goodbooks" or 50 <= count <= len(train) / 4}
    parts = [
        [(id_, sorted(kept & set(labels.split())), text) for id_, labels, text in part]
        for part in (train, test)
    ]
    unlabelled = [(id_, [], text) for id_, labels, text in test if not labels]
    return Split(name, parts[0], [row for row in parts[1] if row[1]], sorted(kept), unlabelled)


def r_precision(scores: np.ndarray, truth: np.ndarray) -> float:
    wanted = truth.sum(axis=1, keepdims=True)
    hits = np.take_along_axis(truth, np.argsort(-scores, axis=1, kind="stable"), axis=1)
    return float(((hits & (np.arange(truth.shape[1]) < wanted)).sum(axis=1) / wanted[:, 0]).mean())


def micro_f1(predicted: np.ndarray, truth: np.ndarray) -> float:
    return float(2 * (predicted & truth).sum() / (predicted.sum() + truth.sum()))


def _tokens(split: Split, stop_words: bool) -> tuple[Any, int]:
    texts = [text for _, _, text in split.train + split.test]
    return corpus_of_texts(texts, stop_list=[] if stop_words else None), len(split.train)


def _features(split: Split, stop_words: bool = False) -> tuple[Any, Any]:
    """Sublinear tf-idf."""
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import TfidfTransformer

    corpus, cut = _tokens(split, stop_words)
    counts = csr_matrix((np.ones(len(corpus.words)), corpus.words, corpus.word_offsets))
    counts.sum_duplicates()
    counts = counts[:, counts[:cut].getnnz(axis=0) > 0]
    weighting = TfidfTransformer(sublinear_tf=True).fit(counts[:cut])
    return weighting.transform(counts[:cut]), weighting.transform(counts[cut:])


def svm(split: Split) -> dict[str, float]:
    """The better of keeping stop words and not. Its sets are the labels over 0, and always the first."""
    from sklearn.svm import LinearSVC

    truth, runs = split.matrix(split.test), []
    for stop_words in False, True:
        train, test = _features(split, stop_words)
        scores = np.column_stack(
            [
                LinearSVC(tol=0.1, dual=True, random_state=1).fit(train, own).decision_function(test)
                for own in split.matrix(split.train).T
            ]
        )
        predicted = (scores == scores.max(axis=1, keepdims=True)) | (scores > 0)
        runs.append({"r_precision": r_precision(scores, truth), "micro_f1": micro_f1(predicted, truth)})
    return {measure: max(run[measure] for run in runs) for measure in runs[0]}


def omikuji(split: Split) -> dict[str, float]:
    """With Bonsai's settings. Its seconds include making the features."""
    import omikuji as engine

    start, path = time.perf_counter(), work_file("suggesting.omikuji.txt")
    (train, test), labels = _features(split), split.matrix(split.train)
    making = time.perf_counter() - start
    with path.open("w") as lines:
        print(*train.shape, len(split.labels), file=lines)
        for own, row in zip(labels, _pairs(train), strict=True):
            print(
                ",".join(map(str, np.flatnonzero(own))),
                *(f"{at}:{value:.5f}" for at, value in row),
                file=lines,
            )
    settings = engine.Model.default_hyper_param()
    settings.cluster_balanced, settings.cluster_k, settings.max_depth = False, 100, 3
    start = time.perf_counter()
    model = engine.Model.train_on_data(str(path), settings, n_threads=1)
    training = time.perf_counter() - start
    rows, truth = _pairs(test), split.matrix(split.test)
    start = time.perf_counter()
    for row in rows:
        model.predict(row, top_k=3)
    predicting = time.perf_counter() - start
    scores = np.zeros(truth.shape)
    for own, row in zip(scores, rows, strict=True):
        for label, score in model.predict(row, top_k=100):
            own[label] = score
    share = len(rows) / (len(rows) + train.shape[0])
    seconds = {"train": training + making * (1 - share), "predict": predicting + making * share}
    return {"r_precision": r_precision(scores, truth), **seconds}


def _pairs(matrix: Any) -> list[list[tuple[int, float]]]:
    pairs = list(zip(matrix.indices.tolist(), matrix.data.tolist(), strict=True))
    return [
        sorted(pairs[start:stop]) for start, stop in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True)
    ]


def fasttext(split: Split) -> dict[str, float]:
    """25 epochs, or 100 on small corpora, at rate 0.5."""
    import fasttext as engine

    corpus, cut = _tokens(split, False)
    words = np.array(corpus.vocabulary, object)[corpus.words]
    texts = [" ".join(own) for own in np.split(words, corpus.word_offsets[1:-1])]
    path = work_file("suggesting.fasttext.txt")
    with path.open("w", encoding="utf-8") as lines:
        for own, text in zip(split.matrix(split.train), texts, strict=False):
            print(*(f"__label__{label}" for label in np.flatnonzero(own)), text, file=lines)
    model = engine.train_supervised(str(path), epoch=25 if cut > 5000 else 100, lr=0.5, thread=1, verbose=0)
    scores = np.zeros((len(split.test), len(split.labels)))
    for own, labels in zip(scores, model.predict(texts[cut:], k=100)[0], strict=True):
        own[[int(label.removeprefix("__label__")) for label in labels]] = np.arange(len(labels), 0, -1)
    return {"r_precision": r_precision(scores, split.matrix(split.test))}


def kept(peer: Callable[[Split], dict[str, float]], name: str, again: bool = False) -> dict[str, float]:
    path = work_file(f"suggesting.{name}.{peer.__name__}.json")
    if again or not path.exists():
        path.write_text(json.dumps(peer(split_of(name))))
    return json.loads(path.read_text())
