"""MALLET's commands as scripts call them, and the traps that they must not share with it."""

import math
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from plda_cli.formats.model import read_model
from tests.mallet.calls import LABELED, TABS, TEXT_OUTPUTS, ours, outputs, rows, text, write

TRAIN = "train-topics --input tiny --num-topics 3 --alpha 1.5 --num-iterations 30"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        (f"{TRAIN} --num-topic 3", 2, "--num-topic"),
        (f"{TRAIN} --num-icm-iterations 5", 2, "does not support MALLET's --num-icm-iterations"),
        (f"{TRAIN} --beta nan", 2, "--beta"),
        (f"{TRAIN} --use-symmetric-alpha perhaps", 2, "--use-symmetric-alpha"),
        (f"{TRAIN} --output-state-interval 5", 2, "needs a file name in --output-state"),
        (f"{TRAIN} --num-iterations 2000000000 --inferencer-filename no/where", 1, "cannot be written"),
        (f"{TRAIN} --output-state tiny", 2, "both an input and an output"),
        ("train-topics", 2, "--input"),
        ("train-topics --input tiny.tsv", 1, "plda import-file"),
        ("train-topics --input java", 1, "same import-file"),
        ("train-topics --input-model java", 1, "plda convert"),
        (f"{TRAIN} --input-state java", 1, "--output-state"),
        ("infer-topics --inferencer java --input tiny", 1, "Java"),
        ("infer-topics --inferencer gone --input tiny", 1, "gone: cannot be read"),
        ("evaluate-topics --evaluator gone --input tiny", 1, "gone: cannot be read"),
        ("import-file --input tiny.tsv --use-pipe-from java", 1, "Java"),
        ("import-file --input tiny.tsv --use-pipe-from tiny --output tiny", 2, "both an input"),
        ("import-file --input tiny.tsv --line-regex '^(d1)(.)(.*)'", 1, "line 2"),
        ("import-file --input tiny.tsv --data 4", 2, "no group 4"),
        ("import-file --input tiny.tsv --token-regex '['", 2, "not a regular expression"),
        ("import-file --input tiny", 1, "is a corpus"),
        ("import-dir --input . --gram-sizes 1,2", 2, "--gram-sizes"),
        ("import-dir --input tiny.tsv", 1, "tiny.tsv"),
        ("prune --input tiny --prune-count 99 --output x", 1, "no word"),
        ("prune --input tiny --max-idf nan", 2, "--max-idf"),
        ("run cc.mallet.topics.DMRTopicModel", 2, "cannot run cc.mallet.topics.DMRTopicModel"),
    ],
)
def test_failures_are_named_and_write_nothing(tiny, line, status, message):
    write("java", b"\xac\xed\x00\x05sr\x00\x1ccc.mallet.types.InstanceList")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in ours(line, status).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_config_files_flags_and_lists():
    write("in put", "n1 x The Ox ran a-b\n")
    write("r1", "ox ran\n")
    write("r2", "the ox_ran\tall\n")
    write(
        "cfg",
        "# note\r\ninput = in put\r\noutput: c\r\npreserve-case true\r\n"
        "token-regex = \\\\p{L}\\\r\n  \\w+\r\n",
    )
    for options, tokens in {
        "--config cfg": "The Ox ran",
        "--config cfg --preserve-case FALSE --print-output false": "the ox ran",
        "--preserve-case false --config cfg --remove-stopwords": "Ox ran",
        "--config cfg --replacement-files r1 r2 --keep-sequence true": "all",
    }.items():
        ours(f"import-file {options}")
        assert rows("c") == [["n1", "x", tokens]]


def test_labels_and_names():
    write("a", "n\tNew York\tone\n\t\ttwo\nn\tx=2, y k=v\tthree\n")
    ours(f"import-file --input a --output whole {TABS}")
    assert [row[:2] for row in rows("whole")] == [["n", "New\\sYork"], ["", ""], ["n", "x=2,\\sy\\sk=v"]]
    ours(f"import-file --input a --output lists --label-as-features --name 0 {TABS}")
    ours(f"import-file --input a --output piped --use-pipe-from lists {TABS}")
    assert rows("lists")[2][:2] == ["csvline:3", "x y k=v"]
    assert [row[1] for row in rows("piped")] == ["New York", "", "x y k=v"]


