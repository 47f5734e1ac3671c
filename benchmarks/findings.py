"""Whether findings are right: the coverage of intervals on synthetic text, and borrowing on training text."""

import argparse
import logging
from dataclasses import replace

import numpy as np

from benchmarks.harness import CORPORA
from plda_cli.core.arrays import offsets_of
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Model
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.infer.question import Question
from plda_cli.infer.rows import answer_table
from plda_cli.infer.stream import Inference
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings

WORDS, OWN, LATENT, YEARS = 1000, 4, 2, 10
MEANS, SLOPES = np.array([0.4, 0.3, 0.2, 0.1]), np.array([0.02, -0.02, 0, 0])  # among a label's topics
REAL = "reuters21578.train", "20ng.train", "goemotions.train", "se-robotics.train", "se-travel.train", "arxiv"


def rows(model: Model, corpus: Corpus, **asked: object) -> list[dict]:
    question = Question(**asked)
    return answer_table(Inference.asked(model, question), [corpus], question).dicts()


def true_shares(years: np.ndarray) -> np.ndarray:
    return MEANS + np.outer(years - (YEARS - 1) / 2, SLOPES)


def drawn(
    rng: np.random.Generator, size: int, length: int, concentration: float
) -> tuple[Corpus, np.ndarray]:
    """Two labels with the same trends among their topics, and those topics. Lengths are log-normal."""
    topics = rng.dirichlet(np.full(WORDS, 0.03), 2 * OWN + LATENT)
    years, labels = np.arange(2 * size * YEARS) // 2 % YEARS, np.arange(2 * size * YEARS, dtype=np.int32) % 2
    lengths = np.ceil(length * rng.lognormal(0, 0.5, len(years))).astype(int)
    words = []
    for label, means, tokens in zip(labels, true_shares(years), lengths, strict=True):
        own, latent = rng.dirichlet(means * concentration), rng.dirichlet(np.ones(LATENT))
        part = rng.beta(6, 2)
        mixture = part * own @ topics[label * OWN :][:OWN] + (1 - part) * latent @ topics[-LATENT:]
        words.append(rng.choice(WORDS, tokens, p=mixture))
    ids, vocabulary = list(map(str, range(len(years)))), [f"w{word}" for word in range(WORDS)]
    tokens = np.concatenate(words).astype(np.int32), offsets_of(lengths)
    corpus = Corpus(ids, vocabulary, *tokens, ["a", "b"], labels, np.arange(len(years) + 1))
    return replace(corpus, columns={"year": list(map(str, years))}), topics


def coverage(runs: int = 40) -> None:
    """Each run draws a corpus, trains on it, and asks about the same documents."""
    print("documents a group, tokens, concentration: shares covered, slopes covered")
    for size, length, concentration in (
        (10, 80, 1),
        (30, 80, 1),
        (100, 80, 1),
        (30, 80, 4),
        (30, 20, 1),
        (400, 80, 1),
    ):
        rng, shares, slopes = np.random.default_rng(size), [], []
        for _ in range(runs):
            corpus, topics = drawn(rng, size, length, concentration)
            settings = Settings(topics_per_label=OWN, latent_topics=LATENT, suggester=False)
            model = train(corpus, settings, threads=1).model
            likeness = np.sqrt(model.topics.counts.dense().T) @ np.sqrt(
                topics[:, [int(word[1:]) for word in model.vocabulary]].T
            )
            planted = dict(zip(model.layout.topic_names, likeness.argmax(axis=1), strict=True))
            if len(set(planted.values())) < len(topics):
                continue  # the fit missed a topic, so there is no truth to hold it to
            for label in "ab":
                for row in rows(model, corpus, group_by="year", intervals=True, within=label):
                    truth = true_shares(np.array([int(row["group"])]))[0, planted[row["name"]] % OWN]
                    shares.append(row["low"] <= truth <= row["high"])
                for row in rows(model, corpus, trend="year", within=label):
                    slopes.append(row["low"] <= SLOPES[planted[row["name"]] % OWN] <= row["high"])
        found = f"{np.mean(shares):.1%} of {len(shares)}, {np.mean(slopes):.1%} of {len(slopes)}"
        print(f"{size}, {length}, {concentration}: {found}  target 93 to 97%", flush=True)


def borrowing() -> None:
    """Each half is held out of one model and in the other, so both figures are about the same documents."""
    for name in REAL:
        corpus = read_corpus([CORPORA / f"{name}.tsv.gz"], ReadOptions())
        corpus = replace(corpus, columns={"all": [""] * len(corpus)})
        halves = list(
            map(corpus.select, np.array_split(np.random.default_rng(0).permutation(len(corpus)), 2))
        )
        found = np.zeros(3)
        for own, other in halves, halves[::-1]:
            model = train(own, Settings()).model
            unaware = replace(model, trained=np.empty(0, np.uint32))
            for at, pair in enumerate([(model, own), (model, other), (unaware, own)]):
                found[at] += 50 * rows(*pair, group_by="all", borrowed=True)[0]["borrowed_share"]
        print(
            f"{name}: {found[0]:.1f}% in training, {found[1]:.1f}% held out, {found[2]:.1f}% uncorrected",
            flush=True,
        )


PARTS = {part.__name__: part for part in (coverage, borrowing)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="run only this; repeatable")
    logging.disable(logging.WARNING)
    for part in parser.parse_args().part or PARTS:
        PARTS[part]()
