"""PLDP: the counts that it finds, and its perplexity and speed beside PLDA and tomotopy's HDP."""

import time
from collections import defaultdict
from dataclasses import replace

import click
import numpy as np

from benchmarks.harness import plda, same_tokens, show, work_file
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Topics
from plda_cli.evaluate.perplexity import perplexity, perplexity_of_topics
from plda_cli.formats.documents import read_corpus
from plda_cli.formats.model import read_model
from plda_cli.formats.options import ReadOptions
from plda_cli.train.fit import begin, train
from plda_cli.train.loop import Run, run_sweeps
from plda_cli.train.sampler import Sampler
from plda_cli.train.settings import METHODS, Settings
from tests.support import corpus_of, planted

PLANTED = [1, 2, 3, 5, 8, 12]
# Words, the concentration that topics are drawn with (lower is sharper), and latent topics.
SHAPES = [(500, 0.1, 2), (1000, 0.05, 4), (3000, 0.02, 2), (3000, 0.1, 1), (10_000, 0.01, 6)]
FIRST_SEED = 100
POOLS = [1, 2, 5, 12]  # newsgroups behind each label of the test of variety
POOL_DOCUMENTS = 450
TIMED_SWEEPS = 30
CORPORA = {"cvb0": ["reuters21578", "arxiv"], "gibbs": ["reuters21578"]}


def corpora(name: str) -> list[Corpus]:
    return [read_corpus([path], ReadOptions()) for path in same_tokens(name)]


def fitted(corpus: Corpus, method: str, seed: int = 1, **specific: float) -> Topics:
    return train(corpus, Settings("pldp", method, random_seed=seed, **specific), threads=1).model.topics


def recovery(method: str, seeds: int) -> None:
    """Counts topics with 2% of their label's tokens."""
    for words, sharpness, latent in SHAPES:
        errors = []
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            shape = {"documents": 3000, "length": 120, "words": words, "sharpness": sharpness}
            topics = fitted(planted(PLANTED, latent, **shape, seed=seed)[0], method, seed)
            groups = topics.layout.topic_groups
            found = np.bincount(groups, topics.tokens >= 0.02 * np.bincount(groups, topics.tokens)[groups])
            errors.extend(abs(found[[*np.argsort(topics.layout.labels), -1]] - [*PLANTED, latent]))
        exact, near = errors.count(0), errors.count(1)
        print(
            f"recovery by {method}, {words} words, sharpness {sharpness}, {latent} latent:"
            f" {exact} exact, {near} off by 1, {len(errors) - exact - near} by more (target 0)",
            flush=True,
        )


def frequency_and_concentration(method: str) -> None:
    corpus = corpora("reuters21578")[0]
    bands = np.digitize(np.bincount(corpus.labels), [10, 100, 1000])
    for concentration in 0.3, 1.0, 3.0:
        layout = fitted(corpus, method, concentration=concentration).layout
        sizes = layout.sizes[[layout.labels.index(label) for label in corpus.label_names]]
        means = ", ".join(f"{mean:.1f}" for mean in np.bincount(bands, sizes) / np.bincount(bands))
        print(
            f"reuters21578 by {method}, concentration {concentration}: {layout.num_topics} topics,"
            f" {layout.sizes[-1]} latent; mean for labels of 1+, 10+, 100+ and 1000+ documents: {means}",
            flush=True,
        )


