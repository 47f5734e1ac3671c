"""What training stores about topics and labels: planted synonyms found, and the time that it takes."""

import time
from dataclasses import replace

import numpy as np

from benchmarks.harness import CORPORA
from plda_cli.core.arrays import row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.infer.matching import Matcher
from plda_cli.train import fit
from plda_cli.train.describe.synonyms import similar_labels
from plda_cli.train.settings import Settings

PAIRS, TOP = 5, 50
SEEDS = range(100, 120)  # the constants were chosen on others


def with_synonyms(corpus: Corpus, tags: np.ndarray, rng: np.random.Generator) -> Corpus:
    """A random half of each of these tags' documents gets a new tag in its place."""
    twins = np.arange(len(corpus.label_names), dtype=np.int32)
    twins[tags] = len(twins) + np.arange(len(tags))
    labels = np.where(
        (rng.random(len(corpus)) < 0.5)[row_of_each(corpus.label_offsets)],
        twins[corpus.labels],
        corpus.labels,
    )
    return replace(corpus, labels=labels, label_names=[*corpus.label_names, *(f"twin {tag}" for tag in tags)])


def planted_synonyms(name: str) -> None:
    corpus = read_corpus([CORPORA / f"{name}.train.tsv.gz"], ReadOptions())
    uses = np.bincount(corpus.labels)
    for fewest, most in (10, 19), (20, 49), (50, len(corpus)):
        found = []
        for rng in map(np.random.default_rng, SEEDS):
            tags = rng.choice(np.flatnonzero((uses >= fewest) & (uses <= most)), PAIRS, replace=False)
            planted = with_synonyms(corpus, tags, rng)
            documents = Matcher(planted.vocabulary, planted.label_names).match(planted)
            best = {pair[:2] for pair in similar_labels(documents, len(planted.label_names))[:TOP]}
            found.append(sum((tag, len(uses) + at) in best for at, tag in enumerate(tags)))
        print(
            f"{name}, tags on {fewest} to {most} documents: {np.mean(found):.1f} of {PAIRS} found, target 4"
        )


def share_of_training(name: str) -> None:
    corpus = read_corpus([CORPORA / f"{name}.tsv.gz"], ReadOptions())
    described, seconds = fit.described, []

    def timed(*arguments):
        start = time.perf_counter()
        model = described(*arguments)
        seconds.append(time.perf_counter() - start)
        return model

    fit.described, start = timed, time.perf_counter()
    fit.train(corpus, Settings(suggester=False))
    fit.described, whole = described, time.perf_counter() - start
    print(f"{name}: phrases and similar labels take {seconds[0]:.2f} s of training's {whole:.2f} s")


if __name__ == "__main__":
    planted_synonyms("se-travel")
    planted_synonyms("se-robotics")
    share_of_training("20ng.train")
    share_of_training("arxiv")
