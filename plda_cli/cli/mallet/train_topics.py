"""`plda train-topics`."""

from typing import Any

import click

from plda_cli.cli.mallet.options import flag, mallet_command, number, whole
from plda_cli.cli.mallet.training import fit_and_write, training_options
from plda_cli.cli.options import FiniteRange
from plda_cli.core.parameters import MAX_THREADS
from plda_cli.train.settings import LARGEST_PRIOR, MAX_GROUP_TOPICS, SMALLEST_PRIOR, Settings


@mallet_command("train-topics", {"num-icm-iterations": "0"})
@whole("--num-topics", 10, "Topics to fit.", least=1, most=MAX_GROUP_TOPICS)
@whole("--num-threads", 1, "Results are repeatable for each number.", least=1, most=MAX_THREADS)
@whole("--optimize-interval", 0, "Refit alpha and beta every N sweeps; 0 for never.")
@whole("--optimize-burn-in", 200, "Sweeps before the first refit.")
@flag("--use-symmetric-alpha", "Refit one alpha for all topics.")
@number("--alpha", 5.0, "The SUM of the topics' priors.", FiniteRange(0, LARGEST_PRIOR, min_open=True))
@training_options
def command(num_topics: int, num_threads: int, alpha: float, **options: Any) -> None:
    """Fit LDA by Gibbs sampling, with MALLET's options and outputs. Labels are ignored."""
    if alpha / num_topics < SMALLEST_PRIOR:
        raise click.UsageError(f"--alpha is a sum over topics, and must give each at least {SMALLEST_PRIOR}.")
    settings = Settings(
        kind="lda",
        num_topics=num_topics,
        alpha=alpha / num_topics,
        optimize_interval=options["optimize_interval"],
        optimize_burn_in=options["optimize_burn_in"],
        symmetric_alpha=options["use_symmetric_alpha"],
    )
    fit_and_write(settings, options, num_threads)
