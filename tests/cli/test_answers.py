import bz2
import csv
import gzip
import io
import json
import lzma
import re
import subprocess
import sys

import click
import numpy as np
import pytest
from click.testing import CliRunner

from plda_cli.cli.main import plda as main
from plda_cli.formats import tables
from plda_cli.present.topic_tables import described_topics
from tests.models import model_of
from tests.support import ROOT, SAMPLE

TRAIN, TEST = SAMPLE / "train.tsv", SAMPLE / "test.tsv"
TYPES = ["plda", "pldp", "conditional", "lda", "labeled-lda"]
NEW = """id,labels,year,text
=a,garden,2001,"Zzz… Prune the ROSES,
then simmer stock"
b,nope,2001,qqq
c,,2002,telescope
"""


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout), delimiter="\t", quoting=csv.QUOTE_NONE))


def objects(result):
    return list(map(json.loads, result.stdout.splitlines()))


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("answers")
    corpus = run("import", "-i", TRAIN).stdout.splitlines(keepends=True)
    one_label = "".join(line for line in corpus if line.startswith("#") or " " not in line.split("\t")[1])
    for kind in TYPES:
        run("train", "--type", kind, "-o", folder / kind, stdin=one_label)
    run("train", "-i", TRAIN, "--stem", "english", "-o", folder / "stemmed")
    (folder / "new.csv").write_text(NEW, encoding="utf-8")
    return folder


@pytest.mark.parametrize("kind", [*TYPES, "stemmed"])
@pytest.mark.parametrize("labels", ["all", "given"])
def test_every_model_gives_every_answer(models, kind, labels):
    given = "-m", models / kind, "-i", TEST, "--labels", labels
    for by in "label", "topic":
        results = objects(run("infer", *given, "--by", by, "--format", "jsonl"))
        sums = [sum(result["shares"].values()) for result in results if result["shares"]]
        assert len(results) == 40 and len(sums) >= 38
        assert sums == pytest.approx([1] * len(sums), abs=0.0005)
        assert (
            sum(
                int(row["documents"])
                for row in rows(run("infer", *given, "--by", by, "--group-by", "labels"))
            )
            >= 40
        )
    words = objects(run("infer", *given, "--by", "word", "--format", "jsonl"))
    assert [len(result["words"]) for result in words] == [result["tokens"] for result in results]
    assert all(
        topic["name"] and "documents" in topic
        for topic in objects(run("topics", *given, "--format", "jsonl"))
    )
    scores = {row["metric"]: float(row["value"]) for row in rows(run("evaluate", *given))}
    assert "perplexity" not in scores if kind == "conditional" else 1 < scores["perplexity"] < 2000
    assert kind == "lda" or scores["precision_at_1"] > 0.9
    assert ("log_loss" in scores) == ("confusion:garden->garden" in scores) == (kind == "conditional")


def test_unknown_words_and_labels_are_reported(models):
    result = run("infer", "-m", models / "plda", "-i", models / "new.csv", "--top", 1, "--labels", "given")
    assert [(row["id"], row["name"]) for row in rows(result)] == [
        ("=a", "garden"),
        ("b", ""),
        ("c", "astronomy"),
    ]
    assert "skipped 2" in result.stderr
    assert re.search("Warning.*'nope'", result.stderr)


def test_a_model_without_labels_gives_its_topics_and_minds_no_labels(models):
    given = "infer", "-m", models / "lda", "-i", TEST
    assert "--by topic" in run(*given, "--by", "label").stderr
    assert run(*given).stdout == run(*given, "--by", "topic").stdout
    assert "label" not in run(*given, "--top", 2).stderr


@pytest.mark.parametrize("kind", ["plda", "conditional", "labeled-lda"])
def test_labels_that_are_assigned_together_borrow_nothing_from_each_other(models, kind):
    documents = (
        "id\tlabels\ttext\n"
        "a\tgarden cooking\troses compost dough oven\n"
        "b\tgarden\troses compost slugs telescope eyepiece moon\n"
        "c\t\tferry island\n"
    )
    given = "infer", "-m", models / kind
    _, b, _ = rows(run(*given, stdin=documents))
    nameless, cooking, garden = rows(run(*given, "--group-by", "labels", "--borrowed", stdin=documents))
    lenders = ["astronomy", "cooking", "garden", "travel"]
    assert list(garden)[5:] == lenders
    assert float(garden["garden"]) == float(cooking["garden"]) == 0
    assert float(garden["cooking"]) == pytest.approx(float(b["cooking"]) * 6 / 10, abs=1e-6)
    assert sum(float(garden[name]) for name in lenders) == pytest.approx(
        float(garden["borrowed_share"]), abs=1e-5
    )
    assert [nameless[name] for name in lenders] == ["0"] * 4


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_model_in_a_pipe_is_called_compressed(models, compress):
    assert "is compressed" in run("topics", stdin=compress((models / "plda").read_bytes()), status=1).stderr


