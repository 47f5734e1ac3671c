"""`plda evaluate-topics`."""

from typing import Any

import numpy as np

from plda_cli.cli.mallet.options import file, flag, mallet_command, seed_option, whole
from plda_cli.cli.mallet.scoring import load
from plda_cli.cli.options import combined, threads_option
from plda_cli.core.arrays import row_of_each
from plda_cli.core.errors import PldaError
from plda_cli.core.log import log
from plda_cli.formats.mallet import tables
from plda_cli.formats.streams import check_outputs, open_output

_IDLE = {"--num-iterations": 100, "--burn-in": 10, "--sample-interval": 10}


@mallet_command("evaluate-topics", {})
@file("--evaluator", "A plda model, as from --evaluator-filename.", required=True)
@file("--input", "The corpus.", default="-")
@file("--output-prob", "The total log likelihood.", default="-")
@file("--output-doc-probs", "Each document's log likelihood.")
@flag("--show-words", "Print each known token and its log probability.")
@whole("--num-particles", 10, "Samples to average for each token.", least=1)
@flag("--use-resampling", "Redraw the earlier tokens at each step: more exact, but quadratic in length.")
@combined(
    *(whole(name, value, "Has no effect, as in MALLET.", expose_value=False) for name, value in _IDLE.items())
)
@seed_option(-1)
@threads_option()
def command(
    evaluator: str, input: str, output_prob: str, output_doc_probs: str | None, **options: Any
) -> None:
    """Estimate the log likelihood of new documents from left to right, as MALLET does."""
    shares_output = output_prob == output_doc_probs == "-"
    check_outputs(
        [output_prob, None if shares_output else output_doc_probs], [evaluator, input, *options["config"]]
    )
    model, topics, corpus, documents = load(evaluator, input, options["random_seed"], options["num_threads"])
    if not len(documents.words):
        raise PldaError("the model knows no word of these documents, so there is nothing to score")
    batches = topics.log_probabilities(documents, options["num_particles"], options["use_resampling"])
    by_token = np.concatenate(list(batches))
    by_document = np.bincount(row_of_each(documents.word_offsets), by_token, len(corpus)).astype(np.float64)
    total = by_document.sum(keepdims=True)
    for path, lines in (
        (options["show_words"] and "-", tables.word_scores(model.shown_words, documents.words, by_token)),
        (output_doc_probs, tables.numbers(by_document)),
        (output_prob, tables.numbers(total)),
    ):
        if path:
            with open_output(path) as stream:
                stream.writelines(lines)
    log.info(f"perplexity: {np.exp(-by_token.mean()):.2f}")