def test_spaces_and_markup_break_no_layout():
    write("data/a b/é 1.txt", 'a&b <c> x\x01y "q" a&b <c> a&b')
    write("data/other/2.txt", "two words,two words,more")
    ours("import-dir --input 'data/a b' data/other --token-regex '[^,]+?(?:words|$| (?!words))' --output c")
    assert [row[1] for row in rows("c")] == ["a\\sb", "other"]
    ours(f"train-topics --input c --num-topics 2 --num-iterations 5 {outputs('o')}")
    assert rows("o.doc-topics")[0][1] == f"file:{Path.cwd()}/data/a%20b/é%201.txt"
    assert rows("o.state", " ")[0][1] == "data/a%20b/é%201.txt"
    assert {len(row) for row in rows("o.state", " ")} == {6}
    assert {len(row) for row in rows("o.topic-docs", " ")} == {4}
    for name in "report", "phrases", "diagnostics":
        assert {"a&b ", "<c> "} <= {word.text for word in ElementTree.parse(f"o.{name}").iter("word")}
    ours("train-topics --input c --input-state o.state --no-inference --output-state again")
    assert text("again") == text("o.state")


def test_new_documents_are_matched_by_spelling(tiny):
    ours("prune --input tiny --prune-count 2 --output pruned")
    ours(f"{TRAIN.replace('tiny', 'pruned')} --inferencer-filename m")
    write("new.txt", "n1 x kelp wave boat\nn2 x zzz\n")
    before = text("pruned")
    ours("import-file --input new.txt --output piped --use-pipe-from pruned")
    assert text("pruned") == before
    ours("import-file --input new.txt --output apart")
    piped, apart = (ours(f"infer-topics --inferencer m --input {name}") for name in ("piped", "apart"))
    assert piped.stdout == apart.stdout
    assert piped.stdout.endswith("1\tn2" + "\t0.3333333333333333" * 3 + "\n")
    ours("import-file --input new.txt --output other --remove-stopwords")
    for command in "infer-topics --inferencer m", "evaluate-topics --evaluator m":
        assert "other settings" in ours(f"{command} --input other", status=1).stderr
    scored = ours("evaluate-topics --evaluator m --input piped --output-doc-probs p")
    assert "scored 2 tokens, skipped 2" in scored.stderr
    assert f"perplexity: {math.exp(-float(scored.stdout) / 2):.2f}" in scored.stderr
    assert text("p") == f"{scored.stdout}0.0\n"
    assert ours("infer -m m -i piped --by topic").stdout.count("\n") == 3


def test_seeds_are_repeatable_and_recorded(tiny):
    for prefix, seed in ("a", 0), ("b", 0), ("c", 7):
        logged = ours(f"{TRAIN} --random-seed {seed} --output-model {prefix}.m {outputs(prefix)}").stderr
    assert "random seed: 7" in logged and read_model("c.m").settings["random_seed"] == 7
    assert all(
        Path(f"a.{name}").read_bytes() == Path(f"b.{name}").read_bytes() for name in [*TEXT_OUTPUTS, "m"]
    )
    assert text("a.state") != text("c.state")


def test_logged_likelihood_is_that_of_the_state(tiny):
    logged = ours(f"{TRAIN} --output-state s").stderr
    counts = {}
    state = rows("s", " ")
    total = 0
    for document, _, place, _, word, topic in state:
        seen = [counts.get(key, 0) for key in ((document, topic), (word, topic), topic)]
        total += math.log((seen[0] + 0.5) / (int(place) + 1.5) * (seen[1] + 0.01) / (seen[2] + 0.07))
        counts |= {(document, topic): seen[0] + 1, (word, topic): seen[1] + 1, topic: seen[2] + 1}
    assert f"<30> LL/token: {total / len(state):.5f}" in logged


def test_priors_are_refitted_only_on_request_and_after_burn_in():
    ours(f"import-file --input train.tsv --output c {TABS}")
    found = []
    for options in "", "--optimize-interval 10", "--optimize-interval 10 --optimize-burn-in 10":
        for symmetric in "true", "false":
            ours(
                f"train-topics --input c --num-iterations 40 {options}"
                f" --use-symmetric-alpha {symmetric} --output-state s"
            )
            alpha, beta = (line.split()[2:] for line in text("s").split("\n")[1:3])
            found.append((len(set(alpha)), alpha[0] == "0.5", beta == ["0.01"]))
    assert found == [(1, True, True)] * 4 + [(1, False, False), (10, False, False)]


