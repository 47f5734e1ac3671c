"""`plda import-file`."""

from collections.abc import Iterator
from typing import Any

from plda_cli.cli.mallet.importing import UNSUPPORTED, import_options, pattern_option, run_import
from plda_cli.cli.mallet.options import file, flag, mallet_command, whole
from plda_cli.formats.mallet.corpora import line_records
from plda_cli.formats.records import Notes, Record


@mallet_command("import-file", UNSUPPORTED)
@file("--input", "The documents, one on each line.", default="-")
@pattern_option("--line-regex", r"^(\S*)[\s,]*(\S*)[\s,]*(.*)$", "Splits a line into groups.")
@whole("--name", 1, "The name's group; 0 for none.")
@whole("--label", 2, "The label's group; 0 for none.")
@whole("--data", 3, "The text's group.")
@flag("--label-as-features", "The label field is a list between spaces.")
@import_options
def command(input: str, line_regex: str, name: int, label: int, data: int, **options: Any) -> None:
    """Tokenise a file of one document per line into a corpus, as MALLET does."""

    def records(settings: dict[str, Any], _notes: Notes) -> Iterator[Record]:
        label_lists = options["label_as_features"] or bool(settings.get("label_lists"))
        return line_records(input, options["encoding"], line_regex, (name, label, data), label_lists)

    run_import([input], records, options)
