import gzip
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plda_cli.formats.model import read_model
from tests.report.reports import (
    MONTHS,
    SCRIPT,
    TEST,
    TRAIN,
    TYPES,
    charts_in,
    content_in,
    dated_documents,
    markup_documents,
    records,
    report,
    run,
    trained,
    words_in,
)
from tests.support import ROOT

CHARTS = {
    "plda": ["training", "map", "borrowing", "borrowing-pairs"],
    "pldp": ["topics-per-label", "training", "map", "borrowing", "borrowing-pairs"],
    "conditional": ["training", "lambda", "map-theta", "map", "confusion", "confusion-pairs"],
    "lda": ["training", "map"],
    "labeled-lda": ["training", "map", "borrowing", "borrowing-pairs"],
}


@pytest.mark.parametrize("kind", TYPES)
def test_the_numbers_are_those_of_the_other_commands(sample_model, kind):
    options = "-m", sample_model(kind), "-i", TEST
    page = report(sample_model(kind), TEST)
    content = content_in(page)
    assert charts_in(page) == CHARTS[kind]

    topics = records("topics", *options)
    ids = {example["row"]: example["id"] for example in content["examples"]}
    for at, topic in enumerate(topics):
        shown = {name: cells[at] for name, cells in content["topics"].items()}
        assert (shown["tokens"], shown["name"]) == (round(topic["tokens"]), topic["name"])
        assert [word for word, _ in shown["words"]] == ([] if topic["empty"] else topic["words"])
        assert [ids[row] for row, _ in shown["documents"]] == topic["documents"]
        assert [share for _, share in shown["documents"]] == topic["document_shares"]

    scores = {row["metric"]: row["value"] for row in records("evaluate", *options)}
    if "perplexity" in scores:
        assert f"<dt>Perplexity</dt><dd>{scores['perplexity']:,.1f}<" in page
        assert f"no model: {scores['perplexity_unigram']:,.1f}<" in page
    if kind != "lda":
        right, commonest = scores["precision_at_1"], scores["precision_at_1_commonest"]
        assert f"is right for {right:.0%}, against {commonest:.0%} from always" in page

    credited = {
        labels: {
            row["id"]: row["words"] for row in records("infer", *options, "--by", "word", "--labels", labels)
        }
        for labels in ("given", "all")
    }
    texts = dict(line.split("\t")[::2] for line in TEST.read_text("utf-8").splitlines())
    assert len(content["examples"]) > 30
    for example in content["examples"]:
        words, text = credited["given" if example["labels"] else "all"][example["id"]], texts[example["id"]]
        shown = words_in(content, example)
        assert example["text"] == text
        assert [(word, topics[topic]["topic"]) for word, topic, _ in shown] == [
            (text[word["start"] : word["end"]], word["topic"]) for word in words
        ]
        assert [each[2] for each in shown] == pytest.approx(
            [100 * word["probability"] for word in words], abs=0.51
        )


def test_borrowing_is_that_of_infer(sample_model):
    page = report(sample_model(), TEST)
    groups = records("infer", "-m", sample_model(), "-i", TEST, "--group-by", "labels", "--borrowed")
    shown = {
        cell[:2]: float(cell[2]) for cell in re.findall(r'aria-label="(\w+) → ([\w()]+): ([\d.]+)%', page)
    }
    assert len(shown) == 4 * 4
    assert max(shown.values()) > 0.5
    shares = {group["group"]: group["shares"] for group in groups}
    for (label, other), percent in shown.items():
        assert percent == pytest.approx(100 * shares[label].get(other, 0), abs=0.06)


def test_same_bytes_from_any_path_process_and_threads(sample_model, plda, tmp_path):
    plda("report", "-m", sample_model(), "-o", "page.html.gz", "--num-threads", 3, stdin=TRAIN.read_bytes())
    page = report(sample_model(), TRAIN, "--num-threads", 1)
    assert gzip.decompress((tmp_path / "page.html.gz").read_bytes()).decode() == page


def test_training_documents_get_only_fair_scores(sample_model):
    page = report(sample_model(), TRAIN)
    assert "These are the training documents" in page
    assert "<dt>Perplexity" not in page
    assert "These are the training documents" not in report(sample_model(), TEST)


