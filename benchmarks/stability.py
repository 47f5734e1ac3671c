"""What several chains buy and cost, whether stability predicts, and what an update keeps and saves."""

import time
from dataclasses import replace

import click
import numpy as np
from scipy.stats import mannwhitneyu

from benchmarks.harness import show
from benchmarks.sizes import NAMES, corpus_split
from plda_cli.core.arrays import Int64s
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Model
from plda_cli.evaluate.perplexity import perplexity
from plda_cli.infer.topics import topic_words
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings
from tests.support import planted

CHAINS = 8
LARGE = 200  # tokens
RECURS, KEPT = 7, 6  # of the 10 most probable words


def fitted(corpus: Corpus, start: Model | None = None, **settings: object) -> tuple[Model, float]:
    """With the processor's seconds on one thread, which leave out reading and writing."""
    began = time.process_time()
    model = train(corpus, Settings(suggester=False, **settings), threads=1, input_model=start).model
    return model, time.process_time() - began


def top_words(model: Model) -> dict[str, set[str]]:
    tops = ({word.text for word in words} for words in topic_words(model, 10, "probability"))
    return dict(zip(model.layout.topic_names, tops, strict=True))


def shared_words(model: Model, other: Model) -> Int64s:
    """For each large topic, the most top words that it shares with one of the same label in the other."""
    theirs = {}
    for name, words in top_words(other).items():
        theirs.setdefault(name.rpartition("/")[0], []).append(words)
    shared = [
        max((len(words & each) for each in theirs.get(name.rpartition("/")[0], [])), default=0)
        for name, words in top_words(model).items()
    ]
    return np.array(shared)[model.topics.tokens >= LARGE]


def synthetic() -> None:
    corpus = planted([2, 4, 8], 3, documents=2000, words=2000)[0]
    shuffled = replace(corpus, words=np.random.default_rng(0).permutation(corpus.words))
    for name, each, target in ("planted topics", corpus, 1), ("the same words shuffled", shuffled, 0):
        mean = fitted(each, chains=CHAINS)[0].topics.stability.mean()
        print(f"synthetic, {name}: mean stability {mean:.2f} (target: near {target})", flush=True)


def chains(name: str, tuning: bool) -> None:
    """Between two samples of 90% of the documents, each with its own seed."""
    corpus, test = corpus_split(name, tuning)
    samples = {
        seed: corpus.select(np.flatnonzero(np.random.default_rng(seed).random(len(corpus)) < 0.9))
        for seed in (1, 2)
    }
    models, recurring, scores, seconds = {}, {}, {}, {}
    for count in 1, CHAINS:
        fits = [fitted(sample, chains=count, random_seed=seed) for seed, sample in samples.items()]
        one, other = models[count] = [model for model, _ in fits]
        recurring[count] = (np.append(shared_words(one, other), shared_words(other, one)) >= RECURS).mean()
        scores[count] = np.mean([perplexity(model, test) for model in (one, other)])
        seconds[count] = np.mean([cost for _, cost in fits])
    gain = recurring[CHAINS] / recurring[1]
    print(
        f"{name}: {recurring[CHAINS]:.1%} of large topics recur with {CHAINS} chains, {recurring[1]:.1%} with"
        f" one: {gain:.2f}x  target 1.25x: {'met' if gain >= 1.25 else 'MISSED'}"
    )
    show(f"{name}, {CHAINS} chains against one", scores[CHAINS], scores[1], "perplexity", 1)
    show(f"{name}, {CHAINS} chains against one", seconds[CHAINS], seconds[1], "s", 1 / 4)
    topics = models[CHAINS][0].topics
    stable = topics.stability[topics.tokens >= LARGE]
    returns = shared_words(models[CHAINS][0], models[1][1]) >= RECURS
    area = mannwhitneyu(stable[returns], stable[~returns]).statistic / (returns.sum() * (~returns).sum())
    print(
        f"{name}: a fresh fit gives back {returns[stable >= 0.75].mean():.0%} of the topics with stability"
        f" 0.75 or more, and {returns[stable <= 0.25].mean():.0%} of those with 0.25 or less;"
        f" ROC area {area:.2f}",
        flush=True,
    )


def update(name: str, tuning: bool) -> None:
    """The last sixth of the documents is a fifth more than the first fit had."""
    corpus, test = corpus_split(name, tuning)
    old = fitted(corpus.select(range(len(corpus) * 5 // 6)))[0]
    (new, seconds), (fresh, fresh_seconds) = fitted(corpus, old), fitted(corpus)
    before, after = top_words(old), top_words(new)
    shared = np.array([len(words & after[topic]) for topic, words in before.items()])
    kept = (shared[old.topics.tokens >= LARGE] >= KEPT).mean()
    verdict = "met" if kept >= 0.9 else "MISSED"
    print(f"{name}: {kept:.1%} of large topics keep their words  target 90%: {verdict}")
    what = f"{name}, an update against a fresh fit"
    show(what, perplexity(new, test), perplexity(fresh, test), "perplexity", 1 / 1.01)
    show(what, seconds, fresh_seconds, "s", 2)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["synthetic", "chains", "update"]), help="Run a part.")
@click.option("--corpus", type=click.Choice(NAMES), multiple=True, default=["20ng", "arxiv"])
@click.option("--tuning", is_flag=True, help="Test on a part of the training documents.")
def main(only: str | None, corpus: tuple[str, ...], tuning: bool) -> None:
    if only in (None, "synthetic"):
        synthetic()
    for part in chains, update:
        for name in corpus if only in (None, part.__name__) else ():
            part(name, tuning)


if __name__ == "__main__":
    main()
