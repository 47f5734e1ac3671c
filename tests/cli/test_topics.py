import json
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from plda_cli.cli.main import plda as main
from plda_cli.core.errors import PldaError
from plda_cli.formats.names import read_names
from plda_cli.infer.topics import EMPTY_NAME, short_names, similar_topics
from plda_cli.present.comparisons import matched_rows
from plda_cli.present.topic_tables import topic_listing, topic_rows
from tests.models import model_of, random_model
from tests.support import ROOT, SAMPLE

RELEASED = ROOT / "tests" / "fixtures" / "v1-plda.model"
WORDS = ["llms", "llm", "models", "model", "language", "large", "visa", "paper"]
COUNTS = [
    [90, 0, 0],
    [60, 0, 0],
    [80, 0, 0.2],
    [50, 0, 0],
    [70, 0, 0],
    [40, 0, 0],
    [0, 300, 0],
    [100, 900, 0],
]


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def records(*arguments):
    return list(map(json.loads, run("topics", *arguments, "--format", "jsonl").stdout.splitlines()))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("topics") / "model"
    run("train", "-i", SAMPLE / "train.tsv", "--topics-per-label", 3, "--latent-topics", 2, "-o", path)
    return path


def test_top_words_mark_the_topic_and_come_in_one_form():
    model = model_of(COUNTS, [1, 1, 1, 0], words=WORDS)
    assert topic_rows(model)[0]["words"] == ["llms", "models", "language", "large", "paper"]
    assert topic_rows(model, rank_by="probability", num_top_words=5)[0]["words"] == [
        "paper",
        "llms",
        "models",
        "language",
        "llm",
    ]
    assert topic_rows(model_of([[9], [8]], [1], words=["pre-training", "pretrained"]))[0]["words"] == [
        "pre-training"
    ]
    with pytest.raises(ValueError, match="rank_by"):
        topic_rows(model, rank_by="size")


def test_names_use_phrases_and_say_nothing_twice():
    model = model_of(COUNTS, [1, 1, 1, 0], words=WORDS)
    assert short_names(model)[0] == "llms, models, language"
    phrases = [{"llms rock": 3, "large language models": 35, "language model": 20}, {}, {}]
    model = replace(model, topics=replace(model.topics, phrases=phrases))
    assert short_names(model, {"l1/0": "Visas"}) == ["llms, large language models", "Visas", EMPTY_NAME]
    with pytest.raises(ValueError, match="'l1/1', which is no topic"):
        short_names(model, {"l1/1": "Visas"})


def test_siblings_get_different_names():
    counts = [[90, 80], [80, 90], [70, 70], [30, 0], [0, 30]]
    assert len({frozenset(name.split(", ")) for name in short_names(model_of(counts, [2]))}) == 2


def test_an_empty_topic_is_marked_and_leads_nothing():
    model = model_of(np.array(COUNTS)[:, [2, 0, 1]], [2, 1, 0], words=WORDS)
    rows = topic_rows(model)
    assert [row["empty"] for row in rows] == [True, False, False]
    assert (rows[0]["name"], rows[0]["words"]) == (EMPTY_NAME, [])
    listing = b"".join(topic_listing(model, rows, 10, "probability")).decode()
    assert listing.index("l0/1") < listing.index(f"l0/0  {EMPTY_NAME}")
    assert [pair[:2] for pair in similar_topics(model_of(COUNTS, [1, 1, 1, 0]), range(3))] == [(0, 1)]


def test_released_columns_keep_their_places_and_documents_bring_share_and_opening(model):
    given = "-m", model, "-i", SAMPLE / "test.tsv"
    header = run("topics", *given).stdout.split("\n")[0].split("\t")
    assert header[:10] == [
        "topic",
        "label",
        "tokens",
        "alpha",
        "beta",
        "words",
        "documents",
        "name",
        "phrases",
        "stability",
    ]
    texts = dict(line.split("\t")[::2] for line in (SAMPLE / "test.tsv").read_text("utf-8").splitlines())
    inferred = run("infer", *given, "--by", "topic", "--labels", "given", "--format", "jsonl").stdout
    shares = {row["id"]: row["shares"] for row in map(json.loads, inferred.splitlines())}
    for row in records(*given):
        assert row["stability"] is None
        assert row["document_shares"] == pytest.approx(
            [shares[id_][row["topic"]] for id_ in row["documents"]], abs=1e-3
        )
        for id_, opening in zip(row["documents"], row["document_openings"], strict=True):
            assert len(opening) > 30
            assert texts[id_].startswith(opening.rstrip("…"))


def test_two_models_are_matched_label_by_label():
    one = random_model([2, 2, 1], words=200)
    counts = one.topics.counts.dense() / 1000
    fresh = random_model([1], words=200, seed=5).topics.counts.dense() / 1000
    other = model_of(np.column_stack([counts[:, [1, 0, 2]], fresh, counts[:, 4]]), [2, 2, 1])
    rows = matched_rows(one, other, topic_rows(one), topic_rows(other))
    pairs = [(row["topic"], row["other"]) for row in rows]
    assert set(pairs[:2]) == {("l0/0", "l0/1"), ("l0/1", "l0/0")}
    assert pairs[2:] == [("l1/0", "l1/0"), ("l1/1", None), (None, "l1/1"), ("(latent)/0", "(latent)/0")]


def test_a_second_model_is_used_and_a_third_refused(model):
    assert [row["similarity"] for row in records("-m", model, "-m", model, "--label", "Garden")] == [1, 1, 1]
    assert "at most twice" in run("topics", *["-m", model] * 3, status=2).stderr


def test_similar_labels_come_from_the_model_or_from_documents(model):
    stored = records("-m", model, "--similar-labels", 4)
    assert list(stored[0])[:3] == ["label", "other", "similarity"]
    assert len(stored) == 4
    assert stored == records("-m", model, "--similar-labels", 4, "-i", SAMPLE / "train.tsv")
    assert "--input" in run("topics", "-m", RELEASED, "--similar-labels", 4, status=2).stderr
    assert records("-m", RELEASED, "--similar-labels", 4, "-i", RELEASED.with_name("v1.corpus"))


def test_own_names_as_people_save_them(model, tmp_path):
    path, layout = tmp_path / "names.tsv", random_model([2, 1]).layout
    for text in (
        '\ufeffl0/1\t"Jam, pickles"\r\n\r\nl0/0\t\r\n',
        "Topic\twords\tName\nl0/1\ta b\tJam, pickles\n",
    ):
        path.write_bytes(text.encode())
        assert read_names(str(path), layout) == {"l0/1": "Jam, pickles"}
    for text, problem in (
        ("l0/2\tx", "no topic 'l0/2'"),
        ("l0/1 x", "a tab"),
        ("l0/1\tx\nl0/1\ty", "second name"),
    ):
        path.write_text(text)
        with pytest.raises(PldaError, match=problem):
            read_names(str(path), layout)
    path.write_text("garden/1\tRoses\n")
    assert records("-m", model, "--names", path, "--label", "garden")[1]["name"] == "Roses"
