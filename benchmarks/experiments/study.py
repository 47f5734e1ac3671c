"""The steps of the Makefile that are not a single plda command. Each prints a TSV table."""

import argparse
import os
import shlex
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

FEW_SWEEPS, MANY_SWEEPS = 5, 25
REPEATS = 3

Rows = Iterator[tuple[object, ...]]


def run(plda: str, *arguments: object) -> list[list[str]]:
    """The rows that a plda command prints, without their header."""
    printed = subprocess.check_output([*shlex.split(plda), *map(str, arguments), "--quiet"], text=True)
    return [line.split("\t") for line in printed.splitlines()[1:]]


def scores_in(path: Path) -> dict[str, str]:
    return dict(line.split("\t") for line in path.read_text().splitlines())


def correlations(plda: str, *files: str) -> Rows:
    """Figure 3, from each model's htjs scores."""
    yield "model", "topics", "correlation"
    for path in map(Path, files):
        topics = len(run(plda, "topics", "-m", path.with_suffix(".model")))
        yield path.stem.rstrip("0123456789-"), topics, scores_in(path)["htjs_correlation"]
    yield "tf-idf", "", scores_in(path)["htjs_correlation_tfidf"]
    yield "modelled tags", "", scores_in(path)["htjs_correlation_tags"]


def sweeps(plda: str, corpus: str, tags: str, *sizes: str) -> Rows:
    """Figure 4. The difference between a long and a short run leaves out reading and writing."""

    def seconds(count: int, *options: object) -> float:
        start = time.perf_counter()
        common = "--min-doc-freq", 5, "--method", "cvb0", "--num-threads", 1, "--no-suggester"
        common += "--alpha", 0.01, "--beta", 0.01
        run(plda, "train", "-i", corpus, "-o", os.devnull, "--num-iterations", count, *common, *options)
        return time.perf_counter() - start

    yield "model", "topics", "milliseconds"
    for size in map(int, sizes):
        topics = size * (len(Path(tags).read_text().split()) + 1)
        for model, *options in [
            ("plda", "--keep-labels", tags, "--topics-per-label", size, "--latent-topics", size),
            ("lda", "--type", "lda", "--num-topics", topics),
        ]:
            few, many = (min(seconds(n, *options) for _ in range(REPEATS)) for n in (FEW_SWEEPS, MANY_SWEEPS))
            yield model, topics, round(1000 * (many - few) / (MANY_SWEEPS - FEW_SWEEPS), 1)


def baselines(plda: str, lda: str, *corpora: str) -> Rows:
    """scikit-learn's classifiers on the tokens of a training and a test corpus."""
    import numpy as np
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
    from sklearn.model_selection import GridSearchCV
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    rows = [
        [line.split("\t") for line in Path(path).read_text("utf-8").split("\n")[1:-2]] for path in corpora
    ]
    labels = [[row[1] for row in part] for part in rows]
    texts = [[row[2] for row in part] for part in rows]
    counts = list(map(CountVectorizer(analyzer=str.split).fit(texts[0]).transform, texts))
    shares = [
        np.array([row[2:] for row in run(plda, "infer", "-m", lda, "-i", path, "--by", "topic")], float)
        for path in corpora
    ]
    for name, classifier, features in [
        ("naive Bayes", GridSearchCV(MultinomialNB(), {"alpha": [0.01, 0.03, 0.1, 0.3, 1]}), counts),
        ("lda + linear SVM", LinearSVC(random_state=0), shares),
        (
            "tf-idf linear SVM",
            make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC(random_state=0)),
            counts,
        ),
    ]:
        yield name, round(classifier.fit(features[0], labels[0]).score(features[1], labels[1]), 6)


def accuracies(_plda: str, *files: str) -> Rows:
    yield "task", "model", "accuracy"
    for path in map(Path, files):
        task, model, *_ = path.name.split(".")
        found = scores_in(path)
        yield from (
            (task, *row) for row in (found if model == "baselines" else {model: found["accuracy"]}).items()
        )


if __name__ == "__main__":
    steps = {step.__name__: step for step in (correlations, sweeps, baselines, accuracies)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("--plda", default="plda", help="how to run plda")
    parser.add_argument("arguments", nargs="+")
    given = parser.parse_args()
    for row in steps[given.step](given.plda, *given.arguments):
        print(*row, sep="\t")
