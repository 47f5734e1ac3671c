"""Which sampler fits which model. Each is imported only when it is chosen."""

from dataclasses import replace
from importlib import import_module

import numpy as np

from plda_cli.core.parameters import spelled
from plda_cli.core.threads import Threads
from plda_cli.train.cvb0.sample import FEWEST_TOKENS
from plda_cli.train.cvb0.shapes import has_heavy_alpha
from plda_cli.train.memory import require_memory
from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler
from plda_cli.train.sizes import is_sized

# CVB0 has a count for every topic of every word that its label has seen. Where these are gigabytes and dwarf
# the text, Gibbs sampling is the leaner and quicker, as it keeps only those that are not zero.
MOST_COUNTS, MOST_COUNTS_PER_TOKEN = 2**28, 64
# Under a heavy alpha, CVB0 weighs all of a document's topics and blurs them. With more than these Gibbs gets
# further, and sooner. Only a small corpus can afford the second number, and keep its threads.
MOST_WHOLE_TOPICS, MOST_IN_SMALL_CORPUS = 500, 1200


def default_method(problem: Problem) -> str:
    """Chosen from the input alone, so that the model does not depend on the machine."""
    if problem.settings.abilities.classifies:
        return "cvb0"  # its Gibbs sampler is neither leaner nor faster
    most_whole = MOST_IN_SMALL_CORPUS if problem.tokens < FEWEST_TOKENS else MOST_WHOLE_TOPICS
    if has_heavy_alpha(problem) and problem.mean_open_topics > most_whole:
        return "gibbs"
    most = max(MOST_COUNTS, MOST_COUNTS_PER_TOKEN * problem.tokens)
    if problem.layout.num_topics * problem.vocabulary_size <= most:
        return "cvb0"
    sizes, label_words = problem.layout.sizes, problem.label_words
    words = np.append(np.bincount(label_words.columns, minlength=label_words.width), problem.vocabulary_size)
    return "gibbs" if words @ sizes > most else "cvb0"


def make_sampler(problem: Problem, method: str) -> Sampler:
    """Each of these modules has a `make_sampler(problem, method)`."""
    can = problem.settings.abilities
    if method == "cvb0" and is_sized(problem):
        from plda_cli.train.pldp.sized import SizedPlda

        return SizedPlda(problem)
    module = "pldp" if can.grows else "conditional" if can.classifies else method
    sampler: Sampler = import_module(f"plda_cli.train.{module}").make_sampler(problem, method)
    return sampler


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