def test_training_documents_get_out_of_fold_scores_and_do_not_count_among_others(sample_model, tmp_path):
    scores = read_model(str(sample_model())).suggester.scores
    assert (
        f"set aside in turn, the first label that it suggests is right for {scores['precision_at_1']:.0%}"
        in report(sample_model(), TRAIN)
    )
    mixed = tmp_path / "mixed.tsv"
    mixed.write_text(
        TEST.read_text("utf-8") + "".join(TRAIN.read_text("utf-8").splitlines(True)[1:20]), "utf-8"
    )
    alone, among = (
        re.search("<dt>Perplexity</dt><dd>(.*?)<", report(sample_model(), each))[1] for each in (TEST, mixed)
    )
    assert alone == among


def test_suggestions_are_those_of_infer(sample_model):
    content = content_in(report(sample_model(), TEST))
    ranked = {row["id"]: row for row in records("infer", "-m", sample_model(), "-i", TEST, "--top", 1)}
    for example in content["examples"]:
        label, probability = example["suggested"][0]
        assert ranked[example["id"]]["probabilities"] == {
            content["groups"][label]: pytest.approx(probability, abs=1e-3)
        }


def test_a_conditional_model_gives_each_lambda_and_its_out_of_fold_score(sample_model):
    path = sample_model("conditional")
    page, model = report(path, path.with_name("classes.tsv")), read_model(str(path))
    assert "set aside in turn, it typically gives the right class" in page
    lambdas = model.topics.details["lambda"]
    for label, value in zip(model.layout.labels, lambdas, strict=True):
        assert f"<dt>λ of {label if len(set(lambdas)) > 1 else 'every class'}</dt><dd>{value:.3g}<" in page


@pytest.mark.skipif(sys.platform != "linux" or "PLDA_CHECKED" in os.environ, reason="needs a plain Linux")
def test_the_page_is_made_under_a_limit_on_address_space(sample_model, tmp_path):
    command = f'ulimit -v 8000000 && exec {sys.executable} -m plda_cli report "$@"'
    options = "-m", sample_model(), "-i", TEST, "--output-charts", tmp_path, "--chart-format", "png"
    done = subprocess.run(["sh", "-c", command, "sh", *options], capture_output=True, cwd=ROOT, check=True)
    assert done.stdout.decode() == report(sample_model(), TEST)


def test_a_corpus_shows_its_tokens(sample_model):
    corpus = run("import", "-i", TEST).stdout
    page = run("report", "-m", sample_model(), stdin=corpus).stdout
    assert "only its tokens are shown" in page
    content, raw = content_in(page), content_in(report(sample_model(), TEST))
    for example, written in zip(content["examples"], raw["examples"], strict=True):
        assert example["text"].split() == [word for word, *_ in words_in(content, example)]
        assert [each[1:] for each in words_in(content, example)] == [
            each[1:] for each in words_in(raw, written)
        ]


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize(
    "lines",
    [
        ["a\t\tsoil"],
        ["a\tgarden\tsoil", "b\tgarden\t", "c\tnope\tqqq"],
        ["a\t\tsoil"] * 4,
        ["a\tgarden\t" + "q " * 2000 + "soil " * 2000, "b\t\t" + "soil " * 2000, "c\t\tsoil" + " q" * 2000],
    ],
)
def test_awkward_documents(sample_model, kind, lines):
    page = run("report", "-m", sample_model(kind), stdin="\n".join(["id\tlabels\ttext", *lines])).stdout
    content = content_in(page)
    assert len(content["examples"]) == sum("soil" in line for line in lines)
    for example in content["examples"]:
        assert {word for word, *_ in words_in(content, example)} == {"soil"}
        assert len(example["text"]) <= 2500
    assert "NaN" not in page


