"""`plda topics`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import click
from click.core import ParameterSource

from plda_cli.cli.answering import check_paths, format_option, labels_option, names_option, write_chunks
from plda_cli.cli.console import progress_bar
from plda_cli.cli.options import output_option, quiet_option, threads_option
from plda_cli.cli.reading import reading_options
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.model import Model
from plda_cli.core.threads import Threads, available_cores
from plda_cli.formats.model import Use, read_model
from plda_cli.formats.names import read_names
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.tables import ALIGNED, table_format
from plda_cli.infer.topics import RANKINGS, TOP_WORDS, TopDocument, top_documents
from plda_cli.present import topic_tables

TOP_DOCUMENTS = 3


@click.command("topics")
@click.option(
    "-m",
    "--model",
    "model_paths",
    multiple=True,
    default=["-"],
    metavar="FILE",
    help="The model. With two, their topics are matched.  [default: standard input]",
)
@output_option("the topics")
@click.option(
    "--num-top-words",
    type=click.IntRange(1),
    default=TOP_WORDS,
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
@click.option(
    "--similar-labels",
    "synonyms",
    type=click.IntRange(1),
    metavar="N",
    help="Instead, the N pairs of labels most likely to mean the same.",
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
    model_paths: tuple[str, ...],
    output: str,
    num_top_words: int,
    rank_by: str,
    wanted: tuple[str, ...],
    naive_bayes: bool,
    similar: int | None,
    synonyms: int | None,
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
      plda topics -m old.model -m new.model
    """
    named = click.get_current_context().get_parameter_source("inputs") is not ParameterSource.DEFAULT
    reads = named or num_top_documents is not None
    instead = {"--naive-bayes": naive_bayes, "--similar": similar, "--similar-labels": synonyms}
    if len(model_paths) > 2:
        raise UsageError("topics are matched between two models, so give -m at most twice")
    if sum(map(bool, [*instead.values(), counts, model_paths[1:], reads and not synonyms])) > 1:
        raise UsageError(f"choose one of {', '.join(instead)}, --counts, a second -m and top documents (-i)")
    check_paths([*model_paths, names_path, *inputs * reads], reading, output)
    style, threads = table_format(style, output), num_threads or available_cores()
    shows_terms = naive_bayes or style == ALIGNED  # a terminal's listing has them too
    use: Use = "any" if shows_terms else "answers" if reads else "topics"
    model, *others = (read_model(path, use) for path in model_paths)
    for option, chosen in instead.items():
        if chosen and not model.layout.labels:
            raise UsageError(f"{option} needs a model with labels")
    names = read_names(names_path, model.layout)
    rows_of = partial(topic_tables.topic_rows, num_top_words=num_top_words, rank_by=rank_by)
    topics = [] if others else topic_tables.chosen_topics(model, wanted)
    if others or similar or synonyms:
        from plda_cli.present import comparisons
    if counts:
        chunks = topic_tables.count_table(model, topics, style)
    elif naive_bayes:
        rows = topic_tables.term_rows(model, topics, num_top_words, rank_by)
        chunks = topic_tables.row_table(["label", "documents", "words"], rows, style)
    elif others:
        rows = comparisons.matched_rows(
            model, others[0], rows_of(model, names=names), rows_of(others[0]), wanted
        )
        chunks = comparisons.pair_table(rows, style, "label")
    elif similar:
        rows = comparisons.similar_topic_rows(model, rows_of(model, names=names), topics, similar)
        chunks = comparisons.pair_table(rows, style)
    elif synonyms:
        model = _with_synonyms_of(model, inputs, reading, threads) if reads else model
        rows = comparisons.similar_label_rows(model, synonyms, wanted)
        chunks = topic_tables.row_table(comparisons.SIMILAR_LABEL_COLUMNS, rows, style)
    else:
        top = num_top_documents or TOP_DOCUMENTS
        documents = _top_documents(model, inputs, reading, labels == "given", top, threads) if reads else None
        rows = rows_of(model, labels=wanted, names=names, documents=documents)
        if style == ALIGNED:
            chunks = topic_tables.topic_listing(model, rows, num_top_words, rank_by)
        else:
            chunks = topic_tables.row_table(list((rows or rows_of(model))[0]), rows, style)
    write_chunks(output, chunks)


def _top_documents(
    model: Model, inputs: Sequence[str], reading: ReadOptions, given: bool, top: int, threads: int
) -> list[list[TopDocument]]:
    from plda_cli.formats.documents import read_batches
    from plda_cli.infer.stream import Inference

    with progress_bar("documents") as advance:
        inference = Inference(model, given, Threads(threads), advance)
        found = top_documents(
            inference, read_batches(inputs, reading, model, keep_text=True, threads=threads), top
        )
    inference.coverage.report(labels_matter=given)
    return found


def _with_synonyms_of(model: Model, inputs: Sequence[str], reading: ReadOptions, threads: int) -> Model:
    from plda_cli.formats.documents import read_corpus
    from plda_cli.infer.factory import matcher_for
    from plda_cli.train.describe.synonyms import similar_labels

    documents = matcher_for(model).match(read_corpus(inputs, reading, model, threads=threads))
    if not len(documents.labels):
        raise PldaError("no document has a label that the model knows, so no labels can be compared")
    return replace(model, similar_labels=similar_labels(documents, model.layout.latent))
