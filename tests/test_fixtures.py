"""Stored corpora and models of every format version still open whole, and still answer."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

from plda_cli.cli.main import plda as main
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.formats.model import read_model, write_model
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
CORPUS, QUESTIONS = FIXTURES / "v1.corpus", FIXTURES / "questions.tsv"
TYPES = ["plda", "pldp", "conditional", "lda", "labeled-lda"]


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def objects(*arguments):
    return list(map(json.loads, run(*arguments, "--format", "jsonl").stdout.splitlines()))


def answers_of(model):
    given = "-m", model, "-i", QUESTIONS
    answers = {
        f"{by} {labels}": [row["shares"] for row in objects("infer", *given, "--by", by, "--labels", labels)]
        for by, labels in [("label", "all"), ("topic", "given")]
    }
    scores = {row["metric"]: row["value"] for row in objects("evaluate", *given)}
    return answers | {"perplexity": scores.get("perplexity")}


def written_in(model):
    """The file's records in order, read as docs/model-format.md says. A table is a list of its rows."""
    records = []
    for line in model.read_bytes().decode().split("\n")[1:-2]:
        if line.startswith("#"):
            name, value = line[1:].split(" ", 1)
            records.append((name, [] if name in ("label-counts", "topic-counts") else json.loads(value)))
        else:
            records[-1][1].append([list(map(int, pair.split(":"))) for pair in line.split()])
    return records


def pairs_of(table):
    return [[[column, row[column]] for column in np.flatnonzero(row)] for row in table.dense()]


def loaded_from(path):
    model = read_model(str(path))
    chains = [model.topics, *model.more_chains]
    summary = {"type": model.kind, "documents": model.documents, "chains": len(chains)}
    records = [
        ("summary", summary | {"stemmer": model.stemmer, "fingerprint": model.fingerprint}),
        ("settings", model.settings),
        ("tokenizer", model.tokenizer),
        ("curve", model.curve),
        ("labels", model.layout.labels),
        ("label-documents", model.label_documents.tolist()),
        ("words", model.vocabulary),
        ("shown-words", model.shown_words if model.stemmer else None),
        ("word-counts", model.word_counts.tolist()),
        ("label-counts", pairs_of(model.label_words)),
    ]
    for chain in chains:
        priors = {"alpha": chain.alpha.tolist(), "beta": chain.beta}
        records.append(("topics", {"sizes": chain.layout.sizes.tolist(), **priors, "details": chain.details}))
        records.append(("topic-counts", pairs_of(chain.counts)))
    return records


def test_the_corpus_opens_whole():
    corpus = read_corpus([str(CORPUS)], ReadOptions())
    words = [
        [corpus.vocabulary[at] for at in row] for row in np.split(corpus.words, corpus.word_offsets[1:-1])
    ]
    labels = [
        [corpus.label_names[at] for at in row] for row in np.split(corpus.labels, corpus.label_offsets[1:-1])
    ]
    documents = list(zip(corpus.ids, labels, words, corpus.columns["note"], strict=True))
    first, *lines, _ = CORPUS.read_text(encoding="utf-8").splitlines()
    plain = [line.split("\t") for line in lines[:48]]
    assert documents[:48] == [(name, tags.split(), text.split(), note) for name, tags, text, note in plain]
    assert documents[48:] == [
        ("#49\\", ["wild life"], ["hedgehogs", "café", "बगीचा"], "a\tb\nc"),
        ("empty", ["garden"], [], ""),
    ]
    assert corpus.tokenizer | {"columns": ["note"]} == json.loads(first.split(" ", 2)[2])


def test_the_corpus_trains_a_model_that_takes_raw_text(tmp_path):
    run("train", "-i", CORPUS, "-o", tmp_path / "new.model")
    assert objects("infer", "-m", tmp_path / "new.model", "-i", QUESTIONS)[0]["tokens"] > 0


@pytest.mark.parametrize("kind", TYPES)
def test_a_model_opens_whole(kind):
    path = FIXTURES / f"v1-{kind}.model"
    assert loaded_from(path) == written_in(path)
    assert read_model(str(path)).kind == kind


@pytest.mark.parametrize("version", ["v1", "v2"])
@pytest.mark.parametrize("kind", TYPES)
def test_a_model_answers_much_as_it_did(kind, version):
    then = json.loads((FIXTURES / f"{version}-answers.json").read_text(encoding="utf-8"))[kind]
    then.pop("probabilities", None)
    now = answers_of(FIXTURES / f"{version}-{kind}.model")
    perplexity, is_damped = then.pop("perplexity"), kind == "conditional"
    assert now["perplexity"] == (None if is_damped else pytest.approx(perplexity, rel=0.1))
    for question, rows in then.items():
        moved = [
            sum(abs(old.get(name, 0) - new.get(name, 0)) for name in old | new) / 2
            for old, new in zip(rows, now[question], strict=True)
        ]
        assert np.mean(moved) < 0.15, question


@pytest.mark.parametrize("kind", TYPES)
def test_a_model_knows_its_corpus_and_serves_every_command(kind, tmp_path):
    given = "-m", FIXTURES / f"v1-{kind}.model", "-i", CORPUS
    assert "training documents" in run("evaluate", *given).stderr
    assert all(topic["words"] for topic in objects("topics", *given))
    assert len(objects("infer", *given, "--by", "word")) == 50
    run("report", *given, "-o", tmp_path / "report.html")
    assert "hedgehogs" in run("topics", *given[:2], "--counts").stdout


def test_the_corpus_of_format_2_opens_whole():
    path = FIXTURES / "v2.corpus"
    assert run("import", "-i", path).stdout_bytes == path.read_bytes()
    odd = read_corpus([str(path)], ReadOptions()).select([48])
    assert [odd.vocabulary[word] for word in odd.words] == ["hedgehogs", "like", "c++", "café", "बगीचा"]
    assert odd.context.negations.tolist()[:2] == [0, 1] and odd.columns == {"note": ["a\tb\nc"]}


@pytest.mark.parametrize("kind", TYPES)
def test_a_model_of_format_2_opens_whole_and_gives_its_probabilities(kind, tmp_path):
    path = FIXTURES / f"v2-{kind}.model"
    write_model(read_model(str(path)), str(tmp_path / "again"))
    assert (tmp_path / "again").read_bytes() == path.read_bytes()
    then = json.loads((FIXTURES / "v2-answers.json").read_text(encoding="utf-8"))[kind]["probabilities"]
    rows = objects("infer", "-m", path, "-i", QUESTIONS, "--top", 3)
    assert [row.get("probabilities") for row in rows] == [
        each and pytest.approx(each, abs=1e-3) for each in then
    ]
