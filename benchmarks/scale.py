"""A million synthetic dissertation abstracts with 8 + 8 topics and no suggester, on one machine and over MPI.

python -m benchmarks.scale [sweeps] [growth] [threads] [ranks] [million]
"""

import sys
from statistics import median
from timeit import timeit
from zlib import crc32

from benchmarks.dissertations import MILLION, imported
from benchmarks.harness import show, work_file
from benchmarks.stopwatch import Training, training
from plda_cli.core.threads import available_cores
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.train.fit import begin
from plda_cli.train.settings import Settings

TENTH, SLICE = 100_000, 20_000
GIB = 2**30
MODEL = "dissertations.model"


def trained(documents: int, *options: object, model: str = "scale.model", ranks: int = 0) -> Training:
    sizes = "--topics-per-label", 8, "--latent-topics", 8, "--no-suggester"
    return training("-i", imported(documents), "-o", work_file(model), *sizes, *options, ranks=ranks)


def describe(name: str, run: Training) -> None:
    rest = run.seconds - sum(run.sweeps)
    print(
        f"{name:<34} {run.seconds:6.1f} s: {len(run.sweeps)} sweeps of {run.nanoseconds:.2f} ns a token;"
        f" all else {rest:.1f} s ({rest / run.sweep:.0f} sweeps); peak {run.peak_bytes / GIB:.2f} GiB",
        flush=True,
    )


def sweeps() -> None:
    from benchmarks.peers import time_sweeps, tomotopy_plda

    part = read_corpus([imported(SLICE)], ReadOptions())
    peer = time_sweeps(tomotopy_plda(part, 8, 8), 2) / 2 / len(part.words) * 1e9
    whole = read_corpus([imported(MILLION)], ReadOptions())
    _, sampler = begin(whole, Settings(topics_per_label=8, latent_topics=8, suggester=False), threads=2)
    sampler.start()
    costs: dict[int, list[float]] = {1: [], 2: []}
    for count in [1, 2] * 7:  # in turns, so that a drift in the machine's speed hits both alike
        sampler.problem.threads.resize(count)
        costs[count].append(timeit(sampler.update, number=1) / sampler.problem.tokens * 1e9)
    one, two = map(median, costs.values())
    show("sweep on a million; tomotopy's on 20,000", one, peer, "ns/token", 100)
    show("two threads; the peer is one", two, one, "ns/token", 1.7)


def growth() -> None:
    """Beside `million`, which is the last step for CVB0."""
    for documents in TENTH, 2 * TENTH:
        describe(f"cvb0, {documents:,} documents", trained(documents, "--num-iterations", 20))
    for documents in TENTH, MILLION:
        describe(
            f"gibbs, {documents:,} documents", trained(documents, "--method", "gibbs", "--num-iterations", 4)
        )


def threads() -> None:
    for count in 2, 16, 64:
        run = trained(2 * TENTH, "--num-threads", count, "--num-iterations", 8)
        print(
            f"{count:>2} threads, {2 * TENTH:,} documents: peak {run.peak_bytes / GIB:.2f} GiB; a sweep"
            f" takes {run.processor_seconds * 1e3:.0f} ms of processor time,"
            f" {run.serial_seconds * 1e3:.1f} ms of it serial",
            flush=True,
        )


def ranks() -> None:
    """Beside `million`, which is one process."""
    models = set()
    for count in (2, 4) if available_cores() >= 4 else (1, 2):  # ranks that share a core stall each other
        run = trained(MILLION, "--num-threads", 1, "--num-iterations", 3, ranks=count)
        models.add(crc32(work_file("scale.model").read_bytes()))
        print(
            f"{count} ranks, a million documents: the largest peaks at {run.peak_bytes / GIB:.2f} GiB;"
            f" a sweep takes {run.sweep:.2f} s and sums {run.bytes_summed / 1e6:.0f} MB;"
            f" distinct models: {len(models)}",
            flush=True,
        )


def million() -> None:
    describe("a million, default options", trained(MILLION, model=MODEL))
    print(f"the model has {work_file(MODEL).stat().st_size / 1e6:,.0f} MB", flush=True)


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (sweeps, growth, threads, ranks, million)}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
