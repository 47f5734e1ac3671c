"""The one training loop: sweeps, priors, stopping and checkpoints, for every model and method."""

from collections.abc import Callable
from dataclasses import dataclass, field

from plda_cli.core.log import log
from plda_cli.train.sampler import Sampler

MAX_SWEEPS = 5000  # far more than any run that settles takes


@dataclass
class Run:
    """How far training has come."""

    curve: list[float] = field(default_factory=list)
    last: int | None = None  # the final sweep's number, once it is known
    capped: bool = False  # whether it ended at MAX_SWEEPS without converging

    @property
    def finished(self) -> bool:
        return self.last is not None and len(self.curve) >= self.last


Watch = Callable[[Run], None]  # called after each sweep


def run_sweeps(sampler: Sampler, run: Run, after_sweep: Watch = lambda run: None) -> None:
    settings = sampler.problem.settings
    interval = settings.optimize_interval or sampler.refit_interval
    while not run.finished:
        number = len(run.curve) + 1
        run.curve.append(round(sampler.sweep(number, run.last), 6))
        waiting = (
            settings.optimize_burn_in + 1 if settings.optimize_interval else sampler.opening_sweeps(run.last)
        )
        if interval and number % interval == 0 and number >= waiting:
            if settings.fits_alpha:
                sampler.refit_alpha()
            if settings.fits_beta:
                sampler.refit_beta()
        if run.last is None:
            left = sampler.sweeps_left(run.curve)
            if left is not None or number >= MAX_SWEEPS:
                run.last = number + (left or 0)
        after_sweep(run)
    run.capped = settings.num_iterations is None and run.last == MAX_SWEEPS
    if run.capped:
        log.warning(f"training did not converge, and stopped at its limit of {MAX_SWEEPS:,} sweeps")
