"""What the training loop asks of a sampler."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plda_cli.core.arrays import Int32s
from plda_cli.core.errors import PldaError
from plda_cli.core.model import Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.train import priors
from plda_cli.train.problem import Problem

State = dict[str, NDArray[Any]]


class Sampler(ABC):
    """Creating one is cheap. Then comes `start` or `restore`, and the sweeps."""

    refit_interval: int  # sweeps between fits of the priors, by default; 0 for none

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.layout = problem.layout
        self.alpha = np.full(self.layout.num_topics, problem.settings.alpha or priors.START_ALPHA)
        self.beta = problem.settings.beta or priors.START_BETA

    @abstractmethod
    def bytes_needed(self) -> int:
        """About how much more memory training and its result will take."""

    @abstractmethod
    def start(self) -> None:
        """Allocates, and makes a start from the problem's origin."""

    @abstractmethod
    def state(self) -> State:
        """Everything that later sweeps depend on, for a checkpoint."""

    @abstractmethod
    def restore(self, state: State) -> None:
        """Allocates, and goes on from `state` exactly as the sampler that gave it would have."""

    @abstractmethod
    def sweep(self, number: int, last: int | None) -> float:
        """Visits every token, and returns the mean log probability of a token given all the others.

        Sweeps are numbered from 1. `last` is the final sweep's number, once that is known.
        """

    @abstractmethod
    def sweeps_left(self, curve: list[float]) -> int | None:
        """None until the likelihoods so far have converged; then how many more sweeps it takes to finish."""

    @abstractmethod
    def refit_alpha(self) -> None: ...

    @abstractmethod
    def refit_beta(self) -> None: ...

    @abstractmethod
    def results(self) -> list[Topics]:
        """The fitted topics, one per chain. No sweep follows, so memory may be given back first."""

    @abstractmethod
    def document_shares(self, start: int, stop: int) -> SparseRows:
        """These documents' shares of the topics in `results`, after it has been called."""

    def opening_sweeps(self, last: int | None) -> int:
        """How many sweeps come before the first fit of the priors, by default."""
        return 0

    def token_topics(self) -> Int32s | None:
        """Each token's topic in `results`, in corpus order, if the sampler holds one."""
        return None


def gain_per_sweep(curve: list[float], window: int) -> float:
    """How fast the likelihood is still rising: its last `window` values against those before."""
    if len(curve) < 2 * window:
        return float("inf")
    return (sum(curve[-window:]) - sum(curve[-2 * window : -window])) / window**2


def saved_like(state: State, name: str, like: NDArray[Any]) -> NDArray[Any]:
    """An array of a saved state, which must have the shape and type of `like`, as kernels check neither."""
    saved = state.get(name)
    if saved is None or saved.shape != like.shape or saved.dtype != like.dtype:
        raise PldaError(f"the saved state is damaged: its {name} do not fit this run")
    return saved
