"""Plain LDA to equal perplexity, Labeled LDA per sweep, and Gibbs sampling on two threads."""

import json
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import plda, same_tokens, show, work_file
from benchmarks.lda_peers import ALPHA, BETA, PEERS, mallet_sweeps
from plda_cli.core.corpus import Corpus
from plda_cli.evaluate.perplexity import perplexity_of_topics
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.formats.model import read_model
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings

PEER_SWEEPS = 300
TRIES = 9  # of our command, each with a quarter more sweeps than the last
TARGETS = {20: 4, 100: 10, 1000: 6}
PARTS = ("perplexity", "labeled", "threads")


def peer_results(training: Path, test: Corpus, topics: int, peers: str) -> tuple[float, float]:
    """The least seconds and the least perplexity among the peers. Full runs are remembered."""
    record = work_file(f"{training.name}.lda{topics}.json")
    known = json.loads(record.read_text()) if record.exists() else {}
    to_run = [name for name in PEERS if peers != "kept" or name not in known]
    if peers in PEERS:
        to_run = [peers]
    for name in to_run:
        seconds, fitted, vocabulary = PEERS[name](training, topics, PEER_SWEEPS)
        known[name] = {"seconds": seconds, "perplexity": perplexity_of_topics(fitted, vocabulary, test)}
        record.write_text(json.dumps(known))
    for name in PEERS:
        if name in known:
            seconds, perplexity = known[name]["seconds"], known[name]["perplexity"]
            when = "this run" if name in to_run else "an earlier run"
            print(f"  {name}, {PEER_SWEEPS} sweeps in {when}: {seconds:.1f} s, perplexity {perplexity:.1f}")
        else:
            print(f"  {name}: no full run")
    timed = known if peers == "kept" else to_run
    return min(known[name]["seconds"] for name in timed), min(run["perplexity"] for run in known.values())


def time_to_perplexity(name: str, topics: int, peers: str, first: int | None, more: list[str]) -> None:
    print(f"LDA, {name}, {topics} topics", flush=True)
    training, held_out = same_tokens(name)
    test, output = read_corpus([held_out], ReadOptions()), work_file("lda.model")
    peer_seconds, goal = peer_results(training, test, topics, peers)
    options = "--type", "lda", "--num-topics", topics, "--alpha", ALPHA, "--beta", BETA, "--num-threads", 1
    options += tuple(more)
    first = first or (60 if topics >= 1000 else 24)
    for sweeps in (round(first * 1.25**step) for step in range(TRIES)):
        seconds = plda("train", "-i", training, *options, "--num-iterations", sweeps, "-o", output).seconds
        model = read_model(str(output))
        perplexity = perplexity_of_topics(model.topics, model.vocabulary, test)
        used = model.settings["method"]
        print(f"  ours, {sweeps} sweeps of {used}: {seconds:.2f} s, perplexity {perplexity:.1f}", flush=True)
        if perplexity <= goal:
            measure = f"LDA {name}, {topics} topics: whole command to perplexity {goal:.0f}"
            show(measure, seconds, peer_seconds, "s", TARGETS.get(topics))
            return
        if seconds > peer_seconds / 2:
            break
    print(f"  MISSED: perplexity {goal:.1f} was not reached")


def gibbs_sweeps(corpus: Corpus, sweeps: int, threads: int = 1, **options: object) -> np.ndarray:
    """Nanoseconds per token of each sweep after the first."""
    settings = Settings(method="gibbs", alpha=ALPHA, beta=BETA, num_iterations=sweeps + 1, **options)
    ends = []
    train(corpus, settings, threads=threads, watch=lambda run: ends.append(time.perf_counter()))
    return np.diff(ends) / len(corpus.words) * 1e9


def labeled_lda() -> None:
    training, _ = same_tokens("reuters21578")
    corpus = read_corpus([training], ReadOptions())
    peer = mallet_sweeps("LabeledLDA", training, PEER_SWEEPS, "--alpha", ALPHA) / PEER_SWEEPS
    ours = gibbs_sweeps(corpus, PEER_SWEEPS, kind="labeled-lda", suggester=False).mean()
    show(
        "Labeled LDA reuters21578: Gibbs sweep, against MALLET",
        ours,
        peer / len(corpus.words) * 1e9,
        "ns/token",
        3,
    )


def two_threads(name: str) -> None:
    corpus = read_corpus([same_tokens(name)[0]], ReadOptions())
    sweeps = max(5, 20_000_000 // len(corpus.words))
    for model, options in (
        ("PLDA 8 + 8", {"topics_per_label": 8, "latent_topics": 8, "suggester": False}),
        ("LDA 100", {"kind": "lda", "num_topics": 100}),
        ("LDA 1000", {"kind": "lda", "num_topics": 1000}),
    ):
        two, one = (np.median(gibbs_sweeps(corpus, sweeps, threads, **options)) for threads in (2, 1))
        show(f"{model}, {name}: median sweep, 2 threads against 1", two, one, "ns/token", 1.6)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(PARTS), multiple=True, default=PARTS, help="Run only these parts.")
@click.option("--corpus", multiple=True, default=("20ng", "arxiv"), show_default=True)
@click.option("--topics", type=int, multiple=True, default=tuple(TARGETS), show_default=True)
@click.option(
    "--peers",
    type=click.Choice(["both", *PEERS, "kept"]),
    default="both",
    show_default=True,
    help="Whose 300 sweeps to run and time: both, or the one named; the other's perplexity"
    " counts if an earlier run left it. `kept` takes times from earlier runs too.",
)
@click.option("--sweeps", type=int, help="Sweeps of our first try.  [default: 24; from 1000 topics, 60]")
@click.option("--options", default="", help="Further options of our command, such as '--method gibbs'.")
def main(
    only: tuple[str, ...],
    corpus: tuple[str, ...],
    topics: tuple[int, ...],
    peers: str,
    sweeps: int | None,
    options: str,
) -> None:
    if "labeled" in only:
        labeled_lda()
    for name in corpus:
        if "threads" in only:
            two_threads(name)
        for count in topics if "perplexity" in only else ():
            time_to_perplexity(name, count, peers, sweeps, options.split())


if __name__ == "__main__":
    main()
