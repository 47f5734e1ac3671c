"""Runs the real command line with a stopwatch on its sweeps, so that one run gives every figure."""

import json
import resource
import statistics
import sys
import time
from dataclasses import dataclass
from itertools import pairwise

from benchmarks.harness import timed

MARK = "stopwatch "


@dataclass(frozen=True)
class Training:
    seconds: float  # of the whole process
    sweeps: list[float]  # seconds of each, with any refit of the priors
    tokens: int
    lines: float  # a token's open topics over eight, on average, and at least 1
    serial_seconds: float  # processor time of the main thread, per sweep
    processor_seconds: float  # of all threads, per sweep
    peak_bytes: int  # of the largest rank
    bytes_summed: float  # over the ranks, per sweep

    @property
    def sweep(self) -> float:
        return statistics.median(self.sweeps)

    @property
    def nanoseconds(self) -> float:
        """Per token and sweep."""
        return self.sweep / self.tokens * 1e9


def training(*arguments: object, ranks: int = 0) -> Training:
    launcher, shared = (["mpiexec", "-n", ranks], ["--mpi"]) if ranks else ([], [])
    run = timed(*launcher, sys.executable, "-m", "benchmarks.stopwatch", "train", *shared, *arguments)
    reports = [json.loads(line.partition(MARK)[2]) for line in run.messages.splitlines() if MARK in line]
    return Training(run.seconds, **max(reports, key=lambda report: report["peak_bytes"]))


def _run_the_command() -> None:
    from plda_cli.cli.main import main
    from plda_cli.train import stages

    run_sweeps, report = stages.run_sweeps, {}

    def watched(sampler, run, after_sweep):
        problem, cluster = sampler.problem, sampler.problem.cluster

        def now():
            return (
                time.perf_counter(),
                time.thread_time(),
                time.process_time(),
                getattr(cluster, "bytes_summed", 0),
            )

        report["lines"] = max(
            1, problem.open_counts(sampler.layout) @ problem.corpus.lengths / problem.tokens / 8
        )
        readings = [now()]
        run_sweeps(sampler, run, lambda run: (after_sweep(run), readings.append(now())))
        steps = [[b - a for a, b in pairwise(column)] for column in zip(*readings, strict=True)]
        serial, processor, summed = map(statistics.median, steps[1:])
        report.update(sweeps=steps[0], tokens=problem.tokens, bytes_summed=summed)
        report.update(serial_seconds=serial, processor_seconds=processor)

    stages.run_sweeps = watched
    try:
        main()
    finally:
        report["peak_bytes"] = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        sys.stderr.write(f"{MARK}{json.dumps(report)}\n")


if __name__ == "__main__":
    _run_the_command()
