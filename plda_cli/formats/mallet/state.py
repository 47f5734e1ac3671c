"""The state file: three header lines, then a line for each token."""

import codecs
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any, BinaryIO

import numpy as np

from plda_cli._kernels import mallet_text, numtext, scan
from plda_cli.core.arrays import Floats, Int32s, offsets_of, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.names import numbered, numbers_of
from plda_cli.core.sample import Sample
from plda_cli.formats.mallet.corpora import JAVA_MAGIC, SOURCE
from plda_cli.formats.mallet.spelling import double, unspaced
from plda_cli.formats.records import shown
from plda_cli.formats.streams import display_name, open_input, open_output
from plda_cli.formats.tables import pieces
from plda_cli.text import mallet
from plda_cli.text.patterns import JAVA_RULES, pattern_problem
from plda_cli.text.words import compiled

COLUMNS = "#doc source pos typeindex type topic"
CHUNK_TOKENS = 1 << 15
CHUNK_BYTES = 1 << 20


def write_state(sample: Sample, path: str) -> None:
    """Compressed with gzip, unless the name asks for another compression."""
    with open_output(path, "gz") as stream:
        stream.writelines(_chunks(sample))


def _chunks(sample: Sample) -> Iterator[bytes]:
    corpus = sample.corpus
    alphas = "".join(f"{double(alpha)} " for alpha in sample.alpha)
    yield f"{COLUMNS}\n#alpha : {alphas}\n#beta : {double(sample.beta)}\n".encode()
    sources = unspaced(corpus.columns.get(SOURCE, [""] * len(corpus)))
    starts = pieces([f"{number} {source or 'NA'} " for number, source in enumerate(sources)])
    words = pieces([f" {number} {word} " for number, word in enumerate(unspaced(corpus.vocabulary))])
    documents = row_of_each(corpus.word_offsets)
    for start in range(0, len(documents), CHUNK_TOKENS):
        rows, numbers, topics = (
            each[start : start + CHUNK_TOKENS].astype(np.int64)
            for each in (documents, corpus.words, sample.topics)
        )
        places = np.arange(start, start + len(rows)) - corpus.word_offsets[rows]
        yield numtext.format_fields([(starts, rows), places, (words, numbers), topics, b"\n"], len(rows))


def read_state(path: str) -> Sample:
    """Gzipped or not. Its corpus has the documents that have tokens, with their numbers as ids."""
    name = display_name(path)
    forms, parts, line = scan.Strings(), [], 4
    with open_input(path, find_gzip=True) as stream:
        alpha, beta = _read_priors(stream, name)
        for text in _whole_lines(stream):
            rows = np.empty((4, text.count(b"\n")), np.int32)
            good, words = mallet_text.parse_state(text, rows)
            if good < rows.shape[1]:
                raise PldaError(f"the line is not `{COLUMNS[1:]}`; copy the state again", name, line + good)
            try:
                rows[3] = np.frombuffer(forms.number_items([words.decode()])[0], np.int32)[:good]
            except UnicodeDecodeError as error:
                line += words.count(b" ", 0, error.start)
                raise PldaError("the word is not UTF-8; convert the state with iconv", name, line) from error
            parts.append(rows)
            line += good
    if not parts:
        raise PldaError("the state has no tokens", name)
    documents, places, topics, numbers = (np.concatenate([rows[row] for rows in parts]) for row in range(4))
    step = np.diff(documents, prepend=np.int32(-1))
    in_order = np.where(step == 0, np.diff(places, prepend=np.int32(0)) == 1, (step > 0) & (places == 0))
    for faults, cause in (
        (~in_order, "a token is missing or out of order here"),
        (topics >= len(alpha), f"the topic is not one of the {len(alpha):,} that the #alpha line has"),
    ):
        if faults.any():
            raise PldaError(f"{cause}; copy the state again", name, 4 + int(faults.argmax()))
    starts = np.flatnonzero(step)
    ids, offsets = list(map(str, documents[starts].tolist())), np.append(starts, len(topics))
    no_labels = np.zeros(0, np.int32), offsets_of(np.zeros(len(ids)))
    return Sample(Corpus(ids, forms.since(0), numbers, offsets, [], *no_labels), topics, alpha, beta)


def _whole_lines(stream: BinaryIO) -> Iterator[bytes]:
    while text := stream.read(CHUNK_BYTES) + stream.readline():
        if text := text.rstrip():
            yield text + b"\n"


def _read_priors(stream: BinaryIO, name: str) -> tuple[Floats, float]:
    first = stream.readline(100)
    if first.startswith(JAVA_MAGIC):
        raise PldaError(
            "is a Java-serialised file, which plda cannot read; MALLET writes a model's state with "
            "`train-topics --input-model FILE --no-inference --output-state state.gz`",
            name,
        )
    if first.removeprefix(codecs.BOM_UTF8).split() != COLUMNS.encode().split():
        raise PldaError(f"is not a state file, which begins `{COLUMNS}`; --output-state writes one", name)
    priors = []
    for line, label in enumerate(("#alpha", "#beta"), 2):
        found, _, text = stream.readline().partition(b":")
        try:
            values = list(map(float, text.split()))
        except ValueError:
            values = []
        sound = values and min(values) >= 0 and 1e-100 < sum(values) < 1e100
        if found.strip() != label.encode() or not sound or (label == "#beta" and len(values) > 1):
            raise PldaError(f"this is not `{label} :` with positive priors; copy the state again", name, line)
        priors.append(values)
    return np.array(priors[0]), priors[1][0]


def topics_for(corpus: Corpus, state: Sample, name: str) -> Int32s:
    """The state's topics, once its tokens are found to be the corpus's, word for word."""
    used = np.flatnonzero(corpus.lengths)
    ends, state_ends = corpus.word_offsets[used + 1], np.unique(state.corpus.word_offsets[1:])
    state_ends = state_ends[state_ends > 0]
    numbers = numbers_of(list(unspaced(state.corpus.vocabulary)), numbered(unspaced(corpus.vocabulary)))
    shared = min(len(corpus.words), len(state.topics))
    wrong = np.flatnonzero(corpus.words[:shared] != numbers[state.corpus.words[:shared]])
    if len(faults := np.concatenate([wrong[:1], np.setxor1d(ends, state_ends)[:1] - 1])):
        document = used[min(np.searchsorted(ends, faults.min(), side="right"), len(used) - 1)]
        raise PldaError(
            f"its tokens are not those of --input, from document {corpus.ids[document]!r} on; "
            "import and prune the same text with the same options",
            name,
        )
    return state.topics


def tokenizer_for(words: list[str], pattern: str | None, preserve_case: bool) -> dict[str, Any]:
    """Settings for a model of a state's words. MALLET's default pattern is assumed only if it fits them."""
    if pattern is not None and (problem := pattern_problem(pattern, JAVA_RULES)):
        raise UsageError(f"--token-regex {problem}")
    if pattern is None and (odd := next(filterfalse(compiled(mallet.TOKEN_PATTERN).fullmatch, words), None)):
        raise UsageError(
            f"MALLET's default token pattern cannot give the state's word {shown(odd)}; name the one that was"
            " used with --token-regex (gensim's is '\\S+'), or give --use-pipe-from"
        )
    lowercase = not preserve_case and all(word == word.lower() for word in words)
    return mallet.settings(pattern or mallet.TOKEN_PATTERN, lowercase)
