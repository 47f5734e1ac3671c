"""The same files and command lines, given to MALLET 2.0.8 and to plda."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.mallet.calls import LABELED, TABS, needs_mallet, ours, outputs, rows, text, theirs, write

pytestmark = needs_mallet

AWKWARD = """\
a1 x Don't e-mail foo,bar... covid19 ox 2020 U.S.A. _under_score_ -dash- The THE However
a2,y,commas only, then İstanbul ΟΔΟΣ Straße cafe\u0301 café हिन्दी 𝒜𝒷𝒸 日本語のテキスト

a3\tz\tnon\u00a0breaking “quoted” it’s ¿qué? a--b x²y² back\\slash a|b~c:d
a4 , w  New York new york City; NEW YORK, san francisco &quot;bay&quot; l&apos;eau 3 d printing
lonely
"""


def both(line):
    """`@` in a file's name stands for the tool."""
    return theirs(line.replace("@", "mallet")), ours(line.replace("@", "plda"))


def assert_same_tokens(corpus="@.corpus", by_file=False):
    both(f"train-topics --input {corpus} --num-topics 1 --num-iterations 0 --output-state @.state")
    found = [rows(f"{tool}.state", " ") for tool in ("mallet", "plda")]
    if by_file:  # MALLET takes files in the order of the file system
        found = [sorted((row[1], int(row[2]), row[4]) for row in state) for state in found]
    assert found[0] == found[1] != []


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--remove-stopwords --extra-stopwords stop --stop-pattern-file patterns",
        r"--preserve-case --remove-stopwords TRUE --token-regex '\S+'",
        r"--stoplist-file stop --token-regex '[\p{L}\p{M}]+' --preserve-case false",
        r"--token-regex '\w+|[\p{Punct}&&[^,.]]|[|~:]'",
        r"--token-regex '\p{L}+' --name 0 --label 0 --data 1 --line-regex '(.*)'",
        r"--replacement-files replace again --deletion-files delete --token-regex '\S+' --preserve-case",
    ],
)
def test_same_tokens_from_a_file(options):
    write("all.txt", AWKWARD + text("test.tsv"))
    write("stop", "foo bar\ncovid\n")
    write("patterns", "\\p{Alpha}{3}\n.*ing\n")
    write("replace", "new york city\tbig apple\nnew york\n3 d\nsan francisco\tsf\n")
    write("again", "new_york big_apple\n")
    write("delete", "of the\nsf bay\n")
    both(f"import-file --input all.txt --output @.corpus --keep-sequence {options}")
    assert_same_tokens()


def test_same_stop_list():
    from plda_cli.text import mallet as mallets
    from plda_cli.text.stoplists import stoplist

    write("words.txt", f"a b {' '.join(mallets.stoplist() + stoplist('english'))} {text('train.tsv')}")
    both(
        r"import-file --input words.txt --output @.corpus --keep-sequence --remove-stopwords"
        r" --token-regex '\S+'"
    )
    assert_same_tokens()


def test_same_tokens_from_folders():
    write(
        "data/one/a.txt",
        "From: someone\n\n<html><body><p>Fish &amp; <b>chips</b></p><!-- unseen -->caf&eacute;",
    )
    write("data/one/deeper/b.txt", "Subject: boats\nLines: two\n\nboats and\n\nmore boats\n")
    write("data/two/c.txt", "only a header\n")
    both("import-dir --input data/one data/two --output @.corpus --keep-sequence --skip-header --skip-html")
    assert_same_tokens(by_file=True)


@pytest.mark.parametrize("limits", ["--prune-count 4 --prune-document-freq 3", "--min-idf 2.5 --max-idf 4.2"])
def test_same_pruning(limits):
    both(f"import-file --input train.tsv --output @.corpus --keep-sequence {TABS}")
    both(f"prune --input @.corpus --output @.pruned {limits}")
    assert_same_tokens("@.pruned")


def assert_same_counts():
    """MALLET's order of a word's equal counts depends on the history of its table."""
    for mine, other in zip(rows("plda.counts", " "), rows("mallet.counts", " "), strict=True):
        assert mine == other[:2] + sorted(
            other[2:], key=lambda pair: [-int(n) for n in pair.split(":")[::-1]]
        )