def variety(method: str, seeds: int) -> None:
    """Labels with equally many documents of 20ng, pooled from more and more newsgroups."""
    from benchmarks.peers import documents_of

    by_group = defaultdict(list)
    for words, (group,) in documents_of(corpora("20ng")[0]):
        by_group[group].append(words[:100])  # so that the labels have about equally many tokens, too
    sizes = []
    for seed in range(seeds):
        groups = iter(np.random.default_rng(seed).permutation(sorted(by_group)))
        rows = [
            (f"of{pool}", words)
            for pool in POOLS
            for _ in range(pool)
            for words in by_group[next(groups)][: POOL_DOCUMENTS // pool]
        ]
        layout = fitted(corpus_of(rows), method, seed).layout
        sizes.append([layout.sizes[layout.labels.index(f"of{pool}")] for pool in POOLS])
    print(f"20ng by {method}, labels pooled from {POOLS} newsgroups: {np.mean(sizes, 0).round(1)} topics")


def against_plda(name: str, method: str, per_label: tuple[int, ...]) -> None:
    """Whole commands on one thread. PLDA has as many latent topics as each label, and at least 8."""
    training, test, model = same_tokens(name)[0], corpora(name)[1], work_file("pldp.model")

    def run(*options: object) -> tuple[float, float]:
        timing = plda("train", "-i", training, "-o", model, "--method", method, "--num-threads", 1, *options)
        return timing.seconds, perplexity(read_model(str(model)), test)

    seconds, ours = run("--type", "pldp")
    peers = {k: run("--topics-per-label", k, "--latent-topics", max(k, 8)) for k in per_label}
    best = min(peers, key=lambda k: peers[k][1])
    show(
        f"PLDP {name} {method}, against PLDA's best, K = {best}", ours, peers[best][1], "perplexity", 1 / 1.02
    )
    if 16 in peers:
        show(f"PLDP {name} {method}, command against PLDA 16 + 16", seconds, peers[16][0], "s", 1 / 3)


def sweep_seconds(sampler: Sampler, run: Run) -> float:
    """The mean of further sweeps, with all that the loop does between them."""
    run.last = None
    curve, start = len(run.curve), time.perf_counter()
    sampler.sweeps_left = lambda curve_now: 0 if len(curve_now) >= curve + TIMED_SWEEPS else None
    run_sweeps(sampler, run)
    return (time.perf_counter() - start) / TIMED_SWEEPS


def sweep(name: str, method: str) -> None:
    """After the search. In the Gibbs chain, live topics are those with a token, however small."""
    corpus = corpora(name)[0]
    sampler, run = begin(corpus, Settings("pldp", method), 1)[1], Run()
    sampler.start()
    while not sampler.search.done:
        run.last = len(run.curve) + 1
        run_sweeps(sampler, run)
    sweep_seconds(sampler, run)  # the first births
    ours, layout = sweep_seconds(sampler, run), sampler.layout
    live = np.bincount(layout.topic_groups, sampler.engine.totals > 0) if method == "gibbs" else layout.sizes
    *sizes, latent = np.maximum(live, 1).astype(int).tolist()
    settings = Settings(
        "plda", method, label_topics=dict(zip(layout.labels, sizes, strict=True)), latent_topics=latent
    )
    sampler, run = begin(corpus, settings, 1)[1], Run(last=50)
    sampler.start()
    run_sweeps(sampler, run)
    peer = sweep_seconds(sampler, run)
    show(
        f"PLDP {name} {method}, sweep against PLDA's, {int(live.sum())} topics",
        1e3 * ours,
        1e3 * peer,
        "ms",
        1 / 1.5,
    )


def hdp(name: str, peer_sweeps: int) -> None:
    """Time to the perplexity that tomotopy reaches, from our starting count. Loading is left out."""
    import tomotopy

    from benchmarks.lda_peers import BETA, topics_of
    from benchmarks.peers import documents_of, time_sweeps

    corpus, test = (corpus_of(("", words) for words, _ in documents_of(part)) for part in corpora(name))
    start_topics = begin(corpus, Settings("pldp"))[1].layout.num_topics
    model = tomotopy.HDPModel(initial_k=start_topics, eta=BETA, seed=1)
    for words, _ in documents_of(corpus):
        model.add_doc(words)
    model.train(0, workers=1)
    peer = time_sweeps(model, peer_sweeps)
    live = [topic for topic in range(model.k) if model.is_live_topic(topic)]
    flat = topics_of(
        np.rint(np.array([model.get_topic_word_dist(k, normalize=False) for k in live]).T - BETA)
    )
    # Its document prior is not exposed, so it gets the best of a few.
    priors = [flat.alpha, *(mass * flat.tokens / flat.tokens.sum() for mass in (model.alpha, 1, 3))]
    goal = min(
        perplexity_of_topics(replace(flat, alpha=each), list(model.used_vocabs), test) for each in priors
    )
    print(f"tomotopy's HDP on {name}: {len(live)} topics, perplexity {goal:.0f} after {peer_sweeps} sweeps")
    for sweeps in 25, 50, 100, None:
        start = time.perf_counter()
        ours = train(corpus, Settings("pldp", num_iterations=sweeps), threads=1).model
        seconds, reached = time.perf_counter() - start, perplexity(ours, test)
        if reached <= goal or sweeps is None:
            what = f"HDP {name}, {len(ours.curve)} sweeps, perplexity {reached:.0f}"
            show(what, seconds if reached <= goal else float("inf"), peer, "s", 3)
            return


@click.command(help=__doc__)
@click.option(
    "--only",
    type=click.Choice(["recovery", "sizes", "variety", "plda", "sweep", "hdp"]),
    multiple=True,
    help="Run a part.",
)
@click.option("--method", type=click.Choice(METHODS), multiple=True, default=METHODS)
@click.option("--corpus", multiple=True, help="For the part plda, in place of the usual ones.")
@click.option("--per-label", type=int, multiple=True, default=[1, 2, 4, 8, 16], help="PLDA's sizes.")
@click.option("--seeds", default=3, show_default=True)
@click.option("--peer-sweeps", default=200, show_default=True)
def main(
    only: tuple[str, ...],
    method: tuple[str, ...],
    corpus: tuple[str, ...],
    per_label: tuple[int, ...],
    seeds: int,
    peer_sweeps: int,
) -> None:
    def wanted(part: str) -> bool:
        return not only or part in only

    for each in method:
        if wanted("recovery"):
            recovery(each, seeds)
        if wanted("sizes"):
            frequency_and_concentration(each)
        if wanted("variety"):
            variety(each, seeds)
        for name in (corpus or CORPORA[each]) if wanted("plda") else ():
            against_plda(name, each, per_label)
        if wanted("sweep"):
            sweep("reuters21578", each)
    if wanted("hdp"):
        hdp("20ng", peer_sweeps)


if __name__ == "__main__":
    main()
