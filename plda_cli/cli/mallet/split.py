"""`plda split`."""

from typing import Any

import click
import numpy as np

from plda_cli.cli.mallet.options import file, mallet_command, number, output_file, seed_option, was_given
from plda_cli.cli.options import FiniteRange
from plda_cli.core.log import counted, log
from plda_cli.formats.corpus import write_corpus
from plda_cli.formats.mallet.corpora import read_imported
from plda_cli.formats.streams import check_outputs, open_output

_UNSUPPORTED = {
    **dict.fromkeys(["output", "prune-infogain", "prune-count", "prune-document-freq", "min-idf", "max-idf"]),
    **dict.fromkeys(["vector-to-sequence", "hide-targets", "reveal-targets"], "false"),
}
_PARTS = "training", "testing", "validation"
_ROUNDING = 1e-9  # by which portions that add up to 1 may miss it


@mallet_command("split", _UNSUPPORTED)
@file("--input", "The corpus.", default="-")
@output_file("--training-file", "Where to write the training part.", default="training.vectors")
@output_file("--testing-file", "Where to write the rest.", default="test.vectors")
@output_file("--validation-file", "Where to write the validation part.", default="validation.vectors")
@number("--training-portion", 1.0, "The share of the documents for training.", FiniteRange(0, 1))
@number("--validation-portion", 0.0, "The share for validation.", FiniteRange(0, 1))
@seed_option(0)
def command(
    input: str, training_portion: float, validation_portion: float, random_seed: int, **options: Any
) -> None:
    """Divide a corpus at random. For a given seed, the parts are the ones that MALLET makes."""
    rest = 1 - training_portion - validation_portion
    if rest < -_ROUNDING:
        raise click.UsageError("--training-portion and --validation-portion add up to more than 1.")
    portions = np.array([training_portion, max(rest, 0), validation_portion])
    paths = {
        part: options[f"{part}_file"]
        for part, portion in zip(_PARTS, portions, strict=True)
        if portion > _ROUNDING or was_given(f"{part}_file")
    }
    check_outputs(paths.values(), [input, *options["config"]])
    corpus = read_imported(input)
    ends = np.rint((portions / portions.sum()).cumsum() * len(corpus)).astype(np.int64)
    order = np.array(java_shuffle(len(corpus), random_seed), np.int64)
    for part, documents in zip(_PARTS, np.split(order, ends[:-1]), strict=True):
        if part in paths:
            with open_output(paths[part]) as stream:
                write_corpus(stream, [corpus.select(documents)])
            (log.info if len(documents) else log.warning)(f"{counted(len(documents), 'document')} for {part}")


def java_shuffle(count: int, seed: int) -> list[int]:
    """The order that `Collections.shuffle` gives with `new Random(seed)`, by Java's specification."""
    multiplier, order = 0x5DEECE66D, list(range(count))
    state = seed ^ multiplier
    for size in range(count, 1, -1):
        while True:
            state = (state * multiplier + 11) % 2**48
            bits = state >> 17
            other = bits * size >> 31 if size.bit_count() == 1 else bits % size
            if size.bit_count() == 1 or bits - other + size <= 2**31:  # else low numbers would be favoured
                break
        order[size - 1], order[other] = order[other], order[size - 1]
    return order
