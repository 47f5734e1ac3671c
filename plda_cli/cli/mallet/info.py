"""`plda info`."""

import re
from typing import Any

import click

from plda_cli.cli.mallet.options import file, flag, mallet_command, whole
from plda_cli.core.log import counted, log
from plda_cli.formats.mallet import listings
from plda_cli.formats.mallet.corpora import read_imported
from plda_cli.formats.streams import check_outputs, open_output


def _check_matrix(_context: object, _parameter: object, layout: str | None) -> str | None:
    if layout is not None and not re.fullmatch("[as][bi][nwce]", layout):
        raise click.BadParameter("give a or s, then b or i, then n, w, c or e, as in siw.")
    return layout


@mallet_command("info", {})
@file("--input", "The corpus.", default="-")
@flag("--print-labels", "Print the labels.")
@flag("--print-instances", "Print each document's name, labels and numbered tokens.")
@flag("--print-feature-counts", "Print each word with its numbers of tokens and of documents.")
@flag("--print-features", "Print the words.")
@whole("--print-infogain", 0, "Print the N words that say most about a document's label.")
@click.option(
    "--print-matrix",
    is_flag=False,
    flag_value="sic",
    metavar="LAYOUT",
    callback=_check_matrix,
    help="Print each document's tokens as words (siw), numbers (sin), both (sic) or not at all (sie).",
)
def command(input: str, print_infogain: int, print_matrix: str | None, **options: Any) -> None:
    """Print what a corpus holds, as MALLET does for one imported with --keep-sequence."""
    check_outputs(["-"], [input, *options["config"]])
    corpus = read_imported(input)
    log.info(
        f"{counted(len(corpus), 'document')}, {counted(len(corpus.label_names), 'label')},"
        f" {counted(len(corpus.vocabulary), 'word')}, {counted(len(corpus.words), 'token')}"
    )
    informative = listings.most_informative(corpus, print_infogain) if print_infogain else []
    with open_output("-") as stream:
        for is_wanted, lines in (
            (options["print_labels"], [*corpus.label_names, ""]),
            (options["print_instances"], listings.instances(corpus)),
            (options["print_feature_counts"], listings.word_counts(corpus)),
            (options["print_features"], corpus.vocabulary),
            (print_infogain, [*informative, ""]),
            (print_matrix, listings.matrix(corpus, print_matrix or "")),
        ):
            if is_wanted:
                stream.writelines(f"{line}\n".encode() for line in lines)
