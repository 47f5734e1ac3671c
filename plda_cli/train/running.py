"""Chooses the sampler for a problem."""

from collections.abc import Callable
from dataclasses import replace

from plda_cli.core.parameters import spelled
from plda_cli.core.threads import Threads
from plda_cli.train.loop import Run
from plda_cli.train.memory import require_memory
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler
from plda_cli.train.samplers import default_method, make_sampler

Watch = Callable[[Run], None]  # called after each sweep


def sampler_for(problem: Problem, threads: int | None = None) -> Sampler:
    """Not yet started, and known to fit in memory. Its problem's settings name the chosen method."""
    settings = problem.settings
    method = settings.method or default_method(problem)
    pool = Threads(threads or (problem.cluster.cores() if method == "cvb0" else 1))
    sampler = make_sampler(replace(problem, settings=replace(settings, method=method), threads=pool), method)
    sizes = ["topics_per_label", "latent_topics"] if settings.abilities.uses_labels else ["num_topics"]
    cures = f"use fewer topics ({', '.join(map(spelled, sizes))}) or raise {spelled('min_doc_freq')}"
    if method == "cvb0" and not settings.abilities.classifies:
        cures += f", or use {spelled('method', 'gibbs')}"
    require_memory(sampler.bytes_needed(), cures)
    return sampler