def assert_same_phrases(first, second):
    """MALLET orders phrases of equal count by their hashes."""
    for one, other in zip(*(ElementTree.parse(path).getroot() for path in (first, second)), strict=True):
        assert one.attrib | {"titles": ""} == other.attrib | {"titles": ""}
        assert one.get("titles").count(",") == other.get("titles").count(",")
        assert [(each.tag, each.attrib) for each in one] == [(each.tag, each.attrib) for each in other]
        least = min((int(each.get("count")) for each in one.iter("phrase")), default=0)
        clear = [{each.text for each in topic if int(each.get("count")) > least} for topic in (one, other)]
        assert clear[0] == clear[1]


@pytest.mark.parametrize(
    ("training", "writing"),
    [
        ("--num-topics 12 --optimize-interval 10 --optimize-burn-in 10", ""),
        ("--num-topics 5", "--doc-topics-threshold 0.25 --doc-topics-max 1 --num-top-docs 1000"),
        ("--num-topics 150 --alpha 0.01", "--doc-topics-threshold 0.00001 --num-top-words 40"),
    ],
)
def test_same_outputs_from_one_state(training, writing):
    both(f"import-file --input train.tsv --output @.corpus --keep-sequence --remove-stopwords {TABS}")
    theirs(
        f"train-topics --input mallet.corpus {training} --num-iterations 60 --random-seed 1"
        " --output-state s.gz"
    )
    both(f"train-topics --input @.corpus --input-state s.gz --no-inference {writing} {outputs('@')}")
    for name in "keys", "weights", "topic-docs", "report", "diagnostics", "state", "doc-topics":
        assert text(f"plda.{name}").split("\n") == text(f"mallet.{name}").split("\n"), name
    assert_same_counts()
    assert_same_phrases("plda.phrases", "mallet.phrases")


def test_same_outputs_of_labeled_lda():
    write("labelled.tsv", "".join("\t".join(row) + "\n" for row in rows("train.tsv") if row[1]))
    both(f"import-file --input labelled.tsv --output @.corpus --keep-sequence --label-as-features {TABS}")
    theirs(f"{LABELED} --input mallet.corpus --num-iterations 20 --random-seed 1 {outputs('mallet')}")
    ours(f"{LABELED} --input plda.corpus --input-state mallet.state --no-inference {outputs('plda')}")
    for name in "keys", "weights", "report", "diagnostics", "state":
        assert text(f"plda.{name}").split("\n") == text(f"mallet.{name}").split("\n"), name
    assert_same_counts()
    mine, other = (
        np.array([row[2:] for row in rows(f"{tool}.doc-topics")], float) for tool in ("plda", "mallet")
    )
    other[mine == 0] = 0
    assert mine == pytest.approx(other / other.sum(axis=1, keepdims=True))


def test_estimates_agree_and_mallet_reads_our_state():
    both(f"import-file --input train.tsv --output @.corpus --keep-sequence --remove-stopwords {TABS}")
    logged = ours("train-topics --input plda.corpus --num-topics 6 --num-iterations 50 --output-state s.gz")
    both(
        "train-topics --input @.corpus --input-state s.gz --no-inference"
        " --inferencer-filename @.i --evaluator-filename @.e"
    )
    again = theirs(
        "train-topics --input mallet.corpus --input-state s.gz --num-iterations 10 --random-seed 1"
    )
    likelihoods = [float(re.findall(r"LL/token: (\S+)", run.stderr)[-1]) for run in (logged, again)]
    assert likelihoods[0] == pytest.approx(likelihoods[1], abs=0.06)

    both(f"import-file --input test.tsv --output @.new --use-pipe-from @.corpus {TABS}")
    both(
        "infer-topics --inferencer @.i --input @.new --output-doc-topics @.dt"
        " --num-iterations 3000 --sample-interval 1 --random-seed 1"
    )
    tables = [rows(f"{tool}.dt") for tool in ("mallet", "plda")]
    assert [row[:2] for row in tables[0]] == [row[:2] for row in tables[1]]
    assert (
        np.abs(np.subtract(*(np.array([row[2:] for row in table], float) for table in tables))).max() < 0.03
    )
    for resample in "true", "false":
        runs = both(
            "evaluate-topics --evaluator @.e --input @.new --output-doc-probs @.probs --show-words"
            f" --num-particles 300 --use-resampling {resample} --random-seed 1"
        )
        words = [[line.split("\t") for line in run.stdout.splitlines()] for run in runs]
        assert [row[0] for row in words[0][:-1]] == [row[0] for row in words[1][:-1]]
        assert words[0][0] == words[1][0]  # a first token's probability is exact
        assert float(words[0][-1][0]) == pytest.approx(float(words[1][-1][0]), rel=1e-3)
        assert np.loadtxt("plda.probs") == pytest.approx(np.loadtxt("mallet.probs"), abs=0.4)
