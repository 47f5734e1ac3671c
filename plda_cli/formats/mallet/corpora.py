"""The documents of `import-file` and `import-dir`, and the corpora that MALLET's other commands read."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, count
from typing import Any

from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.formats.corpus_reading import MAGIC, CorpusSource, corpus_in, corpus_source
from plda_cli.formats.documents import Reader
from plda_cli.formats.lines import lines_of, read_lines
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.raw.folders import files_under, read_text
from plda_cli.formats.records import Notes, Record, shown
from plda_cli.formats.regrouping import concatenate
from plda_cli.formats.streams import begins_with, display_name, open_input
from plda_cli.text.patterns import JAVA_RULES, compiled_pattern

SOURCE = "source"  # the kept column that holds a document's file
JAVA_MAGIC = b"\xac\xed\x00\x05"
MOST_COUNTED = 8_000_000  # tokens on a line of counts, which is the most that training takes

_TERM_GAP = re.compile(r"\s+", re.ASCII)
_LABEL_GAP = re.compile(r",?\s+", re.ASCII)
_NOT_IN_URI = re.compile(r"""[\0- "#%<>?\[\\\]^`{|}\x7f]""")


def line_records(
    path: str, encoding: str, pattern: str, groups: tuple[int, int, int], label_lists: bool
) -> Iterator[Record]:
    """`groups` are the pattern's groups of name, label and text. 0 stands for none."""
    layout = compiled_pattern(f"(?s){pattern}", JAVA_RULES)
    if max(groups) > layout.groups:
        raise UsageError(f"--line-regex has no group {max(groups)}; set --name, --label and --data to fit it")
    source, (name, label, data) = display_name(path), groups
    for number, line in enumerate(lines_of(path, encoding), 1):
        if number == 1 and line.startswith(f"{MAGIC} "):
            raise PldaError("is a corpus, which needs no import; give it to train-topics", source)
        if not (found := layout.search(line)):
            raise PldaError(f"{shown(line)} does not match --line-regex; correct one of them", source, number)
        cell = (label and found[label]) or ""
        labels = _listed(cell) if label_lists else [cell] * bool(cell)
        yield (found[name] or "") if name else f"csvline:{number}", labels, found[data] or "", (), number


def _listed(cell: str) -> list[str]:
    """A number after `=` is a label's value, which no topic model uses."""
    labels = _LABEL_GAP.split(cell)
    if "=" in cell:
        labels = [re.sub(r"=[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$", "", label) for label in labels]
    return list(filter(None, labels))


def svmlight_records(path: str, encoding: str) -> Iterator[Record]:
    """Lines `label word:count word:count # comment`, with each word repeated as its count says."""
    source, ids = display_name(path), (f"array:{number}" for number in count())
    for number, line in enumerate(lines_of(path, encoding), 1):
        terms, is_commented, _ = line.partition("#")
        if is_commented and not terms.strip():
            continue
        label, *pairs = _TERM_GAP.split(terms)
        counts = [_counted_word(pair, source, number) for pair in pairs if pair]
        if sum(times for _, times in counts) > MOST_COUNTED:
            raise PldaError(f"its counts add up to over {MOST_COUNTED:,}; scale them down", source, number)
        text = "".join(f"{word} " * times for word, times in counts)
        yield next(ids), ["1" if label == "+1" else label] * bool(label), text, (), number


def _counted_word(pair: str, source: str, line: int) -> tuple[str, int]:
    word, _, value = pair.rpartition(":")
    with suppress(ValueError):
        if word and (times := float(value)) >= 0 and times.is_integer():
            return word, int(times) * (word != "qid")  # that one numbers a query, and is no word
    raise PldaError(
        f"{shown(pair)} is not a word, a colon and a whole count; topic models need counts, not weights",
        source,
        line,
    )


def folder_records(folders: Sequence[str], encoding: str, notes: Notes) -> Iterator[Record]:
    """A label is the folder as given, without the folders above it that all of them share."""
    above = os.path.commonpath([os.path.dirname(os.path.abspath(folder)) for folder in folders])
    for folder in folders:
        label = display_name(os.path.relpath(folder, above))
        for path in files_under(folder, notes):
            uri = _NOT_IN_URI.sub(lambda found: f"%{ord(found[0]):02X}", display_name(os.path.abspath(path)))
            yield f"file:{uri}", [label], read_text(path, encoding), [display_name(path)], None


@contextmanager
def _opened_corpus(path: str) -> Iterator[CorpusSource]:
    name = display_name(path)
    with open_input(path) as stream:
        if begins_with(stream, JAVA_MAGIC):
            raise PldaError(
                "is a Java-serialised file from MALLET, which plda cannot read; "
                "run the same import-file or import-dir command with plda",
                name,
            )
        if begins_with(stream, f"{MAGIC} ".encode()):
            yield corpus_in(stream, name)
            return
        lines = read_lines(stream, name)
        first = next(lines, "")
        if not first.startswith(f"{MAGIC} "):
            raise PldaError("is not a corpus; make one with `plda import-file` or `plda import-dir`", name)
        yield corpus_source(chain([first], lines), name)


def read_imported(path: str) -> Corpus:
    with _opened_corpus(path) as source:
        return concatenate(Reader(ReadOptions(), streaming=False).batches([source]))


def tokenizer_of(path: str) -> dict[str, Any]:
    """The settings that a corpus was made with."""
    with _opened_corpus(path) as source:
        return source.tokenizer
