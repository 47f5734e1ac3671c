"""The options of every command that reads documents."""

import functools
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from plda_cli.cli.options import Decorator, combined
from plda_cli.formats.options import INPUT_FORMATS, ReadOptions, encoding_problem


def check_encoding(_context: click.Context, _parameter: click.Parameter, name: str) -> str:
    if problem := encoding_problem(name):
        raise click.BadParameter(f"{problem}.")
    return name


def _separator(_context: click.Context, _parameter: click.Parameter, separator: str | None) -> str | None:
    return {"\\t": "\t", "\\n": "\n"}.get(separator or "", separator)


_layout_options = combined(
    click.option(
        "-i",
        "--input",
        "inputs",
        multiple=True,
        default=["-"],
        metavar="PATH",
        help="Documents: a file, a folder or a corpus. Repeatable.  [default: standard input]",
    ),
    click.option(
        "--input-format",
        type=click.Choice(INPUT_FORMATS),
        help="The layout, where the file does not show it.",
    ),
    click.option(
        "--encoding",
        default="utf-8",
        show_default=True,
        metavar="NAME",
        callback=check_encoding,
        help="Encoding of files without a byte-order mark.",
    ),
    click.option(
        "--sheet",
        multiple=True,
        metavar="NAME",
        help="Sheet of a workbook, where several hold text. Repeatable.",
    ),
    click.option("--id-column", metavar="NAME", help="Column of ids, by name or number.  [default: id]"),
    click.option(
        "--label-column",
        multiple=True,
        metavar="NAME",
        help="Column of labels, or none. Repeatable.  [default: labels, tags, category or the like]",
    ),
    click.option(
        "--text-column",
        multiple=True,
        metavar="NAME",
        help="Column of text. Repeatable.  [default: text, or title with abstract, body or the like]",
    ),
    click.option(
        "--keep-column",
        multiple=True,
        metavar="NAME",
        help="Column to keep in a corpus, for --group-by. Repeatable.",
    ),
    click.option(
        "--label-separator",
        metavar="TEXT",
        callback=_separator,
        help="What stands between a document's labels: ' ' is white space, and none keeps each cell whole.  "
        "[default: found out]",
    ),
    click.option("--preserve-label-case", is_flag=True, help="Keep apart labels that differ only in case."),
    click.option(
        "--missing-value",
        multiple=True,
        metavar="TEXT",
        help="A label or text cell that stands for none. Repeatable.  [default: NA, nan and the like]",
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether a table names its columns.  [default: found out]"
    ),
    click.option(
        "--quotes/--no-quotes",
        default=None,
        help="Whether quotes enclose cells.  [default: in CSV; in TSV where they close properly]",
    ),
    click.option(
        "--chunk-size", type=int, metavar="N", help="Cut each document into passages of about N tokens."
    ),
)


def _tokenizer_options(hidden: bool) -> Decorator:
    option = functools.partial(click.option, hidden=hidden)
    return combined(
        option(
            "--language",
            metavar="NAME",
            help="Sets the stop list and the rules of case.  [default: found out]",
        ),
        option("--no-clean", is_flag=True, help="Keep links, markup and the like in the text."),
        option(
            "--token-regex", metavar="PATTERN", help="Each match is a token.  [default: words of any script]"
        ),
        option("--preserve-case", is_flag=True, help="Keep capital letters."),
        option("--stopwords", metavar="LANGUAGE|none", help="Built-in stop list.  [default: the language's]"),
        option(
            "--stoplist-file", multiple=True, metavar="FILE", help="Stop words to use instead. Repeatable."
        ),
        option("--extra-stopwords", multiple=True, metavar="FILE", help="Stop words to add. Repeatable."),
    )


def reading_options(tokenizer: bool) -> Decorator:
    """Passes the command `inputs: tuple[str, ...]` and `reading: ReadOptions`.

    Without `tokenizer`, the command has a model's, and the options that would change it are refused.
    """

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def with_reading(*arguments: Any, **options: Any) -> Any:
            names = options.keys() & {field.name for field in fields(ReadOptions)}
            reading = ReadOptions(**{name: options.pop(name) for name in names})
            if not tokenizer and reading.tokenizer_options:
                raise click.UsageError(
                    f"{reading.tokenizer_options[0]} belongs to `plda import` and `plda train`: "
                    "here documents are tokenised with the settings stored in the model."
                )
            return command(*arguments, reading=reading, **options)

        return combined(_layout_options, _tokenizer_options(hidden=not tokenizer))(with_reading)

    return decorate
