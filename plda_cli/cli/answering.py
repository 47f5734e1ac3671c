"""What the commands that read a model share."""

from collections.abc import Iterable, Sequence
from itertools import chain

import click

from plda_cli.cli.options import Decorator
from plda_cli.core.errors import UsageError
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.streams import check_outputs, open_output
from plda_cli.formats.tables import FORMATS

format_option = click.option(
    "--format",
    "style",
    type=click.Choice(FORMATS),
    help="Layout of the output.  [default: by its suffix; aligned on a terminal; else tsv]",
)
names_option = click.option(
    "--names",
    "names_path",
    metavar="FILE",
    help="Your own names for topics, in lines of a topic, a tab and its name.",
)


def labels_option(default: str | None, described: str | None = None) -> Decorator:
    return click.option(
        "--labels",
        type=click.Choice(["all", "given"]),
        default=default,
        help="Whether a document may use every label, or only its own and the latent class."
        f"  [default: {described or default}]",
    )


def check_paths(inputs: Sequence[str | None], reading: ReadOptions, output: str) -> None:
    """`inputs` are all the files that are read, with None for an option that was left out."""
    if inputs.count("-") > 1:
        raise UsageError(
            "standard input can hold only one of the model and the documents; name a file for the other"
        )
    check_outputs([output], [*inputs, *reading.files])


def write_chunks(output: str, chunks: Iterable[bytes]) -> None:
    """Holds a header back until the next piece is there, so that unreadable input prints nothing."""
    chunks = iter(chunks)
    first = [next(chunks, b""), next(chunks, b"")]
    with open_output(output) as stream:
        stream.writelines(chain(first, chunks))