@pytest.mark.parametrize(
    ("kind", "options", "charts"),
    [
        ("conditional", ["--learn-transform", "--chains", 2], CHARTS["conditional"]),
        ("conditional", ["--lambda", 0.5], ["training", "map-theta", "map", "confusion", "confusion-pairs"]),
        ("plda", ["--method", "gibbs", "--latent-topics", 0, "--num-iterations", 1], CHARTS["plda"]),
        ("lda", ["--num-topics", 1], ["training"]),
    ],
)
def test_unusual_models(tmp_path, kind, options, charts):
    assert charts_in(report(trained(tmp_path, kind, TRAIN, *options), TEST)) == charts


def test_the_lambda_surface_of_two_classes_marks_the_chosen_pair(tmp_path):
    pair = tmp_path / "pair.tsv"
    lines = TRAIN.read_text("utf-8").splitlines(True)
    pair.write_text("".join(line for line in lines if line.split("\t")[1] in ("garden", "cooking")), "utf-8")
    page = report(trained(tmp_path, "conditional", pair), pair)
    heights = re.findall(r"log likelihood (-[\d,.]+)( \(chosen\))?", page)
    assert len(heights) == 100
    assert [float(height) for height, chosen in heights if chosen] == [
        max(float(each) for each, _ in heights)
    ]


def scopes_in(page):
    return {scope["title"]: scope for scope in content_in(page)["scopes"]}


def test_trends_are_those_of_infer_and_a_stray_month_is_not_drawn(tmp_path):
    documents, model = dated_documents(tmp_path, ["2019-01", *MONTHS])
    page = report(model, documents, "--group-by", "date", "--output-charts", tmp_path / "charts")
    options = "infer", "-m", model, "-i", documents, "--within", "garden"
    scope = scopes_in(page)["garden"]
    rising, falling = scope["panels"]
    assert "roses" in rising["svg"] or "petals" in rising["svg"] or "thorns" in rising["svg"]
    for panel, row, verdict in zip(
        scope["panels"], records(*options, "--trend", "date"), ("Rises: +", "Falls: −"), strict=True
    ):
        assert panel["title"].startswith(row["name"])
        assert panel["remark"].startswith(f"{verdict}{abs(100 * row['slope']):.1f} points a year")
    for row in records(*options, "--group-by", "date", "--intervals"):
        note = f"{row['group']}: {row['share']:.1%} ({row['low']:.1%} to {row['high']:.1%})"
        panel = rising if rising["title"].startswith(row["name"]) else falling
        assert (note in panel["svg"]) == (row["group"] != "2019-01")
    assert "Not drawn: 1 small" in scope["caption"]
    assert all(panel["remark"].startswith("No clear") for panel in scopes_in(page)["cooking"]["panels"])
    for name in "usage-by-label", "usage-within-1-garden", "usage-within-1-garden-slopes":
        ElementTree.parse(tmp_path / "charts" / f"{name}.svg")


@pytest.mark.parametrize(
    ("cells", "point"),
    [
        (
            [f"{day} {month} 2024" for month in ("Jan", "Mar", "Jun", "Sep") for day in range(1, 29)],
            "2024-03: ",
        ),
        ([str(number / 4) for number in range(400)], "50: "),
    ],
)
def test_many_values_are_summed_into_a_few_points(tmp_path, cells, point):
    documents, model = dated_documents(tmp_path, cells)
    picture = scopes_in(report(model, documents, "--group-by", "date"))["garden"]["panels"][0]["svg"]
    assert f'aria-label="{point}' in picture
    assert 4 <= picture.count("<circle") <= 30


def test_dates_that_can_be_read_two_ways_are_not_put_in_order_in_silence(tmp_path):
    documents, model = dated_documents(tmp_path, ["01/02/2024", "03/04/2024", "05/06/2024"] * 5)
    assert "day or the month" in run("report", "-m", model, "-i", documents, "--group-by", "date").stderr


def test_unordered_groups_get_bars_with_intervals(tmp_path):
    documents, model = dated_documents(tmp_path, MONTHS)
    panel = scopes_in(report(model, documents, "--group-by", "place"))["cooking"]["panels"][0]
    assert re.findall(r'aria-label="(\w+) \(120\): ', panel["svg"]) == ["north", "south"]
    assert (panel["svg"].count("v6m0-3H"), panel["remark"]) == (2, "")


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("column", ["year", "labels"])
def test_groups_of_a_document_or_none(sample_model, kind, column):
    table = "labels,year,text\ngarden,10,soil roots\ncooking,9,onion butter\ngarden,,soil\ntravel,11,qqq\n"
    assert scopes_in(run("report", "-m", sample_model(kind), "--group-by", column, stdin=table).stdout)


