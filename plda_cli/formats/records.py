"""What every reader of documents gives, and where it notes what the user should know."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from plda_cli.core.log import counted, log
from plda_cli.core.parameters import option_of, spelled

# Id (None: number it), labels, text, kept cells, line. From a corpus, labels and text are its two fields.
Record = tuple[str | None, Sequence[str], str, Sequence[str], int | None]


@dataclass(frozen=True)
class Source:
    """One input."""

    name: str
    records: Iterator[Record]
    columns: Sequence[str] = ()
    tokenizer: dict[str, Any] | None = None  # only a corpus has one
    plan: dict[str, Any] = field(default_factory=dict)  # how its columns were read, for a model to remember


@dataclass
class Notes:
    """What the readers took, passed over or doubted."""

    plans: dict[str, dict[str, None]] = field(default_factory=dict)  # each in words, with the inputs read so
    labels_met: dict[str, set[str]] = field(default_factory=dict)  # by column: evidence for later inputs
    skipped: Counter[str] = field(default_factory=Counter)
    unread_columns: dict[str, None] = field(default_factory=dict)
    _doubts: dict[str, tuple[str, int]] = field(default_factory=dict)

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
    if spelled(name) == option_of(name):
        return " ".join(spelled(name, shlex.quote(value)) for value in values)
    return spelled(name, values[0] if len(values) == 1 else list(values))
