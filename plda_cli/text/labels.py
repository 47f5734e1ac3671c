"""Makes one label of those that differ only in letter case."""

from collections.abc import Collection, Iterable

from plda_cli.text.words import caseless, composed


class LabelSpellings:
    """A known label keeps its spelling. Any other takes that of the first like it, known ones first."""

    def __init__(self, known: Collection[str] = ()) -> None:
        self._known = known if isinstance(known, frozenset) else frozenset(known)
        self._first: dict[str, str] | None = None  # made on need, since a model may have very many labels

    def spell(self, labels: Iterable[str], *, learn: bool = True) -> list[str]:
        """Without `learn`, labels that are like no earlier one stay apart from each other."""
        return [
            label if label in self._known else self._like(label, learn) for label in map(composed, labels)
        ]

    def _like(self, label: str, learn: bool) -> str:
        if self._first is None:
            self._first = {caseless(known): known for known in sorted(self._known, reverse=True)}
        return (self._first.setdefault if learn else self._first.get)(caseless(label), label)