def test_doc_topics_limits(tiny):
    write("more.tsv", "e\tx\t\n" + text("tiny.tsv") + "f\tx\t\n")
    ours(f"import-file --input more.tsv --output tiny {TABS}")
    tables = []
    for limits in "", "--doc-topics-max 2", "--doc-topics-threshold 0.34", "--doc-topics-max 0":
        ours(f"{TRAIN} {limits} --output-doc-topics dt")
        assert text("dt").startswith("#doc name") == bool(limits)
        tables.append(rows("dt"))
    assert tables[0][0] == ["0", "e", *["0.3333333333333333"] * 3]
    for dense, two, above, none in zip(*tables, strict=True):
        pairs = sorted(((float(share), topic) for topic, share in enumerate(dense[2:])), reverse=True)
        cells = [cell for share, topic in pairs for cell in (str(topic), str(share))]
        assert two == [*dense[:2], *cells[:4], ""]
        assert above == [*dense[:2], *cells[: 2 * sum(share >= 0.34 for share, _ in pairs)], ""]
        assert none == [*dense[:2], ""]


@pytest.mark.parametrize("command", ["train-topics", LABELED])
def test_save_load_and_resume(tiny, command):
    ours(
        f"{command} --input tiny --alpha 0.7 --num-iterations 20 --output-model m --output-model-interval 10"
        f" --output-state-interval 8 {outputs('a')}"
    )
    assert {path.name for path in [*Path().glob("m*"), *Path().glob("a.state*")]} == {
        *("m", "m.10", "m.20", "a.state", "a.state.8", "a.state.16")
    }
    starts = "--input-model m", "--input-model m.20 --input tiny", "--input tiny --input-state a.state"
    for number, start in enumerate(starts):
        ours(f"{command} {start} --no-inference true {outputs('b')}")
        assert all(text(f"a.{name}") == text(f"b.{name}") for name in TEXT_OUTPUTS)
        ours(f"{command} {start} --num-iterations 10 --output-state resumed{number}")
    assert text("resumed0") == text("resumed1") == text("resumed2")
    write("other.tsv", text("tiny.tsv").replace("fish soup", "soup fish"))
    ours(f"import-file --input other.tsv --output other --label-as-features {TABS}")
    assert "from document 'd3'" in ours(f"{command} --input other --input-state a.state", 1).stderr


def test_labeled_lda(tiny):
    write("more.tsv", text("tiny.tsv") + "d5\t\tkelp boat\n")
    ours(f"import-file --input more.tsv --output c --label-as-features {TABS}")
    logged = ours(f"{LABELED} --input c --num-iterations 50 --inferencer-filename m {outputs('o')}").stderr
    assert re.search("Warning: .* 1 document with no label", logged)
    assert [row[:2] for row in rows("o.keys")] == [["0", "sea"], ["1", "food"]]
    shares = np.array([row[2:] for row in rows("o.doc-topics")], float)
    assert shares[1:].tolist() == [[1, 0], [0, 1], [1, 0], [0, 0]]
    assert {row[2] for row in rows("o.topic-docs", " ") if row[0] == "1"} == {"d1", "d3"}
    best = ours("infer -m m -i c --top 1").stdout.splitlines()
    assert [line.split("\t")[3] for line in best[3:5]] == ["food", "sea"]


def test_decomposed_accents_bring_a_warning():
    for word, warns in ("caf\u00e9", False), ("cafe\u0301", True):
        assert ("NFC" in ours("import-file --output -", stdin=f"n x {word}").stderr) == warns


def test_none_of_our_own_defaults_reaches_these_commands():
    lines = [
        "id\tSea NA\tder <b>hafen</b> und https://example.org/boot die see-",
        "d2\tsea food;drink\tund der &amp; fisch \\emph{suppe} die",
        "d3\t\tund der fisch suppe die",
    ]
    write("in.tsv", "\n".join(lines) + "\n")
    ours(f"import-file --input in.tsv --output c --label-as-features --token-regex '\\S+' {TABS}")
    ours("prune --input c --output same")
    listed = ours("info --input same --print-matrix siw").stdout.split("\n\n")[:2]
    assert listed == [line.replace("\t", " ") for line in lines[:2]]
    ours(f"{LABELED} --input c --num-iterations 5 --output-model m --output-doc-topics shares")
    model = read_model("m")
    assert model.layout.labels == ["Sea", "NA", "sea", "food;drink"] and model.suggester is None
    assert model.layout.sizes.tolist() == [1, 1, 1, 1, 0] and rows("shares")[2][2:] == ["0.0"] * 4
