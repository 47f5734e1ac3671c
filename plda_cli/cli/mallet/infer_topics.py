"""`plda infer-topics`."""

from typing import Any

from plda_cli.cli.mallet.options import doc_topics_options, file, mallet_command, seed_option, whole
from plda_cli.cli.mallet.scoring import load
from plda_cli.cli.options import threads_option
from plda_cli.formats.mallet.tables import DocTopics
from plda_cli.formats.streams import check_outputs, open_output


@mallet_command("infer-topics", {})
@file("--inferencer", "A plda model, as from --inferencer-filename.", required=True)
@file("--input", "The corpus.", default="-")
@file("--output-doc-topics", "Each document's topic shares.", default="-")
@doc_topics_options
@whole("--num-iterations", 100, "Sweeps over each document.")
@whole("--burn-in", 10, "Sweeps before samples are kept.")
@whole("--sample-interval", 10, "Sweeps between the samples that are averaged.", least=1)
@seed_option(0)
@threads_option()
def command(inferencer: str, input: str, output_doc_topics: str, **options: Any) -> None:
    """Find the topic shares of new documents, as MALLET does. Their labels are ignored."""
    check_outputs([output_doc_topics], [inferencer, input, *options["config"]])
    model, topics, ids, documents = load(inferencer, input, options["random_seed"], options["num_threads"])
    shares = topics.shares(
        documents, options["num_iterations"], options["burn_in"], options["sample_interval"]
    )
    table = DocTopics(options["doc_topics_threshold"], options["doc_topics_max"])
    with open_output(output_doc_topics) as stream:
        stream.writelines(table.chunks(ids, shares, model.layout.num_topics, inferred=True))