@pytest.mark.skipif(not hasattr(click, "NoSuchCommand"), reason="older versions of click suggest nothing")
def test_a_mistyped_command_gets_a_suggestion():
    assert "'train'" in run("trian", status=2).stderr


def test_top_ranks_as_many_labels_as_asked_unless_they_are_known_to_have_no_chance(tmp_path):
    lines = [f"d{n}\tl{n % 60}\tcommon word{n % 60} word{n % 7} other{n % 11}\n" for n in range(300)]
    run("train", "--topics-per-label", 1, "-o", tmp_path / "sure", stdin="".join(lines))
    assert len(rows(run("infer", "-m", tmp_path / "sure", "--top", 50, stdin=lines[9]))) < 10
    run("train", "--topics-per-label", 1, "--no-suggester", "-o", tmp_path / "wide", stdin="".join(lines))
    few, many, every = (
        rows(run("infer", "-m", tmp_path / "wide", "--top", top, stdin=lines[9])) for top in (10, 50, 10**30)
    )
    assert (len(few), len(many), len(every)) == (10, 50, 60)
    assert few == many[:10] and many == every[:50]


def test_offsets_point_into_the_original_text(models):
    given = "infer", "-m", models / "stemmed", "-i", models / "new.csv", "--by", "word"
    found, text = rows(run(*given)), next(csv.DictReader(io.StringIO(NEW)))["text"]
    credit = [(text[int(row["start"]) : int(row["end"])], row["label"]) for row in found if row["id"] == "=a"]
    assert credit == [("Prune", "garden"), ("ROSES", "garden"), ("simmer", "cooking"), ("stock", "cooking")]
    assert [row["position"] for row in found] == ["1", "2", "3", "4", "", "0"]
    assert objects(run(*given, "--format", "jsonl"))[1] == {"id": "b", "tokens": 0, "words": []}


def test_raw_text_and_a_corpus_agree_for_any_threads(models):
    corpus = run("import", "-i", models / "new.csv", "--keep-column", "year").stdout
    for options in ["--by", "topic"], ["--by", "document"], ["--group-by", "year", "--top", 2]:
        given = "infer", "-m", models / "plda", *options, "--num-threads"
        assert run(*given, 3, stdin=corpus).stdout == run(*given, 1, "-i", models / "new.csv").stdout
    words = objects(run("infer", "-m", models / "plda", "--by", "word", "--format", "jsonl", stdin=corpus))
    assert words[0]["words"][0]["start"] is None


def test_a_conditional_model_classifies(models):
    given = "infer", "-m", models / "conditional", "-i", models / "new.csv", "--format", "jsonl"
    mixed, empty, plain = (result["shares"] for result in objects(run(*given, "--labels", "given")))
    assert (mixed, empty, next(iter(plain))) == ({"garden": 1}, {}, "astronomy")
    theta, empty, _ = (
        result["shares"] for result in objects(run(*given, "--by", "topic", "--untransformed"))
    )
    assert {name.split("/")[0] for name in theta} == {"own", "mixed"} and not empty
    assert sum(theta.values()) == pytest.approx(1, abs=0.0005)


def test_counts_add_up_to_the_topics(models):
    garden = "-m", models / "stemmed", "--label", "garden", "--format", "jsonl"
    topics = objects(run("topics", *garden, "--rank-by", "probability"))
    counts = objects(
        run("topics", "-m", models / "stemmed", "--label", "garden", "--counts", "--format", "jsonl")
    )
    assert {row["topic"] for row in counts} == {topic["topic"] for topic in topics}
    for topic in topics:
        own = {row["word"]: row["count"] for row in counts if row["topic"] == topic["topic"]}
        assert sum(own.values()) == pytest.approx(topic["tokens"])
        assert max(own, key=own.get) == topic["words"][0]


