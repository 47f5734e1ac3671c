"""What `import-file` and `import-dir` share."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import click

from plda_cli.cli.console import progress_bar
from plda_cli.cli.mallet.options import file, flag
from plda_cli.cli.options import Decorator, combined
from plda_cli.cli.reading import check_encoding
from plda_cli.core.errors import PldaError
from plda_cli.core.log import log
from plda_cli.formats.documents import Reader, ReadOptions
from plda_cli.formats.importing import write_imported
from plda_cli.formats.lines import lines_of
from plda_cli.formats.mallet.corpora import tokenizer_of
from plda_cli.formats.records import Notes, Record, Source
from plda_cli.formats.streams import check_outputs
from plda_cli.formats.tokenizers import read_word_list
from plda_cli.text import mallet
from plda_cli.text.patterns import JAVA_RULES, pattern_problem
from plda_cli.text.settings import differences

UNSUPPORTED = {"keep-sequence-bigrams": "false", "print-output": "false"}
_WORD_FILES = ("stoplist_file", "extra_stopwords", "stop_pattern_file")
_PHRASE_FILES = ("replacement_files", "deletion_files")


def check_pattern(_context: object, _parameter: object, pattern: str) -> str:
    if problem := pattern_problem(pattern, JAVA_RULES):
        raise click.BadParameter(f"it {problem}")
    return pattern


def pattern_option(name: str, default: str, help: str) -> Decorator:
    return click.option(
        name, default=default, show_default=True, metavar="REGEX", callback=check_pattern, help=help
    )


encoding_option = click.option(
    "--encoding",
    default="UTF-8",
    show_default=True,
    metavar="NAME",
    callback=check_encoding,
    help="Encoding of the text.",
)
pipe_option = click.option(
    "use_pipe_from",
    "--use-pipe-from-without-rewrite",
    "--use-pipe-from",
    metavar="FILE",
    help="Tokenise as for this corpus, which is left unchanged.",
)
import_options = combined(
    file("--output", "Where to write the corpus.", default="text.vectors"),
    encoding_option,
    flag("--keep-sequence", "Has no effect: token order is always kept.", expose_value=False),
    pattern_option("--token-regex", mallet.TOKEN_PATTERN, "Each match is a token; Java's syntax."),
    flag("--preserve-case", "Keep capital letters. Stop words match in any case."),
    flag("--remove-stopwords", "Drop the words of MALLET's English stop list."),
    file("--stoplist-file", "Stop words to use instead."),
    file("--extra-stopwords", "Stop words to add."),
    file("--stop-pattern-file", "Drop tokens that match one of these patterns whole."),
    file("--replacement-files", "Lines `a b` (becomes a_b) or `a b<TAB>c` (becomes c).", multiple=True),
    file("--deletion-files", "Phrases to remove, one on each line.", multiple=True),
    pipe_option,
)


def run_import(
    inputs: Sequence[str],
    records: Callable[[dict[str, Any], Notes], Iterator[Record]],
    options: dict[str, Any],
    columns: Sequence[str] = (),
) -> None:
    """`records` is given the tokeniser's settings."""
    read = [options[name] for name in ("use_pipe_from", *_WORD_FILES)] + [*options["config"]]
    check_outputs(
        [options["output"]], [*inputs, *read, *(path for name in _PHRASE_FILES for path in options[name])]
    )
    settings = _tokenizer(options)
    if options["use_pipe_from"]:
        asked, settings = settings, tokenizer_of(options["use_pipe_from"])
        _warn_of_ignored(asked, settings)
    write_records(inputs[0], partial(records, settings), settings, options["output"], columns)


def write_records(
    name: str,
    records: Callable[[Notes], Iterator[Record]],
    settings: dict[str, Any],
    output: str,
    columns: Sequence[str] = (),
) -> None:
    reader = Reader(ReadOptions(), settings, check_ids=False)
    source = Source(name, records(reader.notes), columns)
    with progress_bar("documents") as advance:
        write_imported(reader, reader.batches([source]), output, progress=advance)


def _warn_of_ignored(asked: dict[str, Any], used: dict[str, Any]) -> None:
    """Wrappers repeat the first import's options, which deserves no warning."""
    if ignored := set(differences(asked, used)) & set(differences(asked, mallet.settings())):
        log.warning(
            f"--use-pipe-from decides the tokens; the options for {', '.join(sorted(ignored))} are ignored"
        )


def _tokenizer(options: dict[str, Any]) -> dict[str, Any]:
    stopwords = mallet.stoplist() if options["remove_stopwords"] and not options["stoplist_file"] else []
    for path in filter(None, [options["stoplist_file"], options["extra_stopwords"]]):
        stopwords += read_word_list(path, options["encoding"] if path == options["stoplist_file"] else None)
    stop_patterns = list(lines_of(options["stop_pattern_file"])) if options["stop_pattern_file"] else []
    for number, pattern in enumerate(stop_patterns, 1):
        if pattern and (problem := pattern_problem(pattern, JAVA_RULES)):
            raise PldaError(f"this {problem}", options["stop_pattern_file"], number)
    return mallet.settings(
        pattern=options["token_regex"],
        lowercase=not options["preserve_case"],
        stopwords=stopwords,
        stop_patterns=filter(None, stop_patterns),
        phrases=[
            mallet.phrase_rules(lines_of(path), delete=name == "deletion_files")
            for name in _PHRASE_FILES
            for path in options[name]
        ],
        skip_header=options.get("skip_header", False),
        skip_html=options.get("skip_html", False),
    ) | {"label_lists": options.get("label_as_features", False)}
