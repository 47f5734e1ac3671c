"""Picks the collapsed Gibbs sampler for PLDA, LDA and Labeled LDA. Both draw from the same distribution."""

from plda_cli.train.gibbs.chain import Gibbs
from plda_cli.train.gibbs.dense import DenseGibbs
from plda_cli.train.gibbs.sparse import SparseGibbs, fits_lists
from plda_cli.train.problem import Problem

MOST_DENSE_COST = 18  # lines, as a mean over the tokens


def make_sampler(problem: Problem, method: str) -> Gibbs:
    dense = DenseGibbs(problem)
    costly = int(dense.token_costs() @ problem.corpus.lengths) > MOST_DENSE_COST * problem.tokens
    return SparseGibbs(problem) if costly and fits_lists(problem) else dense
