"""Small files that name labels, one to a line."""

from collections.abc import Iterator

from plda_cli.core.errors import PldaError
from plda_cli.formats.lines import lines_of
from plda_cli.formats.streams import display_name
from plda_cli.text.words import composed


def _numbered_lines(path: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines_of(path), 1):
        if line.strip():
            yield number, composed(line.strip())


def read_labels(path: str) -> list[str]:
    labels = sorted({label for _, label in _numbered_lines(path)})
    if not labels:
        raise PldaError("names no label; put one on each line", display_name(path))
    return labels


def read_label_topics(path: str, most: int) -> dict[str, int]:
    """Lines of `label<TAB>K`."""
    sizes: dict[str, int] = {}
    for number, line in _numbered_lines(path):
        label, _, size = map(str.strip, line.rpartition("\t"))
        if not (label and size.isdecimal() and len(size) < 10 and 1 <= int(size) <= most):
            raise PldaError(
                f"expected a label, a tab and a number of topics from 1 to {most:,}, not {line[:60]!r}",
                display_name(path),
                number,
            )
        if sizes.setdefault(label, int(size)) != int(size):
            raise PldaError(
                f"gives {label!r} a second number of topics; keep one", display_name(path), number
            )
    return dict(sorted(sizes.items()))
