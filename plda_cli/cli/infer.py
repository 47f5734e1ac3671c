"""`plda infer`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import click

from plda_cli.cli.answering import check_paths, format_option, labels_option, names_option, write_chunks
from plda_cli.cli.console import progress_bar
from plda_cli.cli.options import FiniteRange, output_option, quiet_option, seed_option, threads_option
from plda_cli.cli.reading import reading_options
from plda_cli.core.corpus import Corpus
from plda_cli.core.log import log
from plda_cli.core.threads import Threads, available_cores
from plda_cli.formats.documents import ReadOptions, read_batches
from plda_cli.formats.model import read_model
from plda_cli.formats.names import read_names
from plda_cli.formats.tables import ALIGNED, table_format
from plda_cli.infer.question import BY, BY_LABELS, Question
from plda_cli.infer.stream import Inference

MOST_RANKS = 2**31


@click.command("infer")
@click.option("-m", "--model", "model_path", required=True, metavar="FILE", help="The model.")
@reading_options(tokenizer=False)
@output_option("the results")
@click.option(
    "--by",
    type=click.Choice(BY),
    help="Shares of labels or of topics, each word's label, or each document's interdisciplinarity."
    "  [default: label; topic with --within or a model without labels]",
)
@labels_option(None, "all; given with --within")
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help="Only the N likeliest labels or largest shares."
)
@click.option("--predict", is_flag=True, help="The set of labels that each document probably has.")
@click.option(
    "--min-probability",
    type=FiniteRange(0, 1),
    metavar="X",
    help="With --predict or --top: only labels with at least this probability.",
)
@click.option(
    "--group-by",
    metavar="COLUMN",
    help="Sum by a column, or with `labels` by the documents' own labels.",
)
@click.option("--intervals", is_flag=True, help="With --group-by: a 95% interval for every share.")
@click.option(
    "--trend", metavar="COLUMN", help="The slope of every share along a column of numbers or dates."
)
@click.option(
    "--within",
    metavar="LABEL",
    help="With --group-by or --trend: only this label's documents, and shares among its topics.",
)
@click.option(
    "--borrowed",
    is_flag=True,
    help="With --group-by or --trend: count only labels that a document does not carry.",
)
@click.option("--untransformed", is_flag=True, help="With --by topic and a conditional model: θ, not Tθ.")
@names_option
@format_option
@threads_option()
@seed_option
@quiet_option
def command(
    model_path: str,
    inputs: tuple[str, ...],
    reading: ReadOptions,
    output: str,
    top: int | None,
    names_path: str | None,
    style: str | None,
    num_threads: int | None,
    random_seed: int,
    **asked: Any,
) -> None:
    """Find the labels and topics of documents, or sum them up by a column.

    \b
      plda infer -m docs.model -i new.csv --top 3
      plda infer -m docs.model -i new.csv --by word
      plda infer -m docs.model -i docs.csv --group-by labels --borrowed
      plda infer -m docs.model -i docs.csv --within economics --trend year

    Nothing is drawn at random, so the seed has no effect.
    """
    question = Question(top=top and min(top, MOST_RANKS), **asked)
    check_paths([model_path, names_path, *inputs], reading, output)
    style = table_format(style, output)
    model = read_model(model_path, "answers")
    question, names = question.settled(model), read_names(names_path, model.layout)
    if not model.layout.labels and question.by == "label":
        log.warning("this model has no labels, so all is latent; --by topic gives its topics' shares")
    if style == ALIGNED and question.by == "topic" and question.trend is None:
        from plda_cli.present.topic_tables import described_topics

        names = described_topics(model) | names
    reading = replace(reading, needed_column=None if question.column == BY_LABELS else question.column)
    threads = num_threads or available_cores()
    batches = read_batches(inputs, reading, model, keep_text=question.by == "word", threads=threads)
    with progress_bar("documents") as advance:
        inference = Inference.asked(model, question, Threads(threads), advance, names)
        write_chunks(output, _chunks(inference, batches, question, style))
    inference.coverage.report(labels_matter=question.uses_labels)


def _chunks(
    inference: Inference, batches: Iterable[Corpus], question: Question, style: str
) -> Iterator[bytes]:
    """The large tables have compiled writers. Only the one that is needed is imported."""
    if question.by == "word":
        from plda_cli.present.word_tables import word_table

        yield from word_table(inference, batches, style)
    elif question.column is None and question.by != "document" and not question.predict:
        from plda_cli.present.share_tables import share_chunks

        yield from share_chunks(inference, batches, question, style)
    else:
        from plda_cli.present.answer_tables import row_chunks

        yield from row_chunks(inference, batches, question, style)
