"""Training beside version 1.0.0: whole commands with given sizes and no suggester, scored on held-out text.

python -m benchmarks.against_release [small] [arxiv] [pldp] [crowded] [million] [answers] [four_million]
"""

import sys
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.dissertations import MILLION, blocks_of_text, held_out, imported
from benchmarks.harness import plda, released, same_tokens, show, work_file
from benchmarks.peers import time_sweeps, tomotopy_plda, tomotopy_topics
from plda_cli.evaluate.perplexity import perplexity, perplexity_of_topics
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.formats.model import read_model

SIZES = "--topics-per-label", 8, "--latent-topics", 8
FIXED = "--alpha", 0.1, "--beta", 0.01, "--num-threads", 1
GIB = 2**30


def for_both(name: str) -> tuple[Path, Path]:
    """The training corpus as the release imports it, which both versions read, and the test corpus."""
    training, test = same_tokens(name)
    path = work_file(f"{name}.released")
    if not path.exists():
        released(
            "import", "-i", f"{training}.tsv", "--token-regex", r"\S+", "--stopwords", "none", "-o", path
        )
    return path, test


def compare(name: str, training: Path, test: Path, *options: object, target: float) -> None:
    models = work_file(f"{training.name}.new.model"), work_file(f"{training.name}.old.model")
    ours = plda("train", "-i", training, *options, "--no-suggester", "-o", models[0])
    theirs = released("train", "-i", training, *options, "-o", models[1])
    documents = read_corpus([test], ReadOptions())
    show(f"{name}: whole command", ours.seconds, theirs.seconds, "s", target)
    show(f"{name}: peak memory", ours.peak_bytes / GIB, theirs.peak_bytes / GIB, "GiB")
    show(f"{name}: perplexity", *(perplexity(read_model(path), documents) for path in models), "", 1 / 1.01)


def small() -> None:
    """Each version gets the fewest sweeps in which it reaches the perplexity of tomotopy's 200."""
    for name in "20ng", "reuters21578":
        (training, test), model = for_both(name), work_file("small.model")
        documents = read_corpus([test], ReadOptions())
        peer = tomotopy_plda(read_corpus([training], ReadOptions()), 8, 8)
        peer_seconds = time_sweeps(peer, 200)
        goal, seconds = perplexity_of_topics(*tomotopy_topics(peer), documents), []
        for run, own in (plda, ["--no-suggester"]), (released, []):
            for sweeps in count(5):
                call = "train", "-i", training, *SIZES, *FIXED, *own, "-o", model, "--num-iterations", sweeps
                run(*call)
                if perplexity(read_model(model), documents) <= goal:
                    break
            seconds.append(run(*call, repeats=7).seconds)
            print(f"  {run.__name__}: {sweeps} sweeps to perplexity {goal:.0f}")
        show(f"{name}: whole command", *seconds, "s", 1.3)
        show(f"{name}: against tomotopy's sweeps", seconds[0], peer_seconds, "s", 100)


def arxiv() -> None:
    compare("arxiv, 8 + 8", *for_both("arxiv"), *SIZES, target=2)


def pldp() -> None:
    compare("arxiv, PLDP", *for_both("arxiv"), "--type", "pldp", target=2)


def crowded_file() -> Path:
    """Synthetic: 1,000 documents of 20 tokens, each with 200 of 400 labels."""
    rng, path = np.random.default_rng(0), work_file("crowded.tsv")
    with path.open("w") as file:
        for number in range(1000):
            labels = " ".join(f"l{label}" for label in rng.choice(400, 200, replace=False))
            print(number, labels, " ".join(f"w{w % 5000}" for w in rng.zipf(1.2, 20)), sep="\t", file=file)
    return path


def crowded() -> None:
    path = crowded_file()
    compare("200 labels a document, PLDP (perplexity in training)", path, path, "--type", "pldp", target=10)


def million() -> None:
    compare("the synthetic million", imported(MILLION, released), held_out(5000), *SIZES, target=2.5)


def answers() -> None:
    """On the models that `million` left."""
    documents = work_file("hundred.tsv")
    documents.write_text("".join(next(blocks_of_text(100))))
    stem = imported(MILLION, released).name
    for command in ["topics"], ["infer", "--top", 3, "-i", documents]:
        ours = plda(*command, "-m", work_file(f"{stem}.new.model"), repeats=3)
        theirs = released(*command, "-m", work_file(f"{stem}.old.model"), repeats=3)
        show(f"{command[0]} with the million's model", ours.seconds, theirs.seconds, "s", 3)
        show(f"{command[0]}: peak memory", ours.peak_bytes / GIB, theirs.peak_bytes / GIB, "GiB", 3)


def four_million() -> None:
    """The release cannot hold it."""
    run = plda("train", "-i", imported(4 * MILLION), *SIZES, "--no-suggester", "-o", work_file("four.model"))
    print(f"four million synthetic documents: {run.seconds:.0f} s, {run.peak_bytes / GIB:.1f} GiB")


if __name__ == "__main__":
    parts = small, arxiv, pldp, crowded, million, answers, four_million
    for chosen in sys.argv[1:] or [part.__name__ for part in parts]:
        {part.__name__: part for part in parts}[chosen]()
