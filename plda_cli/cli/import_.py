"""`plda import`."""

import click

from plda_cli.cli.console import progress_bar
from plda_cli.cli.options import FiniteRange, output_option, quiet_option, seed_option
from plda_cli.cli.reading import reading_options
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.streams import check_outputs


@click.command("import")
@reading_options(tokenizer=True)
@output_option("the corpus")
@click.option(
    "--holdout",
    type=FiniteRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="Share of the documents to set aside for testing. Copies stay together.",
)
@click.option("--holdout-output", metavar="FILE", help="Where to write the documents set aside.")
@seed_option
@quiet_option
def command(
    inputs: tuple[str, ...],
    reading: ReadOptions,
    output: str,
    holdout: float | None,
    holdout_output: str | None,
    random_seed: int,
) -> None:
    """Tokenise documents into a corpus.

    Reads TSV (id, labels, text), CSV, workbooks, JSON, JSON Lines, Parquet, RIS, BibTeX, fastText's and
    MALLET's lines, plain lines, and folders with one document per file and one subfolder per label.

    \b
      plda import -i docs.csv -o docs.corpus
      plda import -i posts.jsonl --label-column tags --text-column title --text-column body
    """
    if (holdout is None) != (holdout_output is None):
        raise click.UsageError("--holdout and --holdout-output go together; give both.")
    check_outputs([output, holdout_output], [*inputs, *reading.files])

    from plda_cli.core.threads import available_cores
    from plda_cli.formats.documents import Reader
    from plda_cli.formats.importing import Holdout, write_imported

    reader = Reader(reading, threads=available_cores())
    split = Holdout(holdout, holdout_output, random_seed) if holdout and holdout_output else None
    with progress_bar("documents") as advance:
        write_imported(reader, reader.read(inputs), output, split, advance)
