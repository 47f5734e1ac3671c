"""`plda run cc.mallet.topics.LabeledLDA`."""

from typing import Any

import click

from plda_cli.cli.mallet.options import mallet_command, number
from plda_cli.cli.mallet.training import PRIOR, fit_and_write, training_options
from plda_cli.train.settings import Settings

LABELED_LDA = "cc.mallet.topics.LabeledLDA"


@mallet_command(LABELED_LDA, {"output-prefix": None})
@number("--alpha", 0.1, "The prior for EACH topic.", PRIOR)
@training_options
def labeled_lda(alpha: float, **options: Any) -> None:
    """Fit Labeled LDA: one topic for each label, in order of first appearance."""
    fit_and_write(Settings(kind="labeled-lda", alpha=alpha, optimize_interval=0, unlabeled="latent"), options)


class _Classes(click.Group):
    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name != LABELED_LDA:
            ctx.fail(f"plda cannot run {cmd_name}; the one class that it stands in for is {LABELED_LDA}.")
        return labeled_lda


command = _Classes(
    "run",
    [labeled_lda],
    help="Stand in for one of MALLET's Java classes.",
    subcommand_metavar="CLASS [ARGS]...",
)
