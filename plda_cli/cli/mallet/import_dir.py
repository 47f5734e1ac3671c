"""`plda import-dir`."""

from typing import Any

import click

from plda_cli.cli.mallet.importing import UNSUPPORTED, import_options, run_import
from plda_cli.cli.mallet.options import flag, mallet_command
from plda_cli.formats.mallet.corpora import SOURCE, folder_records

_ALSO_UNSUPPORTED = {
    "binary-features": "false",
    "gram-sizes": "1",
    "save-text-in-source": "false",
    **dict.fromkeys(["string-pipe", "token-pipe", "fv-pipe"]),
}


@mallet_command("import-dir", UNSUPPORTED | _ALSO_UNSUPPORTED)
@click.option("--input", multiple=True, required=True, metavar="DIR...", help="Folders; each is a label.")
@flag("--skip-header", "Drop each file's text up to its first blank line.")
@flag("--skip-html", "Drop HTML tags, comments, scripts and styles.")
@import_options
def command(input: tuple[str, ...], **options: Any) -> None:
    """Tokenise folders of one document per file into a corpus, as MALLET does."""
    run_import(input, lambda _, notes: folder_records(input, options["encoding"], notes), options, [SOURCE])
