"""Which columns, or keys, hold the id, the labels and the text."""

from collections.abc import Sequence
from dataclasses import dataclass

from plda_cli.core.errors import PldaError
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.records import shown
from plda_cli.text.words import composed

USUAL_NAMES = {"--id-column": ("id",), "--label-column": ("labels", "label"), "--text-column": ("text",)}


@dataclass(frozen=True)
class Columns:
    """Positions, from 0."""

    id: int | None
    labels: int | None
    texts: Sequence[int]
    kept: Sequence[int | None] = ()

    @property
    def used(self) -> set[int]:
        return {place for place in (self.id, self.labels, *self.texts, *self.kept) if place is not None}


def folded(name: str) -> str:
    return composed(name).strip().casefold()


def asked_for(options: ReadOptions) -> list[tuple[str, str]]:
    """Each column that the user named, after its option."""
    return [
        (option, name)
        for option, names in [
            ("--id-column", [options.id_column]),
            ("--label-column", options.label_column),
            ("--text-column", options.text_column),
            ("--keep-column", options.keep_column),
        ]
        for name in names
        if name is not None
    ]


def position(name: str, width: int) -> int | None:
    """The column that a number from 1 stands for."""
    is_number = name.isascii() and name.isdecimal() and len(name) < 10
    return int(name) - 1 if is_number and 1 <= int(name) <= width else None


def find_columns(names: Sequence[str], options: ReadOptions, source: str, line: int) -> Columns:
    """Leaves out what is not there; `require_columns` refuses that."""

    def matching(wanted: Sequence[str], option: str) -> int | None:
        keys = set(map(folded, wanted))
        places = [place for place, name in enumerate(names) if folded(name) in keys]
        if len(places) > 1 and option not in usual:
            places = [place for place in places if names[place] in wanted] or places
        if len(places) > 1:
            found = " and ".join(f"{shown(names[place])} (column {place + 1})" for place in places[:2])
            raise PldaError(f"there are both {found}; choose one with {option}", source, line)
        return places[0] if places else None

    asked = asked_for(options)
    usual = USUAL_NAMES.keys() - {option for option, _ in asked}
    found: dict[str, list[int | None]] = {option: [] for option in [*USUAL_NAMES, "--keep-column"]}
    for option, name in asked:
        place = matching([name], option)
        found[option].append(position(name, len(names)) if place is None else place)
    # `--text-column label` says what that column is, so it is not the labels as well.
    taken = set(found["--text-column"])
    for option in sorted(usual):
        place = matching(USUAL_NAMES[option], option)
        found[option].append(None if place in taken else place)
    texts = [place for place in found["--text-column"] if place is not None]
    return Columns(found["--id-column"][0], found["--label-column"][0], texts, found["--keep-column"])


def require_columns(names: Sequence[str], options: ReadOptions, source: str, line: int | None) -> None:
    present = set(map(folded, names))
    for option, name in asked_for(options) + ([] if options.text_column else [("--text-column", "text")]):
        if folded(name) not in present and position(name, len(names)) is None:
            option = "--group-by" if name == options.needed_column else option
            choices = ", ".join(map(shown, names[:30]))
            raise PldaError(f"there is no column {shown(name)}; give {option} one of {choices}", source, line)