def test_the_terminal_views(models, monkeypatch):
    for command in "infer", "evaluate", "topics":
        monkeypatch.setattr(f"plda_cli.cli.{command}.table_format", lambda *_: tables.ALIGNED)
    monkeypatch.delenv("NO_COLOR", raising=False)
    new = "-m", models / "plda", "-i", models / "new.csv"
    assert re.search(r"c +1 +astronomy \d+\.\d%", run("infer", *new).stdout)
    assert re.search(r"2002 .* astronomy \d+\.\d%", run("infer", *new, "--group-by", "year").stdout)
    assert re.search("the \x1b\\[3\\dmROSES\x1b\\[0m,\nthen", run("infer", *new, "--by", "word").stdout)
    monkeypatch.setenv("NO_COLOR", "1")
    assert "ROSES[garden]," in run("infer", *new, "--by", "word").stdout
    shown = run("evaluate", "-m", models / "conditional", "-i", TEST).stdout
    assert re.search(r"log_loss +[\d.]+ +1\.\d+ +lower", shown) and "predicted class" in shown
    assert run("topics", "-m", models / "plda", "--counts").stdout.startswith("topic\tword\tcount\n")
    assert max(map(len, run("topics", "-m", models / "plda", "--similar", 5).stdout.splitlines())) < 130


@pytest.mark.parametrize("model", ["plda", "conditional", "lda"])
@pytest.mark.parametrize("more", [[], ["-i", TRAIN]], ids=["alone", "with documents"])
def test_topics_are_listed_on_a_terminal(models, monkeypatch, model, more):
    monkeypatch.setattr("plda_cli.cli.topics.table_format", lambda *_: tables.ALIGNED)
    shown = run("topics", "-m", models / model, *more).stdout
    assert "  (latent)/0  " in shown
    assert ("  naive Bayes: " in shown) == (model != "lda")


def test_several_models_make_one_table(models):
    given = "evaluate", "-m", models / "plda", "-m", models / "lda", "-i", TEST
    table = {row["metric"]: row for row in rows(run(*given))}
    assert table["scored_tokens"]["plda"] == table["scored_tokens"]["lda"]
    assert table["accuracy"]["lda"] == ""
    assert {row["model"] for row in rows(run(*given, "--details", "topics"))} == {"plda", "lda"}


def test_scoring_the_training_documents_warns(models):
    assert "training documents" in run("evaluate", "-m", models / "stemmed", "-i", TRAIN).stderr
    assert (
        "Warning"
        not in run("evaluate", "-m", models / "stemmed", "-i", TRAIN, "--metric", "coherence").stderr
    )
    assert "Warning" not in run("evaluate", "-m", models / "stemmed", "-i", TEST).stderr


@pytest.mark.parametrize("kind", ["plda", "conditional", "labeled-lda"])
def test_predict_gives_the_sets_that_evaluate_scores(models, kind):
    given = "-m", models / kind, "-i", TEST
    truth = [set(line.split("\t")[1].split()) for line in TEST.read_text("utf-8").splitlines()[1:]]
    found = objects(run("infer", *given, "--predict", "--format", "jsonl"))
    assert [" ".join(row["labels"]) for row in found] == [
        row["labels"] for row in rows(run("infer", *given, "--predict"))
    ]
    pairs = [(own, set(row["labels"])) for own, row in zip(truth, found, strict=True) if own]
    f1 = sum(2 * len(own & said) for own, said in pairs) / sum(len(own) + len(said) for own, said in pairs)
    scores = {row["metric"]: float(row["value"]) for row in rows(run("evaluate", *given))}
    assert scores["micro_f1"] == pytest.approx(f1, abs=1e-6) and scores["micro_f1_commonest"] < 0.5


@pytest.mark.parametrize("kind", ["plda", "conditional"])
def test_labels_are_ranked_and_cut_by_their_probability(models, kind):
    given = "infer", "-m", models / kind, "-i", TEST, "--format", "jsonl"
    ranked = objects(run(*given, "--top", 4))
    for row in ranked:
        values = list(row["probabilities"].values())
        assert list(row["shares"]) == list(row["probabilities"])
        assert values == sorted(values, reverse=True) and min(values) > 0
    likely = [[name for name, value in row["probabilities"].items() if value >= 0.9] for row in ranked]
    assert [row["labels"] for row in objects(run(*given, "--predict", "--min-probability", 0.9))] == likely
    assert [
        list(row["shares"]) for row in objects(run(*given, "--top", 4, "--min-probability", 0.9))
    ] == likely


def test_a_released_model_ranks_and_predicts_with_no_probability():
    given = "infer", "-m", ROOT / "tests" / "fixtures" / "v1-plda.model", "-i", TEST
    assert list(rows(run(*given, "--top", 2))[0]) == ["id", "tokens", "rank", "name", "share"]
    assert all(row["labels"] for row in rows(run(*given, "--predict")))
    assert "no suggester" in run(*given, "--predict", "--min-probability", 0.5, status=2).stderr


