"""`plda evaluate`."""

import os
from typing import Any

import click

from plda_cli.cli.answering import check_paths, format_option, labels_option, names_option, write_chunks
from plda_cli.cli.console import progress_bar
from plda_cli.cli.options import output_option, quiet_option, seed_option, threads_option
from plda_cli.cli.reading import reading_options
from plda_cli.cli.rule_types import type_of
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.threads import Threads, available_cores
from plda_cli.evaluate.scores import DETAILS, METRICS, RULES, ScoreOptions, metrics_for
from plda_cli.evaluate.scoring import evaluate
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.formats.label_lists import read_labels
from plda_cli.formats.model import read_model
from plda_cli.formats.names import read_names
from plda_cli.formats.streams import display_name
from plda_cli.formats.tables import table_format
from plda_cli.present.score_tables import detail_table, summary_table
from plda_cli.text.settings import differences


@click.command("evaluate")
@click.option(
    "-m", "--model", "model_paths", required=True, multiple=True, metavar="FILE", help="A model. Repeatable."
)
@reading_options(tokenizer=False)
@output_option("the scores")
@click.option(
    "--metric",
    "metrics",
    type=click.Choice(METRICS),
    multiple=True,
    help="Repeatable.  [default: all that apply]",
)
@click.option(
    "--details", type=click.Choice(list(DETAILS)), help="Instead of the summary, a row for each of these."
)
@click.option(
    "--label", metavar="NAME", help="Score only this label: its documents, its topics, its decisions."
)
@labels_option("given")
@click.option(
    "--modelled-labels",
    metavar="FILE",
    help="Tags that htjs does not hold out.  [default: the models' labels]",
)
@click.option(
    "--max-tag-share",
    type=type_of(RULES["max_tag_share"]),
    default=ScoreOptions.max_tag_share,
    show_default=True,
    help="htjs leaves out held-out tags on more than this share of the documents.",
)
@click.option(
    "--num-pairs",
    type=type_of(RULES["num_pairs"]),
    default=ScoreOptions.num_pairs,
    show_default=True,
    metavar="N",
    help="Pairs for each htjs figure.",
)
@click.option(
    "--num-top-words",
    type=type_of(RULES["num_top_words"]),
    default=ScoreOptions.num_top_words,
    show_default=True,
    metavar="N",
    help="Words of a topic that coherence judges.",
)
@names_option
@format_option
@threads_option()
@seed_option
@quiet_option
def command(
    model_paths: tuple[str, ...],
    inputs: tuple[str, ...],
    reading: ReadOptions,
    output: str,
    metrics: tuple[str, ...],
    details: str | None,
    labels: str,
    modelled_labels: str | None,
    names_path: str | None,
    style: str | None,
    num_threads: int | None,
    **options: Any,
) -> None:
    """Score models on documents that they were not trained on.

    \b
      plda evaluate -m docs.model -i test.csv
      plda evaluate -m small.model -m large.model -i test.csv --metric perplexity
      plda evaluate -m docs.model -i test.csv --label economics
    """
    metrics = metrics_for(metrics, details)
    if names_path and len(model_paths) > 1:
        raise UsageError("--names goes with one model, as topic numbers differ between models")
    check_paths([*model_paths, *inputs, modelled_labels, names_path], reading, output)
    style = table_format(style, output)
    modelled = read_labels(modelled_labels) if modelled_labels else None
    models = [read_model(path, "answers") for path in model_paths]
    for path, model in zip(model_paths, models, strict=True):
        if differing := differences(models[0].tokenizer, model.tokenizer):
            raise PldaError(
                f"its tokeniser differs from the first model's ({', '.join(differing)}); "
                "train models from one corpus to compare them",
                display_name(path),
            )
    own_names = read_names(names_path, models[0].layout)
    threads = num_threads or available_cores()
    corpus = read_corpus(inputs, reading, models[0], threads=threads)
    asked = ScoreOptions(labels=labels, modelled_labels=modelled, **options)
    with progress_bar("measures", len(set(metrics or METRICS))) as advance:
        scores = evaluate(models, corpus, metrics, asked, Threads(threads), advance)
    names = [os.path.basename(display_name(path)) for path in model_paths]
    if len(set(names)) < len(names):
        names = [f"{number}:{name}" for number, name in enumerate(names, 1)]
    write_chunks(
        output,
        detail_table(details, names, scores, style, own_names)
        if details
        else summary_table(names, scores, style),
    )
