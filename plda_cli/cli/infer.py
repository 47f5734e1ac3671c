"""`plda infer`."""

from dataclasses import replace

import click

from plda_cli.cli.answering import check_paths, format_option, labels_option, write_chunks
from plda_cli.cli.console import progress_bar
from plda_cli.cli.options import output_option, quiet_option, seed_option, threads_option
from plda_cli.cli.reading import reading_options
from plda_cli.core.errors import UsageError
from plda_cli.core.log import log
from plda_cli.core.threads import Threads, available_cores
from plda_cli.formats.documents import ReadOptions, read_batches
from plda_cli.formats.model import read_model
from plda_cli.formats.tables import table_format
from plda_cli.infer.attribution import attribution_table
from plda_cli.infer.borrowing import BY_LABELS
from plda_cli.infer.stream import Inference
from plda_cli.present.share_tables import breadth_table, group_table, share_table


@click.command("infer")
@click.option("-m", "--model", "model_path", required=True, metavar="FILE", help="The model.")
@reading_options(tokenizer=False)
@output_option("the results")
@click.option(
    "--by",
    type=click.Choice(["label", "topic", "word", "document"]),
    default="label",
    show_default=True,
    help="Shares of labels or of topics, each word's label, or each document's interdisciplinarity.",
)
@labels_option("all")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the N highest shares, ranked.")
@click.option(
    "--group-by",
    metavar="COLUMN",
    help="Sum by a kept column, or with `labels` by the documents' own labels.",
)
@click.option(
    "--borrowed",
    is_flag=True,
    help="With --group-by: count only labels that a document does not carry, so who borrows from whom.",
)
@click.option("--untransformed", is_flag=True, help="With --by topic and a conditional model: θ, not Tθ.")
@format_option
@threads_option()
@seed_option
@quiet_option
def command(
    model_path: str,
    inputs: tuple[str, ...],
    reading: ReadOptions,
    output: str,
    by: str,
    labels: str,
    top: int | None,
    group_by: str | None,
    borrowed: bool,
    untransformed: bool,
    style: str | None,
    num_threads: int | None,
    random_seed: int,
) -> None:
    """Find the labels and topics of documents: one result each, in input order.

    \b
      plda infer -m docs.model -i new.csv --top 3
      plda infer -m docs.model -i new.csv --by word
      plda infer -m docs.model -i docs.corpus --group-by labels --borrowed

    Nothing is drawn at random, so the seed has no effect.
    """
    if by in ("word", "document") and (top or group_by is not None):
        raise UsageError(f"{'--top' if top else '--group-by'} goes with --by label or --by topic")
    if borrowed and (group_by is None or by != "label" or labels != "all"):
        raise UsageError("--borrowed goes with --group-by, --by label and --labels all")
    check_paths([model_path], inputs, reading, output)
    style = table_format(style, output)
    model = read_model(model_path)
    if untransformed and (by != "topic" or model.kind != "conditional"):
        raise UsageError("--untransformed goes with --by topic and a conditional model")
    if not model.layout.labels and (by == "document" or borrowed or (by == "label" and top)):
        raise UsageError("this model has no labels; use --by topic")
    if not model.layout.labels and by == "label":
        log.warning("this model has no labels, so all is latent; --by topic gives its topics' shares")
    reading = replace(reading, needed_column=None if group_by == BY_LABELS else group_by)
    batches = read_batches(inputs, reading, model.tokenizer, keep_text=by == "word")
    with progress_bar("documents") as advance:
        threads = Threads(num_threads or available_cores())
        inference = Inference(model, labels == "given", threads, advance, ranked=top or 0)
        if by == "word":
            chunks = attribution_table(inference, batches, style)
        elif by == "document":
            chunks = breadth_table(inference, batches, style)
        elif group_by is not None:
            chunks = group_table(
                inference, batches, group_by, by == "topic", untransformed, top, style, borrowed
            )
        else:
            chunks = share_table(inference, batches, by == "topic", untransformed, top, style)
        write_chunks(output, chunks)
    uses_labels = labels == "given" or by == "document" or group_by is not None
    inference.coverage.report(labels_matter=uses_labels)
