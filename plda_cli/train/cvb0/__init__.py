"""CVB0: the paper's data-parallel algorithm, with the same result for any number of threads or ranks."""

from plda_cli.train.cvb0.engine import Cvb0
from plda_cli.train.problem import Problem


def make_sampler(problem: Problem, method: str) -> Cvb0:
    return Cvb0(problem)
