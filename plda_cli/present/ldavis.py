"""A model and documents as the arguments of `pyLDAvis.prepare`, in one JSON object."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import orjson

from plda_cli.core.arrays import Floats
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.log import counted, log
from plda_cli.core.model import Model, Topics
from plda_cli.core.sample import row_of, transposed
from plda_cli.formats.streams import open_output
from plda_cli.infer.factory import answers_for, matcher_for
from plda_cli.infer.matching import ranges_of

TRACE = 1e-9  # pyLDAvis divides by each topic's share, so none may be zero throughout

_json = partial(orjson.dumps, option=orjson.OPT_SERIALIZE_NUMPY)


def write_ldavis(model: Model, corpus: Corpus, given: bool, path: str) -> None:
    """Documents without shares are left out, since pyLDAvis wants every row to sum to 1."""
    if model.layout.num_topics < 2:
        raise PldaError("pyLDAvis needs a model with at least two topics")
    documents, answers = matcher_for(model).match(corpus), answers_for(model, given)
    lengths: list[int] = []

    def document_rows() -> Iterator[Floats]:
        for rows in ranges_of(documents.word_offsets, model.layout.num_topics):
            part = documents.part(*rows)
            shares = answers.topic_shares(part)
            kept = np.diff(shares.offsets) > 0
            for row, length in zip(shares.dense()[kept], part.lengths[kept].tolist(), strict=True):
                yield row if lengths else np.maximum(row, TRACE)
                lengths.append(length)
        if not lengths:
            raise PldaError("no document has both a word that the model knows and a topic open to it")

    with open_output(path) as stream:
        stream.writelines(_matrix(b'{"doc_topic_dists":', document_rows()))
        stream.writelines(_matrix(b'"topic_term_dists":', _topic_rows(model.topics)))
        rest = {
            "doc_lengths": lengths,
            "vocab": model.shown_words,
            "term_frequency": model.word_counts,
            "sort_topics": False,
            "plot_opts": {"xlab": "PC1", "ylab": "PC2", "topic_names": model.layout.topic_names},
        }
        stream.write(_json(rest)[1:] + b"\n")
    log.info(f"Exported {counted(model.layout.num_topics, 'topic')} and {counted(len(lengths), 'document')}.")
    if len(lengths) < len(corpus):
        log.warning(
            f"left out {counted(len(corpus) - len(lengths), 'document')} with no known word or no open topic"
        )


def _topic_rows(topics: Topics) -> Iterator[Floats]:
    counts, (scale, floor) = transposed(topics.counts), topics.smoothing
    for topic in range(len(counts)):
        words, values = row_of(counts, topic)
        row = np.full(counts.width, floor[topic])
        row[words] += values * scale[topic]
        yield row


def _matrix(key: bytes, rows: Iterable[Floats]) -> Iterator[bytes]:
    """Single precision halves the text, and is more than a chart can show."""
    yield key
    for number, row in enumerate(rows):
        yield (b",\n" if number else b"[\n") + _json(row.astype(np.float32))
    yield b"],\n"
