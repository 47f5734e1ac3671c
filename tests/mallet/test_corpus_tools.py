"""`split`, `info`, `import-svmlight`, and what later releases of MALLET added."""

from collections import Counter
from pathlib import Path

import pytest

from plda_cli.formats.mallet.corpora import read_imported
from tests.mallet.calls import TABS, needs_mallet, ours, rows, text, theirs, write

COUNTS = "# a comment\n+1 3:2 7:1 # another\n-1 foo:1.0 3:0\n1 7:2 7:1\n"


@needs_mallet
def test_info_and_split_agree_with_mallet():
    write("labelled", "".join(line for line in text("test.tsv").splitlines(True) if "\t\t" not in line))
    options = f"import-file --input labelled --keep-sequence {TABS} --output"
    ours(f"{options} our"), theirs(f"{options} their")
    everything = "--print-labels --print-instances --print-feature-counts --print-features --print-matrix"
    assert ours(f"info --input our {everything}").stdout == theirs(f"info --input their {everything}").stdout
    split = "split --training-portion 0.55 --validation-portion 0.2 --random-seed 7 --input"
    theirs(f"{split} their --testing-file their.test"), ours(f"{split} our")
    listing = "info --print-matrix siw --input"
    assert ours(f"{listing} test.vectors").stdout == theirs(f"{listing} their.test").stdout


@needs_mallet
def test_counts_and_information_gain_agree_with_mallet():
    write("counts", COUNTS.replace(" 3:0", "") + "-1 foo:2 3:1\n1 3:1 9:1 foo:1 7:1\n")
    (
        ours("import-svmlight --input counts --output our"),
        theirs("import-svmlight --input counts --output their"),
    )
    listing = "info --print-labels --print-feature-counts --print-infogain 4 --input"
    assert ours(f"{listing} our").stdout == theirs(f"{listing} their").stdout


def test_split_keeps_every_document_once():
    ours(f"import-file --input train.tsv --output all {TABS}")
    ours("split --input all --training-portion 0.9 --validation-portion 0.1")
    training, validation = (read_imported(f"{part}.vectors").ids for part in ("training", "validation"))
    assert sorted(training + validation) == sorted(read_imported("all").ids)
    assert len(validation) == round(0.1 * len(training + validation)) and not Path("test.vectors").exists()
    assert "0 documents for testing" in ours("split --input all --testing-file none").stderr
    assert not len(read_imported("none"))
    assert "more than 1" in ours("split --input all --validation-portion 0.1", status=2).stderr


def test_counts_become_tokens():
    write("a", COUNTS), write("b", "2 qid:4 foo:2\n")
    ours("import-svmlight --input a b --output one two")
    ours("prune --input one --output sequence --vector-to-sequence")
    listed = ours("info --input sequence --print-matrix siw").stdout
    assert listed == "array:0 1 3 3 7\n\narray:1 -1 foo\n\narray:2 1 7 7 7\n\n\n"
    assert ours("info --input two --print-feature-counts").stdout == "foo\t2\t1\n"
    assert "one file for each" in ours("import-svmlight --input a b --output one", status=2).stderr


@pytest.mark.parametrize("pair", ["3:0.25", "3:-1", "3:nan", "3:inf", "3", ":1", "3:1e12"])
def test_what_is_no_count_is_refused(pair):
    write("a", f"1 3:1\n1 {pair}\n")
    assert "a, line 2" in ours("import-svmlight --input a --output c", status=1).stderr


def test_the_state_of_new_documents_is_their_last_sample(tiny):
    ours("train-topics --input tiny --num-topics 2 --alpha 2 --num-iterations 20 --inferencer-filename m")
    write("new.txt", "n1 x kelp wave boat\nn2 x zzz\nn3 x soup soup bread salt\n")
    ours("import-file --input new.txt --output new --use-pipe-from-without-rewrite tiny")
    ours("infer-topics --inferencer m --input new --num-iterations 20 --output-state s --output-doc-topics d")
    assert text("s").startswith("#doc source pos typeindex type topic\n#alpha : 1.0 1.0 \n#beta : 0.01\n")
    assert [(row[0], row[2], row[4]) for row in rows("s", " ")[:3]] == [
        *(("0", "0", "wave"), ("0", "1", "boat"), ("2", "0", "soup"))
    ]
    counts = Counter((row[0], row[5]) for row in rows("s", " "))
    for (document, _, first, _), length in zip(rows("d"), [2, 0, 4], strict=True):
        assert float(first) == pytest.approx((counts[document, "0"] + 1) / (length + 2))


@pytest.mark.parametrize("name", ["train-classifier", "classify-file", "bulk-load", "hlda"])
def test_other_commands_are_refused_by_name(name):
    assert f"does not have MALLET's {name}" in ours(f"{name} --input x", status=2).stderr
