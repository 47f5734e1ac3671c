"""What `topics`, `infer` and `evaluate` share."""

from collections.abc import Iterable, Sequence
from itertools import chain

import click

from plda_cli.cli.options import Decorator
from plda_cli.core.errors import UsageError
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.streams import check_outputs, open_output

format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["tsv", "csv", "jsonl"]),
    help="Layout of the output.  [default: by its suffix; aligned on a terminal; else tsv]",
)


def labels_option(default: str | None, described: str | None = None) -> Decorator:
    return click.option(
        "--labels",
        type=click.Choice(["all", "given"]),
        default=default,
        help="Whether a document may use every label, or only its own and the latent class."
        f"  [default: {described or default}]",
    )


def check_paths(models: Sequence[str], inputs: Sequence[str], reading: ReadOptions, output: str) -> None:
    if [*models, *inputs].count("-") > 1:
        raise UsageError(
            "standard input can hold only one of the model and the documents; name a file for the other"
        )
    check_outputs([output], [*models, *inputs, *reading.files])


def write_chunks(output: str, chunks: Iterable[bytes]) -> None:
    """Holds a header back until the next piece is there, so that unreadable input prints nothing."""
    chunks = iter(chunks)
    first = [next(chunks, b""), next(chunks, b"")]
    with open_output(output) as stream:
        stream.writelines(chain(first, chunks))
