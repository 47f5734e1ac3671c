"""Starts a chain from topics that CVB0 has found, which sampling alone takes hundreds of sweeps to match."""

from dataclasses import replace

from plda_cli.core.arrays import Int32s
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled
from plda_cli.core.threads import Threads
from plda_cli.train import priors
from plda_cli.train.cvb0.engine import Cvb0
from plda_cli.train.loop import Run, run_sweeps
from plda_cli.train.memory import require_memory
from plda_cli.train.problem import Problem
from plda_cli.train.shares import drawn_topics


def drawn_from_cvb0(problem: Problem, sweeps: int) -> Int32s:
    """Under a light alpha, CVB0's documents use about as few topics as a sample's do."""
    fixed = replace(problem.settings, optimize_interval=0)
    sampler = Cvb0(replace(problem, settings=fixed, threads=Threads(problem.threads.count)))
    require_memory(sampler.bytes_needed(), f"leave out {spelled('cvb0_start')}")
    log.info(f"starting with {counted(sweeps, 'sweep')} of cvb0")
    sampler.alpha = priors.tidy(sampler.alpha * sampler.alpha_discount())
    sampler.start()
    run_sweeps(sampler, Run(last=sweeps))
    return drawn_topics(sampler, sampler.results()[0])
