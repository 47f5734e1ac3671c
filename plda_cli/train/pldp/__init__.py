"""PLDP: a hierarchical Dirichlet process for each label and for the latent class."""

from plda_cli.train.problem import Problem
from plda_cli.train.sampler import Sampler


def make_sampler(problem: Problem, method: str) -> Sampler:
    if method == "gibbs":
        from plda_cli.train.pldp.gibbs import GibbsPldp

        return GibbsPldp(problem)
    from plda_cli.train.pldp.cvb0 import Cvb0Pldp

    return Cvb0Pldp(problem)
