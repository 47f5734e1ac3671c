"""Short ways to read documents in tests."""

import logging
from contextlib import contextmanager

from plda_cli.core.log import log
from plda_cli.core.parameters import spelled_as_options
from plda_cli.formats.documents import ReadOptions, read_corpus


def rows_of(corpus):
    """(id, labels, tokens) of each document."""

    def row(names, numbers, offsets, document):
        return [names[number] for number in numbers[offsets[document] : offsets[document + 1]]]

    return [
        (
            corpus.ids[document],
            row(corpus.label_names, corpus.labels, corpus.label_offsets, document),
            row(corpus.vocabulary, corpus.words, corpus.word_offsets, document),
        )
        for document in range(len(corpus))
    ]


def saved(folder, content, name="docs.txt"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_rows(*paths, **options):
    with spelled_as_options():
        return rows_of(read_corpus(paths, ReadOptions(**options)))


@contextmanager
def messages(level=logging.WARNING):
    """Yields the list of what is logged, whatever an earlier command did to the logger."""
    said = []
    handler = logging.Handler(level)
    handler.emit = lambda record: said.append(record.getMessage())
    before = log.handlers, log.level
    log.handlers = [handler]
    log.setLevel(level)
    try:
        yield said
    finally:
        log.handlers = before[0]
        log.setLevel(before[1])
