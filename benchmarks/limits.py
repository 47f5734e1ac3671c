"""How close a CVB0 sweep comes to what memory and arithmetic allow: one thread, 8 + 8 topics."""

import timeit
from collections.abc import Callable

import numpy as np

from benchmarks.dissertations import imported
from benchmarks.harness import same_tokens
from plda_cli.core.corpus import Corpus
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.train.fit import begin
from plda_cli.train.settings import Settings


def started(corpus: Corpus):
    settings = Settings(method="cvb0", topics_per_label=8, latent_topics=8, suggester=False)
    sampler = begin(corpus, settings, threads=1)[1]
    sampler.start()
    return sampler


def nanoseconds_per_line(work: Callable[[], object], sampler, repeats: int) -> float:
    lines = sampler.tiles.cuts[:, -1, 0] @ sampler.tiles.descriptions[:, 2]
    return min(timeit.repeat(work, number=1, repeat=repeats)) / lines * 1e9


def measure(name: str, corpus: Corpus) -> None:
    sampler = started(corpus)
    shares, table = sampler.counts.responsibilities, sampler.counts.arrays()["word_counts"].view(np.uint32)

    def only_move_the_bytes() -> None:
        """Once for the responsibilities and records; twice for the table, which is also published."""
        for array in shares, table, table:
            np.bitwise_or(array, 0, out=array)
        for records, *_ in sampler.tiles.entries:
            records.max()

    sweep, memory = (nanoseconds_per_line(work, sampler, 5) for work in (sampler.update, only_move_the_bytes))
    print(
        f"{name}: {sweep:.2f} ns for each entry's eight topics; streaming its arrays alone takes {memory:.2f}"
    )


def in_cache() -> None:
    """Few words in many documents, so that everything stays in cache and only arithmetic is left."""
    documents, words = 300, 256
    corpus = Corpus(
        [str(number) for number in range(documents)],
        [str(number) for number in range(words)],
        np.tile(np.arange(words, dtype=np.int32), documents),
        np.arange(documents + 1) * words,
        ["label"],
        np.zeros(documents, np.int32),
        np.arange(documents + 1),
    )
    sampler = started(corpus)
    print(
        f"in cache: {nanoseconds_per_line(sampler.update, sampler, 200):.2f} ns for each entry's eight topics"
    )


if __name__ == "__main__":
    in_cache()
    measure("20ng", read_corpus([same_tokens("20ng")[0]], ReadOptions()))
    measure("100,000 synthetic dissertations", read_corpus([imported(100_000)], ReadOptions()))
