"""`plda train`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import click

from plda_cli.cli.console import progress_bar
from plda_cli.cli.options import output_option, quiet_option, seed_option, threads_option
from plda_cli.cli.ranks import CommandOfRanks, joined_ranks
from plda_cli.cli.reading import reading_options
from plda_cli.cli.signals import stop_requests
from plda_cli.cli.train_options import FILES, model_options, settings_from
from plda_cli.cli.train_outputs import OUTPUTS, output_options, refuse_unsuited
from plda_cli.core.errors import UsageError
from plda_cli.core.kinds import KINDS
from plda_cli.core.log import log
from plda_cli.formats.documents import read_corpus
from plda_cli.formats.model import read_model, write_model
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.streams import check_outputs, is_terminal
from plda_cli.train.fit import train
from plda_cli.train.loop import Run

LOG_INTERVAL = 10.0  # seconds between lines of progress where there is no terminal


@click.command("train", cls=CommandOfRanks)
@output_option("the model")
@model_options
@click.option(
    "--input-model",
    metavar="FILE",
    help="Update this model: start from its topics and settings, and keep the topics' numbers."
    " Give the old documents with the new.",
)
@output_options
@click.option(
    "--checkpoint",
    metavar="FILE",
    help="Save the state here now and then and when interrupted. The same command resumes from it.",
)
@click.option("--mpi", is_flag=True, help="Share the documents among the ranks that mpiexec started.")
@seed_option
@threads_option("the cores available; one for gibbs")
@quiet_option
@reading_options(tokenizer=True)
def command(
    inputs: tuple[str, ...],
    reading: ReadOptions,
    output: str,
    input_model: str | None,
    checkpoint: str | None,
    mpi: bool,
    num_threads: int | None,
    **options: Any,
) -> None:
    """Fit a topic model to a corpus or to raw documents.

    With no options it fits PLDA: as many topics for each label as its text supports, some that all documents
    share, and a suggester of labels. It fits its priors, and stops by itself.
    """
    paths = {name: path for name in OUTPUTS if (path := options.pop(name))}
    with joined_ranks(mpi) as cluster:
        if mpi:
            options["method"] = _method_for_mpi(options, paths)
        elif output == "-" and is_terminal(sys.stdout):
            raise UsageError("the model would be lost on the terminal; name a file, as in -o docs.model")
        earlier = read_model(input_model) if input_model else None
        settings = settings_from(options, earlier)
        refuse_unsuited(settings.kind, paths)
        if cluster.rank == 0:
            read = [*inputs, input_model, *reading.files, *(options[name] for name in FILES)]
            check_outputs([output, *paths.values(), checkpoint], read)
        saver = None
        if checkpoint:
            from plda_cli.train.checkpoint import Checkpoint

            saver = Checkpoint(checkpoint)
        share = (cluster.rank, cluster.size) if cluster.size > 1 else None
        with stop_requests(saver), sweep_progress() as watch:
            trained = train(
                read_corpus(inputs, reading, earlier, threads=num_threads or cluster.cores(), share=share),
                settings,
                threads=num_threads,
                cluster=cluster,
                checkpoint=saver,
                watch=watch,
                audit="output_label_audit" in paths,
                input_model=earlier,
            )
        if cluster.rank == 0:
            write_model(trained.model, output)
        for name, path in paths.items():
            OUTPUTS[name].write(trained, path)
        if saver:
            saver.remove()


def _method_for_mpi(options: dict[str, Any], paths: dict[str, str]) -> str:
    if options["method"] == "gibbs":
        raise UsageError("--mpi trains by cvb0; leave out --method gibbs")
    if KINDS[options["kind"]].classifies:
        raise UsageError("--mpi does not train --type conditional; use --num-threads on one machine")
    if "output_state" in paths:
        raise UsageError("--mpi cannot write --output-state; `plda infer --by word` gives each token's topic")
    return "cvb0"


@contextmanager
def sweep_progress() -> Iterator[Callable[[Run], None]]:
    """A bar on a terminal; elsewhere, such as in a cluster's log, a line now and then."""
    next_line = monotonic() + LOG_INTERVAL
    with progress_bar("sweeps") as advance:

        def watch(run: Run) -> None:
            nonlocal next_line
            note = f"log likelihood {run.curve[-1]:.4f} per token"
            advance(1, note)
            if monotonic() > next_line and not is_terminal(sys.stderr):
                log.info(f"sweep {len(run.curve)}: {note}")
                next_line = monotonic() + LOG_INTERVAL

        yield watch
