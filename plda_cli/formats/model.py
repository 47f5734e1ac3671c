"""The model file. docs/model-format.md describes it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from zlib_ng.zlib_ng import crc32

from plda_cli.core.errors import PldaError
from plda_cli.core.kinds import KINDS
from plda_cli.core.layout import LATENT, Layout
from plda_cli.core.model import Model, Topics
from plda_cli.formats.sections import (
    CUT_SHORT,
    Chunk,
    Sections,
    all_of,
    are_counts,
    last_line,
    record,
    table_chunks,
)
from plda_cli.formats.streams import STILL_COMPRESSED, display_name, open_input, open_output
from plda_cli.formats.suggester import read_suggester, suggester_chunks

MAGIC = b"#plda-model "
VERSION = 2
FIRST_LINES = {MAGIC + b"%d\n" % version: version for version in range(1, VERSION + 1)}
LONGEST_SUMMARY = 1 << 16  # bytes

# What a model is opened for: showing its topics, also answering about documents, or anything.
Use = Literal["topics", "answers", "any"]


def write_model(model: Model, path: str) -> None:
    with open_output(path) as stream:
        checksum = 0
        for chunk in _chunks(model):
            checksum = crc32(chunk, checksum)
            stream.write(chunk)
        stream.write(last_line(checksum))


def read_model(path: str, use: Use = "any") -> Model:
    """Parts that the `use` does not need are None, which saves a large model much time and memory."""
    with open_input(path) as stream:
        first_line = stream.readline(64)
        if first_line not in FIRST_LINES:
            raise PldaError(_why_no_model(first_line), display_name(path))
        return _model(Sections(stream, display_name(path), first_line), FIRST_LINES[first_line], use)


def _chunks(model: Model) -> Iterator[Chunk]:
    yield MAGIC + b"%d\n" % VERSION
    chains = [model.topics, *model.more_chains]
    summary = {
        "type": model.kind,
        "documents": model.documents,
        "chains": len(chains),
        "stemmer": model.stemmer,
        "fingerprint": model.fingerprint,
        "converged": model.converged,
        "suggests": model.suggester is not None,
    }
    yield record("summary", summary)
    yield record("settings", model.settings)
    yield record("tokenizer", model.tokenizer)
    yield record("reading", model.reading)
    yield record("arrays", model.arrays)
    yield record("curve", model.curve)
    yield record("labels", model.layout.labels)
    yield record("label-documents", model.label_documents)
    yield record("words", model.vocabulary)
    yield record("shown-words", None if model.shown_words == model.vocabulary else model.shown_words)
    yield record("word-counts", model.word_counts)
    if model.word_documents is not None:
        yield record("word-documents", model.word_documents)
    assert model.label_words, "the model was read in part"
    yield from table_chunks("label-counts", model.label_words)
    for topics in chains:
        priors = {"alpha": np.asarray(topics.alpha, float), "beta": float(topics.beta)}
        more = {"details": topics.details, "phrases": topics.phrases, "stability": topics.stability}
        yield record("topics", {"sizes": topics.layout.sizes, **priors, **more})
        yield from table_chunks("topic-counts", topics.counts)
    yield record("similar-labels", model.similar_labels)
    yield record("trained", None if model.trained is None else model.trained.astype(">u4").tobytes().hex())
    yield from suggester_chunks(model.suggester)


def _model(file: Sections, version: int, use: Use) -> Model:
    """Checks all that a kernel relies on."""
    summary = file.record("summary", dict, LONGEST_SUMMARY)
    file.require(summary.get("type") in list(KINDS), "unknown model type")
    file.require(are_counts([summary.get("documents"), summary.get("chains")], 2), "bad summary")
    file.require(summary["chains"] > 0 and type(summary.get("fingerprint")) is int, "bad summary")
    file.require(isinstance(summary.get("converged"), bool | None), "bad summary")
    file.require(isinstance(summary.get("stemmer"), str | None), "bad stemmer")
    settings, tokenizer = file.record("settings", dict), file.record("tokenizer", dict)
    reading = file.record("reading", dict) if version > 1 else {}
    arrays = file.record("arrays", dict) if version > 1 else {}
    curve = file.record("curve", list)
    file.require(all_of(curve, {float, int}), "bad training curve")
    labels = file.names("labels")
    file.require(LATENT not in labels, "bad labels")
    label_documents = file.counts("label-documents", len(labels))
    words = file.names("words")
    file.require(len(words) > 0, "no words")
    shown = file.record("shown-words", list | None)
    file.require(shown is None or all_of(shown, {str}, len(words)), "bad shown words")
    word_counts = file.counts("word-counts", len(words))
    word_documents = file.counts("word-documents", len(words)) if file.is_next("word-documents") else None
    label_words = None
    if use == "any" or (use == "answers" and not summary.get("suggests")):
        label_words = file.table("label-counts", len(words), len(labels))
    else:
        file.skip_table("label-counts", len(words), len(labels))
    chains = [_topics(file, labels, len(words)) for _ in range(summary["chains"])]
    model = Model(
        kind=summary["type"],
        topics=chains[0],
        vocabulary=words,
        shown_words=shown or words,
        word_counts=word_counts,
        word_documents=word_documents,
        label_words=label_words,
        label_documents=label_documents,
        documents=summary["documents"],
        tokenizer=tokenizer,
        stemmer=summary.get("stemmer"),
        settings=settings,
        curve=curve,
        fingerprint=summary["fingerprint"],
        more_chains=tuple(chains[1:]),
        converged=summary.get("converged"),
        reading=reading,
        arrays=arrays,
    )
    if version > 1:
        model = replace(model, similar_labels=_similar_labels(file, len(labels)))
        if use == "topics":
            file.skip_to_end()
        else:
            model = replace(model, trained=_trained(file), suggester=read_suggester(file, len(labels)))
    file.require(use == "topics" or bool(label_words or model.suggester), "the suggester is missing")
    file.end()
    return model


def _trained(file: Sections) -> NDArray[np.uint32] | None:
    digits = file.record("trained", str | None)
    if digits is None:
        return None
    file.require(
        len(digits) % 8 == 0 and not digits.encode(errors="replace").translate(None, b"0123456789abcdef"),
        "bad #trained",
    )
    return np.frombuffer(bytes.fromhex(digits), ">u4").astype(np.uint32)


def _similar_labels(file: Sections, labels: int) -> list[tuple[int, int, float]] | None:
    pairs = file.record("similar-labels", list | None)
    for pair in pairs or ():
        is_triple = all_of(pair, {int, float}, 3) and are_counts(pair[:2], 2)
        file.require(is_triple and max(pair[:2]) < labels and abs(pair[2]) <= 1, "bad #similar-labels")
    return pairs and list(map(tuple, pairs))


def _topics(file: Sections, labels: list[str], words: int) -> Topics:
    fields = "sizes", "alpha", "beta", "details", "phrases", "stability"
    sizes, alpha, beta, details, phrases, stability = map(file.record("topics", dict).get, fields)
    file.require(are_counts(sizes, len(labels) + 1) and 0 < sum(sizes) < 2**31, "bad topic numbers")
    file.require(all_of(alpha, {float}, sum(sizes)) and type(beta) is float, "bad priors")
    file.require(math.isfinite(sum(alpha) + beta) and min(alpha) >= 0 and beta > 0, "bad priors")
    file.require(isinstance(details, dict), "bad details")
    if phrases is not None:
        file.require(all_of(phrases, {dict}, len(alpha)), "bad phrases")
        uses = [count for own in phrases for count in own.values()]
        file.require(are_counts(uses, len(uses)), "bad phrases")
    if stability is not None:
        file.require(
            all_of(stability, {float}, len(alpha)) and all(0 <= each <= 1 for each in stability),
            "bad stability",
        )
        stability = np.array(stability)
    counts = file.table("topic-counts", words, len(alpha))
    layout = Layout(labels, np.array(sizes, np.int64))
    return Topics(layout, counts, np.array(alpha), beta, details, phrases, stability)


def _why_no_model(line: bytes) -> str:
    if not line:
        return "it is empty, not a model; check that `plda train` succeeded"
    if line.startswith(b"#plda-corpus"):
        return "this is a corpus, not a model; `plda train` makes a model from it"
    if line.startswith(b"\xac\xed\x00\x05"):
        return (
            "this is one of MALLET's Java files, which plda cannot read; train again with plda, "
            "or have MALLET write --output-state and give that to `plda convert`"
        )
    if signature := next(filter(line.startswith, STILL_COMPRESSED), None):
        return STILL_COMPRESSED[signature]
    if any(whole.startswith(line) for whole in FIRST_LINES):
        return CUT_SHORT
    converted = line.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").splitlines()
    if any(whole.strip() in converted for whole in FIRST_LINES):
        return "the model's line ends or encoding were changed; copy it again, as a binary file"
    if line.startswith(MAGIC) and line[len(MAGIC) :].strip().isdigit():
        return f"this model has format {int(line[len(MAGIC) :])}, which needs a newer plda"
    return "this is not a plda model; give a file that `plda train` wrote"
