"""Folders: one document per file."""

import os
from collections.abc import Iterator

from plda_cli.core.errors import PldaError
from plda_cli.formats.lines import lines_of
from plda_cli.formats.records import Notes, Record
from plda_cli.formats.streams import Path, display_name

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}


def folder_records(folder: Path, encoding: str, notes: Notes) -> Iterator[Record]:
    """The id is the file's path within the folder, and the label is the first step of that path."""
    for path in files_under(folder, notes):
        steps = display_name(os.path.relpath(path, folder)).split(os.sep)
        yield "/".join(steps), steps[:-1][:1], read_text(path, encoding), (), None


def read_text(path: Path, encoding: str) -> str:
    return "\n".join(lines_of(path, encoding))


def files_under(folder: Path, notes: Notes, above: tuple[str, ...] = ()) -> Iterator[str]:
    """In order of name, without hidden files, and through links."""
    if (real := os.path.realpath(folder)) in above:
        raise PldaError("is a link to a folder above it; remove the link", display_name(folder))
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: os.fsencode(entry.name))
    for entry in entries:
        if entry.name.startswith((".", "~$")) or entry.name.lower() in _SYSTEM_FILES:
            notes.skipped["hidden file"] += 1
        elif entry.is_dir():
            yield from files_under(entry.path, notes, (*above, real))
        elif entry.is_file():
            yield entry.path
        else:
            raise PldaError("is a broken link, or not a regular file; remove it", display_name(entry.path))
