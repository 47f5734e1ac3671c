"""`plda report`."""

import os
import sys
from contextlib import ExitStack
from dataclasses import replace

import click

from plda_cli.cli.answering import check_paths, labels_option, names_option
from plda_cli.cli.console import progress_bar
from plda_cli.cli.options import output_option, quiet_option, seed_option, threads_option
from plda_cli.cli.reading import reading_options
from plda_cli.core.errors import UsageError
from plda_cli.core.threads import Threads, available_cores
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.formats.model import read_model
from plda_cli.formats.names import read_names
from plda_cli.formats.streams import check_outputs, is_terminal, open_output
from plda_cli.infer.question import BY_LABELS
from plda_cli.report import drawing
from plda_cli.report.build import report_of


@click.command("report")
@click.option("-m", "--model", "model_path", required=True, metavar="FILE", help="The model.")
@reading_options(tokenizer=False)
@output_option("the page")
@click.option("--title", metavar="TEXT", help="The page's heading.  [default: the model's type]")
@click.option(
    "--group-by",
    metavar="COLUMN",
    help="Also chart trends along this column, or differences between its groups.",
)
@click.option(
    "--output-charts",
    type=click.Path(file_okay=False, writable=True),
    metavar="FOLDER",
    help="Also write each chart as a file in this folder.",
)
@click.option("--chart-format", type=click.Choice(drawing.FORMATS), help="Of those files.  [default: svg]")
@names_option
@labels_option("given")
@threads_option()
@seed_option
@quiet_option
def command(
    model_path: str,
    inputs: tuple[str, ...],
    reading: ReadOptions,
    output: str,
    title: str | None,
    group_by: str | None,
    output_charts: str | None,
    chart_format: str | None,
    names_path: str | None,
    labels: str,
    num_threads: int | None,
    random_seed: int,
) -> None:
    """Write a model's report as one HTML page that works offline.

    The page quotes the documents, so share it only with those who may read them.

    \b
      plda report -m docs.model -i docs.csv -o report.html
      plda report -m docs.model -i docs.csv -o report.html --group-by year --output-charts figures
    """
    if chart_format and not output_charts:
        raise UsageError("--chart-format goes with --output-charts FOLDER")
    if output == "-" and is_terminal(sys.stdout):
        raise UsageError("a page is of no use on a terminal; name a file, as in -o report.html")
    style, threads = chart_format or "svg", num_threads or available_cores()
    drawing.require_extra(style)
    sources = [model_path, names_path, *inputs]
    check_paths(sources, reading, output)
    model = read_model(model_path)
    names = read_names(names_path, model.layout)
    reading = replace(reading, needed_column=None if group_by == BY_LABELS else group_by)
    corpus = read_corpus(inputs, reading, model, keep_text=True, threads=threads)
    with progress_bar("documents") as advance:
        report = report_of(
            model,
            corpus,
            title=title,
            group_by=group_by,
            names=names,
            given=labels == "given",
            seed=random_seed,
            threads=Threads(threads),
            advance=advance,
        )
    files = {output: report.page.encode(errors="replace")}
    if output_charts:
        pictures = {
            os.path.join(output_charts, f"{each.name}.{style}"): each.picture for each in report.figures
        }
        os.makedirs(output_charts, exist_ok=True)
        check_outputs([output, *pictures], sources)
        files |= {path: drawing.file_of(picture, style) for path, picture in pictures.items()}
    with ExitStack() as stack:  # no file is replaced before all are written
        for path, content in files.items():
            stream = stack.enter_context(open_output(path))
            stream.write(content)
            stream.flush()
