"""`plda topics`."""

from functools import partial

import click
from click.core import ParameterSource

from plda_cli.cli.answering import check_paths, format_option, labels_option, write_chunks
from plda_cli.cli.console import progress_bar
from plda_cli.cli.names import names_option
from plda_cli.cli.options import output_option, quiet_option, threads_option
from plda_cli.cli.reading import reading_options
from plda_cli.core.errors import UsageError
from plda_cli.core.threads import Threads, available_cores
from plda_cli.formats.documents import ReadOptions, read_batches
from plda_cli.formats.model import read_model
from plda_cli.formats.names import read_names
from plda_cli.formats.tables import ALIGNED, table_format
from plda_cli.infer.stream import Inference
from plda_cli.infer.topics import RANKINGS, top_documents
from plda_cli.present import topic_tables

TOP_DOCUMENTS = 3


@click.command("topics")
@click.option(
    "-m", "--model", "model_path", default="-", metavar="FILE", help="The model.  [default: standard input]"
)
@output_option("the topics")
@click.option(
    "--num-top-words",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    metavar="N",
    help="Words for each topic.",
)
@click.option(
    "--rank-by",
    type=click.Choice(RANKINGS),
    default=RANKINGS[0],
    show_default=True,
    help="Distinctiveness favours words that the rest of the corpus uses less, and shows one form of each.",
)
@click.option(
    "--label", "wanted", multiple=True, metavar="NAME", help="Only this label, or (latent). Repeatable."
)
@click.option("--naive-bayes", is_flag=True, help="Instead, each label's commonest words by plain counts.")
@click.option(
    "--similar", type=click.IntRange(1), metavar="N", help="Instead, the N closest pairs across labels."
)
@click.option("--counts", is_flag=True, help="Instead, every topic's expected count of every word.")
@click.option(
    "--num-top-documents",
    type=click.IntRange(1),
    metavar="N",
    help=f"Documents for each topic.  [default: {TOP_DOCUMENTS} with -i, else none is read]",
)
@names_option
@reading_options(tokenizer=False)
@labels_option("given")
@format_option
@threads_option()
@quiet_option
def command(
    model_path: str,
    output: str,
    num_top_words: int,
    rank_by: str,
    wanted: tuple[str, ...],
    naive_bayes: bool,
    similar: int | None,
    counts: bool,
    num_top_documents: int | None,
    names_path: str | None,
    inputs: tuple[str, ...],
    reading: ReadOptions,
    labels: str,
    style: str | None,
    num_threads: int | None,
) -> None:
    """Show a model's topics, label by label.

    \b
      plda topics -m docs.model
      plda topics -m docs.model --label garden -i docs.csv
    """
    named = click.get_current_context().get_parameter_source("inputs") is not ParameterSource.DEFAULT
    reads = named or num_top_documents is not None
    if sum([naive_bayes, bool(similar), counts, reads]) > 1:
        raise UsageError("choose one of --naive-bayes, --similar, --counts and top documents (-i)")
    check_paths([model_path], inputs if reads else (), reading, output)
    style = table_format(style, output)
    model = read_model(model_path)
    if (naive_bayes or similar) and not model.layout.labels:
        raise UsageError(f"{'--similar' if similar else '--naive-bayes'} needs a model with labels")
    topics = topic_tables.chosen_topics(model, wanted)
    names = read_names(names_path, model.layout)
    documents = None
    if reads:
        with progress_bar("documents") as advance:
            inference = Inference(
                model, labels == "given", Threads(num_threads or available_cores()), advance
            )
            batches = read_batches(inputs, reading, model.tokenizer, keep_text=True)
            documents = top_documents(inference, batches, num_top_documents or TOP_DOCUMENTS)
        inference.coverage.report(labels_matter=labels == "given")
    rows_of = partial(
        topic_tables.topic_rows, model, num_top_words=num_top_words, rank_by=rank_by, names=names
    )
    if counts:
        chunks = topic_tables.count_table(model, topics, style)
    elif naive_bayes:
        rows = topic_tables.term_rows(model, topics, num_top_words, rank_by)
        chunks = topic_tables.row_table(["label", "documents", "words"], rows, style)
    elif similar:
        rows = topic_tables.similar_topic_rows(model, rows_of(), topics, similar)
        chunks = topic_tables.row_table(list(topic_tables.pair_row(None, None, None)), rows, style)
    elif style == ALIGNED:
        chunks = topic_tables.topic_listing(
            model, rows_of(labels=wanted, documents=documents), num_top_words, rank_by
        )
    else:
        rows = rows_of(labels=wanted, documents=documents)
        chunks = topic_tables.row_table(list(rows[0]) if rows else [], rows, style)
    write_chunks(output, chunks)
