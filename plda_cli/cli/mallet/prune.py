"""`plda prune`."""

import math

from plda_cli.cli.mallet.options import file, flag, mallet_command, number, whole
from plda_cli.cli.options import FiniteRange
from plda_cli.core.cluster import Cluster
from plda_cli.core.errors import PldaError
from plda_cli.core.log import counted, log
from plda_cli.formats.corpus import write_corpus
from plda_cli.formats.mallet.corpora import read_imported
from plda_cli.formats.streams import check_outputs, open_output
from plda_cli.text.vocabulary import frequencies, keeping_words

_UNSUPPORTED = {
    **dict.fromkeys(["training-file", "testing-file", "validation-file", "random-seed"]),
    **dict.fromkeys(["training-portion", "validation-portion", "prune-infogain"]),
    **dict.fromkeys(["hide-targets", "reveal-targets"], "false"),
}


@mallet_command("prune", _UNSUPPORTED)
@file("--input", "The corpus.", default="-")
@file("--output", "Where to write what is left.", default="-")
@whole("--prune-count", 0, "Keep words with at least N tokens.")
@whole("--prune-document-freq", 0, "Keep words that are in at least N documents.")
@number("--min-idf", 0.0, "Drop words whose ln(documents / those that have it) is lower.", FiniteRange(0))
@number("--max-idf", None, "Drop words for which it is higher.", FiniteRange(0))
@flag("--vector-to-sequence", "Has no effect: every corpus is a sequence.", expose_value=False)
def command(
    input: str,
    output: str,
    prune_count: int,
    prune_document_freq: int,
    min_idf: float,
    max_idf: float | None,
    config: tuple[str, ...],
) -> None:
    """Drop rare or common words from a corpus, as MALLET does. The tokeniser's settings are kept."""
    check_outputs([output], [input, *config])
    corpus = read_imported(input)
    found = frequencies(corpus, Cluster())
    fewest = max(prune_document_freq, 0 if max_idf is None else math.floor(len(corpus) * math.exp(-max_idf)))
    most = math.ceil(len(corpus) * math.exp(-min_idf))
    keep = (found.tokens >= prune_count) & (found.documents >= fewest) & (found.documents <= most)
    if not keep.any():
        raise PldaError("pruning would leave no word; relax the limits")
    with open_output(output) as stream:
        write_corpus(stream, [keeping_words(corpus, keep)])
    log.info(
        f"Kept {keep.sum():,} of {counted(len(keep), 'word')} and"
        f" {found.tokens[keep].sum():,} of {counted(len(corpus.words), 'token')}."
    )
