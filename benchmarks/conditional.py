"""Conditional LDA: speed against tomotopy, and accuracy against the usual classifiers.

`speed` and `memory` take seconds. `pairs`, `all` and `reuters` measure accuracy on the test files.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from benchmarks.harness import plda, same_tokens, show, timed, work_file
from plda_cli.core.arrays import row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.infer.matching import Documents, Matcher
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings

RELIGION = "alt.atheism", "talk.religion.misc"
PAIRS = [
    RELIGION,
    ("comp.sys.ibm.pc.hardware", "comp.sys.mac.hardware"),
    ("comp.graphics", "comp.windows.x"),
    ("talk.politics.guns", "talk.politics.misc"),
    ("soc.religion.christian", "talk.religion.misc"),
]
TOPICS = 8
OURS = {
    "default": {},
    "chains": {"chains": 8},
    "paper": {"variant": "paper"},
    "learned-t": {"learn_transform": True},
}
METHODS = ["bayes", "svm", "lda", *OURS]
ESTIMATE = """
import psutil, sys
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.train.fit import begin
from plda_cli.train.settings import Settings
settings = Settings("conditional", chains=int(sys.argv[2]))
_, sampler = begin(read_corpus(sys.argv[1:2], ReadOptions()), settings)
print(psutil.Process().memory_info().rss, sampler.bytes_needed(), file=sys.stderr)
"""


@cache
def corpora(name: str) -> list[Corpus]:
    parts = (read_corpus([str(path)], ReadOptions()) for path in same_tokens(name, 2))
    return [part.select(np.flatnonzero(part.label_counts == 1)) for part in parts]


def split(name: str, groups: tuple[str, ...] | None) -> Iterator[Corpus]:
    """The training and test documents that have just one label, of these or of all that training has."""
    training = corpora(name)[0]
    groups = groups or tuple(np.array(training.label_names)[training.labels])
    for corpus in corpora(name):
        part = corpus.select(np.flatnonzero(np.isin(np.array(corpus.label_names)[corpus.labels], groups)))
        (words, tokens), (used, labels) = (
            np.unique(ids, return_inverse=True) for ids in (part.words, part.labels)
        )
        yield replace(
            part,
            vocabulary=[part.vocabulary[word] for word in words],
            words=tokens.astype(np.int32),
            label_names=[part.label_names[label] for label in used],
            labels=labels.astype(np.int32),
        )


def speed(sweeps: int) -> None:
    from benchmarks.peers import time_sweeps, tomotopy_plda

    lines = same_tokens("20ng", 2)[0].read_text(encoding="utf-8").splitlines(keepends=True)
    path = work_file("religion.train")
    kept = (line for line in lines if line.startswith("#") or line.split("\t")[1] in RELIGION)
    path.write_text("".join(kept), encoding="utf-8")
    peer = time_sweeps(tomotopy_plda(read_corpus([str(path)], ReadOptions()), TOPICS, TOPICS), sweeps)
    command = "train", "--type", "conditional", "--topics-per-label", TOPICS, "--num-threads", 1, "-i", path
    usual, fine = (
        plda(*command, "--lambda-steps", steps, "-o", os.devnull, repeats=2).seconds for steps in (10, 20)
    )
    show("religion pair: whole command, against 1,000 tomotopy sweeps", usual, peer * 1000 / sweeps, "s", 1)
    show("a grid twice as fine, against twice the usual command", fine, 2 * usual, "s", 1)


def memory() -> None:
    """The estimate that a run is refused by, beside what the command takes on top of its prepared corpus."""
    path = same_tokens("20ng", 2)[0]
    for chains in 1, 8:
        held, estimate = map(int, timed(sys.executable, "-c", ESTIMATE, path, chains).messages.split()[-2:])
        options = "--type", "conditional", "--chains", chains, "--num-threads", 1
        used = plda("train", *options, "-i", path, "-o", os.devnull).peak_bytes - held
        verdict = "met" if abs(estimate / used - 1) <= 0.25 else "MISSED"
        print(f"{chains} chains: {estimate >> 20} MiB estimated, {used >> 20} used; within 25%: {verdict}")


def conditional(options: dict[str, Any], training: Corpus, test: Corpus, seed: int) -> Any:
    model = train(training, Settings("conditional", random_seed=seed, **options), threads=1).model
    return answers_for(model, False).label_shares(matcher_for(model).match(test)).dense().argmax(axis=1)


def matched(training: Corpus, corpus: Corpus) -> Documents:
    return Matcher(training.vocabulary, sorted(training.label_names)).match(corpus)


def baseline(method: str, training: Corpus, test: Corpus, seed: int) -> Any:
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.model_selection import GridSearchCV
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer
    from sklearn.svm import LinearSVC

    parts = matched(training, training), matched(training, test)
    if method == "lda":  # with as many topics as the conditional model has
        topics = (len(training.label_names) + 1) * TOPICS
        model = train(training, Settings("lda", num_topics=topics, random_seed=seed), threads=1).model
        answers, matcher = answers_for(model, False), matcher_for(model)
        features = [np.sqrt(answers.topic_shares(matcher.match(each)).dense()) for each in (training, test)]
    else:
        features = [
            csr_matrix(
                (np.ones(len(part.words)), (row_of_each(part.word_offsets), part.words)),
                (len(part), len(training.vocabulary)),
            )
            for part in parts
        ]
    classifier = {
        "bayes": GridSearchCV(MultinomialNB(), {"alpha": [0.003, 0.01, 0.03, 0.1, 0.3, 1]}),
        # With the damping that we give ourselves: 1 + log(count), and documents of equal length.
        "svm": make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC(random_state=seed)),
        "lda": make_pipeline(Normalizer(), LinearSVC(random_state=seed)),
    }[method]
    return classifier.fit(features[0], parts[0].labels).predict(features[1])


def accuracy(name: str, groups: tuple[str, ...] | None, methods: list[str], seeds: int) -> None:
    training, test = split(name, groups)
    truth = matched(training, test).labels
    print(f"{' against '.join(groups or [name])}: {len(test):,} test documents")
    for method in methods:
        predict: Callable[..., Any] = (
            partial(conditional, OURS[method]) if method in OURS else partial(baseline, method)
        )
        runs = 1 if method in ("bayes", "svm") else seeds
        scores = [100 * np.mean(predict(training, test, seed + 1) == truth) for seed in range(runs)]
        spread = f" ± {np.std(scores, ddof=1):.1f} over {runs} seeds" if runs > 1 else ""
        print(f"  {method:<10} {np.mean(scores):.1f}%{spread}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", nargs="?", choices=["speed", "memory", "pairs", "all", "reuters"], default="speed"
    )
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sweeps", type=int, default=1000, help="of tomotopy; fewer are scaled to 1,000")
    arguments = parser.parse_args()
    if arguments.part == "speed":
        speed(arguments.sweeps)
    elif arguments.part == "memory":
        memory()
    else:
        for groups in PAIRS if arguments.part == "pairs" else [None]:
            accuracy(
                "reuters21578" if arguments.part == "reuters" else "20ng",
                groups,
                arguments.methods,
                arguments.seeds,
            )


if __name__ == "__main__":
    main()
