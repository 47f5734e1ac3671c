"""Which sampler fits which model. Each is imported only when it is chosen."""

from importlib import import_module

import numpy as np

from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler
from plda_cli.train.sizes import is_sized
from plda_cli.train.table import narrow_labels

# Above this many open topics per token, Gibbs reaches a good model sooner than CVB0.
WIDEST_FOR_CVB0 = 200
NARROW_COST = 4  # a packed label's topic costs CVB0 as much as so many others


def default_method(problem: Problem) -> str:
    """Chosen from the input alone, so that the model does not depend on the machine."""
    if problem.settings.kind == "conditional":
        return "cvb0"  # its Gibbs sampler is neither leaner nor faster
    sizes = problem.layout.sizes
    costs = sizes[:-1] * np.where(narrow_labels(problem, problem.layout), NARROW_COST, 1)
    work = int(((problem.sum_over_labels(costs) + sizes[-1]) * problem.corpus.lengths).sum())
    return "cvb0" if work <= WIDEST_FOR_CVB0 * problem.tokens else "gibbs"


def make_sampler(problem: Problem, method: str) -> Sampler:
    """Each of these modules has a `make_sampler(problem, method)`."""
    kind = problem.settings.kind
    if method == "cvb0" and is_sized(problem):
        from plda_cli.train.pldp.sized import SizedPlda

        return SizedPlda(problem)
    module = kind if kind in ("pldp", "conditional") else method
    sampler: Sampler = import_module(f"plda_cli.train.{module}").make_sampler(problem, method)
    return sampler