@pytest.mark.parametrize("style", ["svg", "png"])
def test_charts_as_files(tmp_path, style):
    documents, folder = markup_documents(tmp_path), tmp_path / "new" / "charts"
    model = trained(tmp_path, "pldp", documents, "--label-separator", " ")
    page = report(model, documents, "--output-charts", folder, "--chart-format", style, "--title", SCRIPT)
    assert SCRIPT not in page
    assert {path.name for path in folder.iterdir()} == {f"{name}.{style}" for name in charts_in(page)}
    if style == "png":
        assert all(path.read_bytes().startswith(b"\x89PNG") for path in folder.iterdir())
    else:
        texts = set(ElementTree.parse(folder / "borrowing.svg").getroot().itertext())
        assert {"<b>x</b>", "</script>", "__proto__", "constructor", "');x('"} <= texts


WORDS = st.lists(
    st.sampled_from(["soil ", "roots ", "deep-", "the ", ". ", "土壌", "😀 ", "Rose "]), max_size=12
)
CELLS = st.sampled_from(["", "1", "2", "2.5", "1e9", "NA"]) | st.sampled_from(
    ["2024-01-02", "2025-03", "1999"]
)


@settings(max_examples=12)
@given(
    st.lists(st.tuples(st.sampled_from(["", "a", "b", "a b", "c"]), CELLS, WORDS), max_size=14), st.booleans()
)
def test_any_small_corpus_gets_topics_and_a_page(tmp_path_factory, rows, stems):
    folder = tmp_path_factory.mktemp("small")
    lines = [
        "labels\twhen\ttext",
        "a\t1\tsoil",
        *(f"{labels}\t{cell}\t{''.join(words)}" for labels, cell, words in rows),
    ]
    (folder / "in.tsv").write_text("\n".join(lines), "utf-8")
    reading = "-i", folder / "in.tsv", "--label-separator", " "
    run("train", *reading, "-o", folder / "model", "--num-iterations", 3, *["--stem", "english"] * stems)
    assert all(row["name"] for row in records("topics", "-m", folder / "model", *reading))
    page = run("report", "-m", folder / "model", *reading, "--group-by", "when").stdout
    assert not re.search(r"\b(nan|inf)\b", page)


def test_failures_name_the_cure_and_keep_the_old_page(sample_model, tmp_path, monkeypatch):
    page = tmp_path / "old.html"
    page.write_text("old")
    options = "report", "-m", sample_model(), "-o", page
    assert "no word that the model knows" in run(*options, stdin="id,text\na,qqq\n", status=1).stderr
    assert "--output-charts" in run(*options, "-i", TEST, "--chart-format", "png", status=2).stderr
    corpus = run("import", "-i", TEST).stdout
    assert "--keep-column" in run(*options, "--group-by", "year", stdin=corpus, status=2).stderr
    (tmp_path / "map.svg").mkdir()
    assert "map.svg" in run(*options, "-i", TEST, "--output-charts", tmp_path, status=1).stderr
    monkeypatch.setitem(sys.modules, "jinja2", None)
    assert run(*options, "-i", TEST, status=1).stderr.endswith("pip install jinja2 vl-convert-python\n")
    assert page.read_text() == "old"


def test_the_experiments_are_plotted_with_the_same_charts(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks" / "experiments")
    from plot import plot

    table, picture = tmp_path / "figure.tsv", tmp_path / "figure.svg"
    table.write_text("model\ttopics\tcorrelation\nplda\t2\t0.4\nplda\t4\t0.5\nlda\t2\t0.3\ntf-idf\t\t0.2\n")
    plot(table, picture)
    assert {"PLDA", "LDA", "tf-idf"} <= set(ElementTree.parse(picture).getroot().itertext())