def test_topics_take_the_users_names(models, tmp_path):
    (tmp_path / "names").write_text("garden/0\tRoses\ncooking/0\tSame\ntravel/0\tSame\n", encoding="utf-8")
    given = "infer", "-m", models / "labeled-lda", "-i", TRAIN, "--names", tmp_path / "names"
    names = {"Roses", "Same (cooking/0)", "Same (travel/0)", "astronomy/0"}
    assert set(rows(run(*given, "--by", "topic"))[0]) == {"id", "tokens", *names}
    assert {row["topic"] for row in rows(run(*given, "--by", "word"))} == names
    assert "Roses" in {row["topic"] for row in rows(run("evaluate", *given[1:], "--details", "topics"))}
    assert {
        row["name"] for row in rows(run(*given, "--by", "topic", "--group-by", "labels", "--intervals"))
    } == names


@pytest.mark.parametrize("kind", ["plda", "conditional"])
def test_pyldavis_takes_the_export(models, kind):
    import pyLDAvis

    export = json.loads(run("convert", "-m", models / kind, "-i", TRAIN).stdout)
    assert len(pyLDAvis.prepare(**export, n_jobs=1).topic_order) == len(export["plot_opts"]["topic_names"])


def test_text_without_labels_opens_them_all(models):
    text = "id\ttext\na\tPrune the roses, then spread compost on the beds.\n"
    for command in ["infer"], ["evaluate", "--metric", "perplexity"]:
        given, opened = (
            run(*command, "-m", models / "labeled-lda", "--labels", labels, stdin=text)
            for labels in ("given", "all")
        )
        assert given.stdout == opened.stdout and "Warning" not in given.stderr


@pytest.mark.parametrize(
    ("call", "status", "cause"),
    [
        ("infer -m -", 2, "only one of"),
        ("infer -m lda --by label --top 1", 2, "no labels"),
        ("infer -m plda --by word --top 1", 2, "--top goes with"),
        ("infer -m plda --by topic --untransformed", 2, "conditional"),
        ("infer -m plda -o plda", 2, "both an input"),
        ("infer -m new.csv", 1, "not a plda model"),
        ("infer -m plda --borrowed", 2, "--borrowed goes with"),
        ("infer -m plda --borrowed --group-by labels --labels given", 2, "--borrowed goes with"),
        ("infer -m lda --borrowed --group-by labels", 2, "no labels"),
        ("infer -m plda -i new.csv --group-by month", 1, "give --group-by one of"),
        ("infer -m plda new.csv", 2, "after its own option"),
        ("infer -m plda --within garden", 2, "--within goes with"),
        ("infer -m plda --intervals", 2, "--intervals goes with"),
        ("infer -m plda --predict --top 2", 2, "--predict goes with"),
        ("infer -m plda --min-probability 0.5", 2, "--min-probability goes with"),
        ("infer -m plda -i new.csv --trend year --within gardn", 2, "closest are 'garden'"),
        ("infer -m plda -i new.csv --trend month", 1, "no column 'month'"),
        ("evaluate -m plda -i new.csv --label gardn", 2, "closest are 'garden'"),
        ("evaluate -m conditional -i new.csv --metric perplexity", 1, "--variant paper"),
        ("topics -m lda --naive-bayes", 2, "model with labels"),
        ("topics -m lda --similar 2", 2, "model with labels"),
        ("topics -m plda --label gardn", 2, "closest are 'garden'"),
        ("topics -m plda --counts --similar 2", 2, "choose one"),
        ("evaluate -m plda -m stemmed -i new.csv --metric perplexity", 1, "stemmers"),
        ("evaluate -m lda -i new.csv --metric labels", 1, "model with labels"),
    ],
)
def test_a_refusal_names_its_cause(models, monkeypatch, call, status, cause):
    monkeypatch.chdir(models)
    result = run(*call.split(), status=status)
    assert cause in result.stderr and not result.stdout


def test_an_empty_topic_is_described_in_one_pair_of_brackets():
    model = model_of(np.array([[600.0, 0], [300, 0]]), [2, 0])
    assert described_topics(model)["l0/1"] == "l0/1 (nearly empty)"


@pytest.mark.parametrize(
    ("call", "unneeded"),
    [
        (["topics"], {"formats.documents", "present.comparisons"}),
        (["infer", "--top", "3", "-i", TEST], {"infer.groups", "infer.rows", "present.word_tables"}),
        (["evaluate", "-i", TEST], {"infer.groups", "evaluate.subtags"}),
    ],
)
def test_a_call_imports_only_what_it_needs(models, call, unneeded):
    command = [sys.executable, "-v", "-m", "plda_cli", *call, "-m", models / "plda"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"import 'plda_cli\.([\w.]+)'", done.stderr))
    assert "formats.model" in imported and not unneeded & imported
