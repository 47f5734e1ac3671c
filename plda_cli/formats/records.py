"""What every reader of documents gives, and where it notes what the user should know."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from plda_cli.core.log import counted, log
from plda_cli.core.parameters import option_of, spelled

Item = TypeVar("Item")

# Id (None: number it), labels, text, kept cells, line.
Record = tuple[str | None, Sequence[str], str, Sequence[str], int | None]


class Source(NamedTuple):
    """One input of raw documents."""

    name: str
    records: Iterator[Record]
    columns: Sequence[str] = ()
    plan: dict[str, Any] | None = None  # how its columns were read, for a model to remember


class Notes:
    """What the readers took, passed over or doubted."""

    def __init__(self) -> None:
        self.plans: dict[str, dict[str, None]] = {}  # each in words, with the inputs read so
        self.labels_met: dict[str, set[str]] = {}  # by column: evidence for later inputs
        self.skipped: Counter[str] = Counter()
        self.unread_columns: dict[str, None] = {}
        self._doubts: dict[str, tuple[str, int]] = {}

    def doubt(self, message: str, source: str, line: int | None = None) -> None:
        """A warning, to be given once with its first place."""
        place, times = self._doubts.get(message) or (source if line is None else f"{source}, line {line}", 0)
        self._doubts[message] = place, times + 1

    def report(self) -> None:
        for plan, (first, *rest) in self.plans.items():
            more = f" and {counted(len(rest), 'other input')}" if rest else ""
            log.info(f"Read {first}{more} as {plan}.")
        if self.plans and self.unread_columns:
            log.info(f"Columns not read: {listed(self.unread_columns, 12)}.")
        for message, (place, times) in self._doubts.items():
            others = f" (and {counted(times - 1, 'other place')})" if times > 1 else ""
            log.warning(f"{place}{others}: {message}")
        if skipped := [counted(number, kind) for kind, number in self.skipped.items() if number]:
            log.info(f"Skipped {', '.join(skipped)}.")


def first_of(items: Iterator[Item], most: int, room: int, size_of: Callable[[Item], int]) -> list[Item]:
    """Takes `most` items, or fewer if they fill the room."""
    first = []
    for item in islice(items, most):
        first.append(item)
        if (room := room - size_of(item)) <= 0:
            break
    return first


def shown(text: str, limit: int = 40) -> str:
    """A user's string, quoted and short enough for a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def listed(names: Iterable[str], limit: int = 6) -> str:
    """`'a', 'b' and 'c'`."""
    quoted = list(map(shown, names))
    if len(quoted) > limit:
        quoted[limit:] = [f"{len(quoted) - limit} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def advised(name: str, *values: str) -> str:
    """An option with values from the user's file, ready to be pasted."""
    import shlex

    if spelled(name) == option_of(name):
        return " ".join(spelled(name, shlex.quote(value)) for value in values)
    return spelled(name, values[0] if len(values) == 1 else list(values))
