"""Running under mpiexec or srun: one message, from one rank."""

import logging
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import click

from plda_cli.cli.failures import as_click_error
from plda_cli.cli.inputs import names_input
from plda_cli.core.cluster import Cluster
from plda_cli.core.errors import UsageError
from plda_cli.core.log import log


class Launcher(NamedTuple):
    """The environment variables that tell a process the number of ranks and its own."""

    size: str
    rank: str


# An mpiexec inside a Slurm job has Slurm's variables too, so those come last.
LAUNCHERS = (
    Launcher("PMI_SIZE", "PMI_RANK"),  # MPICH and Intel MPI
    Launcher("OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"),
    Launcher("MPI_LOCALNRANKS", "PMI_ID"),  # `mpiexec -pmi-port` counts only this machine's ranks
    SRUN := Launcher("SLURM_STEP_NUM_TASKS", "SLURM_PROCID"),
)


@contextmanager
def joined_ranks(mpi: bool) -> Iterator[Cluster]:
    if not mpi:
        _refuse_unjoined_ranks("add --mpi to share the work")
        yield Cluster()
        return
    from plda_cli.train.mpi import MpiCluster

    cluster = MpiCluster()
    if cluster.size == 1:
        _refuse_unjoined_ranks(
            "start them with `srun --mpi=pmix`, or another kind that `srun --mpi=list` shows"
            if _launcher() is SRUN
            else "use the launcher of the MPI library that mpi4py loads"
        )
    if cluster.rank:
        log.setLevel(logging.ERROR)
    if cluster.is_pinned:
        log.warning(
            "Open MPI pinned each rank to one core; to use the idle ones, give mpiexec --bind-to none"
        )
    if cluster.is_crowded:
        log.warning(
            "this machine has more ranks than cores, and MPI may then be many times slower;"
            f" start at most {len(cluster.cores_here)} on it"
        )
    try:
        _refuse_pipes(click.get_current_context())
        yield cluster
    except BaseException as error:
        failure = as_click_error(error) or click.ClickException(f"rank {cluster.rank} failed: {error!r}")
        cluster.fail(failure.show, failure.exit_code)
        raise click.exceptions.Exit(failure.exit_code) from error


class CommandOfRanks(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_shared = "--mpi" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError:
            if is_shared:
                _leave_it_to_rank_0()
            raise


def _refuse_pipes(context: click.Context) -> None:
    """What comes through a pipe would reach one rank, or be split among them."""
    for option in filter(names_input, context.command.params):
        value = context.params.get(option.name or "")
        for path in filter(None, value if isinstance(value, tuple) else [value]):
            is_stored = path == os.devnull or os.path.isfile(path) or os.path.isdir(path)
            if path in ("-", "/dev/stdin") or (os.path.exists(path) and not is_stored):
                raise UsageError(
                    f"with --mpi every rank reads {option.opts[-1]} itself, so it cannot be standard input"
                    f" or a pipe; name a file with {option.opts[0]}"
                )


def _launcher() -> Launcher | None:
    return next((each for each in LAUNCHERS if each.size in os.environ), None)


def _refuse_unjoined_ranks(cure: str) -> None:
    if (launcher := _launcher()) is None:
        return
    # Where the size is that of one machine, a later rank still shows that there are several.
    is_later = launcher.rank == "PMI_ID" and os.environ.get("PMI_ID", "0") != "0"
    if os.environ[launcher.size] != "1" or is_later:
        _leave_it_to_rank_0()
        alone = f"{launcher.size}=1" + " PMI_ID=0" * (launcher.rank == "PMI_ID")
        raise click.UsageError(
            f"several ranks were started, and each would train alone and write the same file; {cure}"
            f" (for separate jobs, set {alone})"
        )


def _leave_it_to_rank_0() -> None:
    """For a wrong call, which every rank of mpiexec sees. Slurm's tasks may each run something else."""
    launcher = _launcher()
    if launcher and os.environ.get(launcher.rank, "0") != "0" and SRUN.rank not in os.environ:
        time.sleep(1)  # a launcher may end the job at the first exit, before rank 0 has spoken
        raise click.exceptions.Exit(2)
