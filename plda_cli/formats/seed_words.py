"""The file of seed words: lines of `label<TAB>word word ...`."""

from plda_cli.core.errors import PldaError
from plda_cli.formats.lines import lines_of
from plda_cli.formats.streams import display_name
from plda_cli.text.words import composed


def read_seed_words(path: str) -> dict[str, list[str]]:
    """A label may have several lines, and commas may part its words."""
    seeds: dict[str, list[str]] = {}
    for number, line in enumerate(lines_of(path), 1):
        label, _, rest = composed(line).partition("\t")
        if label.strip() and (words := rest.replace(",", " ").split()):
            seeds.setdefault(label.strip(), []).extend(words)
        elif line.strip():
            raise PldaError(
                f"expected a label, a tab and some words, not {line[:60]!r}", display_name(path), number
            )
    if not seeds:
        raise PldaError("names no label; each line is a label, a tab and some words", display_name(path))
    return seeds
