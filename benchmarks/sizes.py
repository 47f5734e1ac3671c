"""PLDA's default sizes beside those of version 1.0.0: ghosts, copies, held-out perplexity and time."""

from collections import Counter
from pathlib import Path

import click
import numpy as np

from benchmarks.harness import CORPORA, plda, raw_rows, released, show, work_file
from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Model
from plda_cli.evaluate.perplexity import perplexity
from plda_cli.formats.documents import read_corpus
from plda_cli.formats.model import read_model
from plda_cli.formats.options import ReadOptions
from plda_cli.infer.topics import RANKINGS, topic_words

# How much lower than the released default's the perplexity must be.
LOWER = {"arxiv": 0.08, "reuters21578": 0.08, "20ng": 0.08, "se-robotics": 0.08}
NAMES = [*LOWER, "se-travel", "goemotions", "delicious-mil", "sib200-hi", "goodbooks"]
GHOST_TOKENS, SHARED_BY_COPIES = 20, 7
AS_GIVEN = "--token-regex", r"\S+", "--stopwords", "none"


def raw_split(name: str, tuning: bool = False) -> tuple[Path, Path]:
    """Training and test files. For `tuning`, both come from the training part.

    A corpus with no test file holds out every fifth document, and arxiv every tenth. Goodbooks keeps the
    tags that are on 50 training books to a quarter of them.
    """
    paths = tuple(work_file(f"sizes.{name}.{'tuning.' * tuning}{part}.tsv") for part in ("train", "test"))
    if all(path.exists() for path in paths):
        return paths
    step = 10 if name == "arxiv" else 5

    def parted(rows: list[list[str]]) -> list[list[list[str]]]:
        return [[row for number, row in enumerate(rows, 1) if number % step], rows[step - 1 :: step]]

    has_test = (CORPORA / f"{name}.test.tsv.gz").exists()
    parts = [raw_rows(f"{name}.train"), raw_rows(f"{name}.test")] if has_test else parted(raw_rows(name))
    if name == "goodbooks":
        books = Counter(tag for _, tags, _ in parts[0] for tag in tags.split())
        common = {tag for tag, count in books.items() if 50 <= count <= len(parts[0]) / 4}
        for row in (row for part in parts for row in part):
            row[1] = " ".join(tag for tag in row[1].split() if tag in common)
    for path, rows in zip(paths, parted(parts[0]) if tuning else parts, strict=True):
        path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return paths


def corpus_split(name: str, tuning: bool = False) -> list[Corpus]:
    return [read_corpus([path], ReadOptions()) for path in raw_split(name, tuning)]


def write_tokens(corpus: Corpus, path: Path) -> None:
    labels = np.split(np.array(corpus.label_names, object)[corpus.labels], corpus.label_offsets[1:-1])
    words = np.split(np.array(corpus.vocabulary, object)[corpus.words], corpus.word_offsets[1:-1])
    rows = zip(corpus.ids, map(" ".join, labels), map(" ".join, words), strict=True)
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")


def ghosts_and_copies(model: Model) -> tuple[int, int]:
    """Copies are counted under the ranking of words that gives the most."""
    layout, copies = model.layout, []
    ghosts = (model.topics.tokens < GHOST_TOKENS) & (layout.sizes[layout.topic_groups] > 1)
    for ranking in RANKINGS:
        tops = [{word.text for word in words} for words in topic_words(model, 10, ranking)]
        siblings = (range(*layout.offsets[group : group + 2]) for group in layout.topic_groups)
        copies.append(
            sum(
                any(len(tops[topic] & tops[other]) >= SHARED_BY_COPIES for other in others if other != topic)
                for topic, others in enumerate(siblings)
            )
        )
    return int(ghosts.sum()), max(copies)


def quality(name: str, tuning: bool) -> None:
    """Both versions get today's default tokens. The released model is kept between runs."""
    training, test = corpus_split(name, tuning)
    tokens, ours = work_file("sizes.tokens.tsv"), work_file(f"sizes.{name}.model")
    write_tokens(training, tokens)
    theirs = work_file(f"sizes.{name}.{len(training.words)}.released.model")
    if not theirs.exists():
        released("train", "-i", tokens, *AS_GIVEN, "-o", theirs)
    plda("train", "-i", tokens, *AS_GIVEN, "--no-suggester", "-o", ours)
    models = [read_model(path) for path in (ours, theirs)]
    for whose, model in zip(("ours", "released"), models, strict=True):
        (ghosts, copies), sizes = ghosts_and_copies(model), model.layout.sizes
        met = "met" if ghosts == 0 and copies <= 0.01 * sizes.sum() else "MISSED"
        print(
            f"{name}, {whose}: {sizes.sum()} topics, at most {sizes[:-1].max()} a label, {sizes[-1]} latent;"
            f" {ghosts} ghosts, {copies} copies" + f"  target 0 and 1%: {met}" * (whose == "ours")
        )
    scores = [perplexity(model, test) for model in models]
    show(f"{name}, default sizes against the released", *scores, "perplexity", 1 / (1 - LOWER.get(name, 0)))


def speed(name: str, tuning: bool) -> None:
    """Whole commands, from raw text."""
    command = "train", "-i", raw_split(name, tuning)[0], "-o", work_file("sizes.timed.model")
    runs = {"goodbooks": 1, "arxiv": 2}.get(name, 3)
    seconds = plda(*command, "--no-suggester", repeats=runs).seconds, released(*command, repeats=runs).seconds
    show(
        f"{name}, train --no-suggester against the released", *seconds, "s", 3 if name == "goodbooks" else 0.5
    )


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["quality", "speed"]), help="Run a part.")
@click.option("--corpus", type=click.Choice(NAMES), multiple=True, default=NAMES)
@click.option("--tuning", is_flag=True, help="Test on a part of the training documents.")
def main(only: str | None, corpus: tuple[str, ...], tuning: bool) -> None:
    for part in quality, speed:
        for name in corpus if only in (None, part.__name__) else ():
            part(name, tuning)


if __name__ == "__main__":
    main()
