"""`plda infer-topics`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from plda_cli.cli.mallet.options import doc_topics_options, file, mallet_command, seed_option, whole
from plda_cli.cli.mallet.scoring import load
from plda_cli.cli.options import threads_option
from plda_cli.core.arrays import Floats
from plda_cli.core.sample import Sample
from plda_cli.formats.mallet.state import write_state
from plda_cli.formats.mallet.tables import DocTopics
from plda_cli.formats.streams import check_outputs, open_output


@mallet_command("infer-topics", {})
@file("--inferencer", "A plda model, as from --inferencer-filename.", required=True)
@file("--input", "The corpus.", default="-")
@file("--output-doc-topics", "Each document's topic shares.", default="-")
@file("--output-state", "Each known token's topic in the last sample, gzipped.")
@doc_topics_options
@whole("--num-iterations", 100, "Sweeps over each document.")
@whole("--burn-in", 10, "Sweeps before samples are kept.")
@whole("--sample-interval", 10, "Sweeps between the samples that are averaged.", least=1)
@seed_option(0)
@threads_option()
def command(
    inferencer: str, input: str, output_doc_topics: str, output_state: str | None, **options: Any
) -> None:
    """Find the topic shares of new documents, as MALLET does. Their labels are ignored."""
    check_outputs([output_doc_topics, output_state], [inferencer, input, *options["config"]])
    model, topics, corpus, documents = load(inferencer, input, options["random_seed"], options["num_threads"])
    sweeps = options["num_iterations"], options["burn_in"], options["sample_interval"]
    last_sample = [np.zeros(0, np.int32)]

    def shares() -> Iterator[Floats]:
        for batch, token_topics in topics.shares(documents, *sweeps):
            if output_state:
                last_sample.append(token_topics)
            yield batch

    table = DocTopics(options["doc_topics_threshold"], options["doc_topics_max"])
    with open_output(output_doc_topics) as stream:
        stream.writelines(table.chunks(corpus.ids, shares(), model.layout.num_topics, inferred=True))
    if output_state:
        known = replace(
            corpus,
            vocabulary=model.shown_words,
            words=documents.words,
            word_offsets=documents.word_offsets,
            context=None,
        )
        write_state(
            Sample(known, np.concatenate(last_sample), model.topics.alpha, model.topics.beta), output_state
        )
