import dataclasses
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plda_cli.core.errors import PldaError
from plda_cli.core.sparse import SparseRows
from plda_cli.formats import sections
from plda_cli.formats.model import read_model, write_model
from tests.models import random_model
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "fixtures"


def plain(value):
    if dataclasses.is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.tolist()
    return list(map(plain, value)) if isinstance(value, tuple) else value


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("models") / "a.model"


@pytest.fixture(scope="module")
def text(path):
    write_model(random_model([2, 1, 1], words=6, curve=[-7.5, -7.25]), path)
    return path.read_bytes()


def with_checksum(text):
    body = text[: text.rindex(b"#plda-end")]
    return body + b"#plda-end %08x\n" % zlib.crc32(body)


@given(
    st.lists(st.text(), min_size=3, max_size=3, unique=True),
    st.lists(st.integers(0, 17).flatmap(lambda digits: st.integers(0, 10**digits)), min_size=12, max_size=12),
    st.floats(1e-300, 1e300),
)
def test_a_model_reloads_exactly(path, names, counts, prior):
    model = random_model([1, 0, 2, 1], words=3, labels=names, alpha=prior, beta=prior)
    chain = dataclasses.replace(
        model.topics,
        counts=SparseRows.from_dense(np.reshape(counts, (3, 4))),
        details={"λ": [0.1, None]},
        phrases=[dict.fromkeys(names, 2), {}, {}, {}],
        stability=np.array([0, 0.25, 0.5, 1]),
    )
    model = dataclasses.replace(
        model,
        vocabulary=names,
        word_documents=np.array([1, 5, 2]),
        stemmer="porter",
        fingerprint=2**64 - 1,
        more_chains=(chain,),
        curve=[-prior],
        converged=False,
        similar_labels=[(2, 0, 0.5)],
        reading={"labels": names},
    )
    write_model(model, path)
    assert plain(read_model(path)) == plain(model)


@pytest.mark.parametrize("name", ["a.model", "a.model.gz"])
def test_tables_span_chunks(tmp_path, monkeypatch, name):
    monkeypatch.setattr(sections, "CHUNK_ENTRIES", 7)
    monkeypatch.setattr(sections, "CHUNK_BYTES", 50)
    model = random_model([5, 3, 0], words=300)
    write_model(model, tmp_path / name)
    assert plain(read_model(tmp_path / name)) == plain(model)


def test_every_cut_is_refused(path, text):
    for length in range(1, len(text)):
        path.write_bytes(text[:length])
        with pytest.raises(PldaError, match="cut short"):
            read_model(path)


def test_every_changed_byte_is_refused(path, text):
    for at in range(len(text)):
        path.write_bytes(text[:at] + bytes([text[at] ^ 1]) + text[at + 1 :])
        with pytest.raises(PldaError):
            read_model(path)


SCRAPS = [b"", b"-", b"0", b"9", b"9" * 30, b" ", b":", b"\n", b"null", b"NaN", b"true", b"[]", b"\xff", b'"']


@settings(max_examples=600)
@given(st.data())
def test_a_forged_model_is_refused_or_sound(path, text, data):
    at = data.draw(st.integers(0, text.rindex(b"#plda-end") - 4))
    forged = text[:at] + data.draw(st.sampled_from(SCRAPS)) + text[at + data.draw(st.integers(0, 4)) :]
    path.write_bytes(with_checksum(forged))
    try:
        model = read_model(path)
    except PldaError:
        return
    assert model.topics.counts.dense().shape == (len(model.vocabulary), model.layout.num_topics)
    assert model.label_words.dense().shape == (len(model.word_counts), len(model.label_documents))
    assert (model.topics.counts.values > 0).all()
    assert model.topics.beta > 0 and (model.topics.alpha >= 0).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: b"", "empty"),
        (lambda text: b"#plda-corpus 1 {}\n", "is a corpus"),
        (lambda text: b"\x89PNG" * 1000, "not a plda model"),
        (lambda text: text.replace(b"model 2", b"model 3"), "newer plda"),
        (lambda text: text.replace(b"\n", b"\r\n"), "line ends"),
        (lambda text: text.decode().encode("utf-16"), "encoding"),
        (lambda text: text.decode().encode("utf-8-sig"), "encoding"),
        (lambda text: text + text, "follows the last line"),
        (lambda text: with_checksum(text.replace(b'"w1"', b'"w0"')), "repeated words"),
    ],
)
def test_the_message_names_the_cause(path, text, change, cause):
    path.write_bytes(change(text))
    with pytest.raises(PldaError, match=cause):
        read_model(path)


@pytest.mark.parametrize("after", [b"#summary ", b"#words ", b"#word-counts ", b"0:"])
def test_an_endless_line_is_refused(path, text, after, monkeypatch):
    monkeypatch.setattr(sections, "LONGEST_RECORD", 1 << 20)
    path.write_bytes(text[: text.index(after) + len(after)] + b"1" * (3 << 20))
    with pytest.raises(PldaError, match="a line is over"):
        read_model(path)


def test_no_model_is_written_that_could_not_be_read(tmp_path, monkeypatch):
    monkeypatch.setattr(sections, "LONGEST_RECORD", 1000)
    with pytest.raises(PldaError, match="#words"):
        write_model(random_model([1, 1], words=400), tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("chunk", [50, 1 << 18])
def test_a_use_gets_the_parts_that_it_needs(chunk, monkeypatch):
    monkeypatch.setattr(sections, "CHUNK_BYTES", chunk)
    for name, answers_by_counts in ("v1-plda.model", True), ("v2-plda.model", False):
        whole, answering, showing = (read_model(FIXTURES / name, use) for use in ("any", "answers", "topics"))
        needed = whole.label_words if answers_by_counts else None
        assert plain(answering) == plain(dataclasses.replace(whole, label_words=needed))
        assert plain(showing) == plain(
            dataclasses.replace(whole, label_words=None, suggester=None, trained=None)
        )


@pytest.mark.parametrize("use", ["answers", "topics"])
def test_damage_is_found_in_the_parts_that_are_skipped(path, use):
    text = (FIXTURES / "v2-plda.model").read_bytes()
    for at in range(20, len(text), 997):
        for damaged in text[:at], text[:at] + bytes([text[at] ^ 1]) + text[at + 1 :]:
            path.write_bytes(damaged)
            with pytest.raises(PldaError):
                read_model(path, use)


def test_a_model_that_only_claims_a_suggester_is_refused(path, text):
    path.write_bytes(with_checksum(text.replace(b'"suggests": false', b'"suggests": true')))
    with pytest.raises(PldaError, match="suggester is missing"):
        read_model(path, "answers")
