"""`plda import-svmlight`."""

from collections.abc import Iterator

import click

from plda_cli.cli.mallet.importing import encoding_option, pipe_option, write_records
from plda_cli.cli.mallet.options import file, mallet_command
from plda_cli.formats.mallet.corpora import svmlight_records, tokenizer_of
from plda_cli.formats.records import Notes, Record
from plda_cli.formats.streams import check_outputs
from plda_cli.text import mallet


@mallet_command("import-svmlight", {"print-output": "false"})
@file("--input", "Files of lines `label word:count word:count ...`.", multiple=True, required=True)
@file("--output", "Where to write the corpus of each.", multiple=True, required=True)
@encoding_option
@pipe_option
def command(
    input: tuple[str, ...],
    output: tuple[str, ...],
    encoding: str,
    use_pipe_from: str | None,
    config: tuple[str, ...],
) -> None:
    """Turn word counts in SVMlight's format into a corpus, as MALLET does. A word may be a number."""
    if len(input) != len(output):
        raise click.UsageError("give --output one file for each file of --input.")
    check_outputs(output, [*input, use_pipe_from, *config])
    settings = tokenizer_of(use_pipe_from) if use_pipe_from else mallet.settings(r"\S+", lowercase=False)
    for source, target in zip(input, output, strict=True):

        def records(_notes: Notes, path: str = source) -> Iterator[Record]:
            return svmlight_records(path, encoding)

        write_records(source, records, settings, target)
