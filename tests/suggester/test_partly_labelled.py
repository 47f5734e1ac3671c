import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plda_cli.core.cluster import Cluster
from plda_cli.core.errors import PldaError
from plda_cli.core.threads import Threads
from plda_cli.formats.documents import corpus_of_texts
from plda_cli.train.settings import Settings
from plda_cli.train.suggester.seeds import with_seeded_labels
from plda_cli.train.unlabelled import settle_labels
from tests.suggester.worlds import drawn, opened, r_precision, settled, suggested
from tests.support import ROOT, SAMPLE

ROWS, TEST = (drawn(size, 6, most=1, skew=0, own=0.13, seed=size) for size in (1500, 400))


def hiding(rows, keep):
    return [(labels if keep(number, labels) else [], words) for number, (labels, words) in enumerate(rows)]


def test_unlabelled_rows_are_guessed_and_improve_the_suggester():
    corpus, labelling = settled(hiding(ROWS, lambda number, _: number % 20 == 0))
    assert len(corpus.labels) == 75
    assert (
        np.mean([row[0][0] in own for row, own in zip(ROWS, opened(corpus, labelling), strict=True)]) > 0.75
    )
    assert r_precision(corpus, labelling, TEST) > r_precision(*settled(ROWS[::20]), TEST) + 0.05
    assert labelling.suggester.never_none


def test_rows_about_something_else_get_no_label():
    corpus, labelling = settled(hiding(ROWS, lambda number, labels: number % 2 and labels[0] < "l03"))
    guessed = np.array(list(map(len, opened(corpus, labelling))))[::2] > 0
    strange = np.array([labels[0] >= "l03" for labels, _ in ROWS])[::2]
    assert guessed[strange].mean() < 0.15
    assert guessed[~strange].mean() > 0.8
    assert not labelling.suggester.never_none


def test_topics_get_the_same_guesses_with_no_suggester():
    rows = hiding(ROWS[:300], lambda number, _: number % 2)
    kept, dropped = settled(rows), settled(rows, suggester=False)
    assert opened(*kept) == opened(*dropped)
    assert dropped[1].suggester is None


def test_labels_that_an_option_dropped_are_not_guessed():
    corpus, labelling = settled([*ROWS[:300], ([], ROWS[300][1])], keep_labels=["l00", "l01"])
    assert [bool(own) for own in opened(corpus, labelling)[:300]] == [row[0][0] < "l02" for row in ROWS[:300]]


@pytest.mark.parametrize(("settings", "labels"), [({"unlabeled": "latent"}, ["l00", "l01"]), ({}, ["l00"])])
def test_no_label_can_mean_that_none_applies(settings, labels):
    _, labelling = settled(hiding(ROWS[:600], lambda _, own: own[0] in labels), **settings)
    assert labelling.opened is None
    assert not labelling.suggester.never_none


def test_all_opens_every_label():
    assert opened(*settled([("b", "x y"), ("", "x"), ("a", "y")], unlabeled="all")) == [
        ["b"],
        ["a", "b"],
        ["a"],
    ]


@given(
    st.lists(
        st.tuples(st.sets(st.sampled_from("abc")), st.lists(st.sampled_from(["xx", "yy", "zz"]))), max_size=30
    ),
    st.sampled_from(["guess", "latent", "all"]),
)
def test_any_small_corpus_gets_sound_probabilities(rows, unlabeled):
    rows = [(sorted(labels), words) for labels, words in [({"a"}, ["xx"]), *rows]]
    corpus, labelling = settled(rows, unlabeled=unlabeled)
    found, _ = suggested(corpus, labelling, rows)
    assert ((found.values >= 0) & (found.values <= 1)).all()
    if labelling.opened:
        assert all(
            own == labels for (labels, _), own in zip(rows, opened(corpus, labelling), strict=True) if labels
        )


def test_seeds_match_stems_phrases_and_only_unlabelled_text():
    texts = [
        "Baking bread",
        "no bread today",
        "air travel",
        "travel by air",
        "bread",
        "bread loaf air travel",
    ]
    corpus = corpus_of_texts(texts, [[], [], [], [], ["Trips"], []])
    seeds = {"food": ["bake", "bread", "loaf"], "trips": ["air-travel"]}
    seeded, _ = with_seeded_labels(corpus, seeds, Cluster())
    names = [
        [seeded.label_names[label] for label in own]
        for own in np.split(seeded.labels, seeded.label_offsets[1:-1])
    ]
    assert names == [["food"], [], ["Trips"], [], ["Trips"], ["food"]]


def test_seeds_that_find_nothing_are_named(caplog):
    with pytest.raises(PldaError, match="no document for 'stars'"):
        settle_labels(
            corpus_of_texts(["bread"]),
            Settings(seed_words={"food": ["bread"], "stars": ["the", "nova"]}),
            Threads(),
            Cluster(),
        )
    assert "nova, the" in caplog.text


def test_ranks_agree_on_seeds_guesses_and_the_audit(plda, tmp_path):
    mpiexec = shutil.which("mpiexec", path=os.path.dirname(sys.executable)) or pytest.skip("needs mpiexec")
    (tmp_path / "seeds").write_text("weather\tforecast frost\n")
    wrong = "wrong\tgarden\tThe telescope showed Saturn and its rings in a dark sky.\n"
    (tmp_path / "in.tsv").write_text((SAMPLE / "train.tsv").read_text() + wrong)
    options = ["train", "-i", "in.tsv", "--seed-words", "seeds", "--num-iterations", "3"]
    plda(*options, "-o", "one", "--output-label-audit", "one.tsv")
    ranks = [mpiexec, "-n", "2", sys.executable, "-m", "plda_cli", *options, "--mpi"]
    outputs = ["-o", "two", "--output-label-audit", "two.tsv"]
    subprocess.run(ranks + outputs, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    assert (tmp_path / "two").read_bytes() == (tmp_path / "one").read_bytes()
    assert (tmp_path / "two.tsv").read_text() == (tmp_path / "one.tsv").read_text()
    assert "wrong\tgarden\ttrue" in (tmp_path / "one.tsv").read_text()


def test_seeds_beat_matching():
    marks = np.random.default_rng(99).integers(0, 1500, (6, 30))
    seeds = {f"l{label:02}": [f"{word}w" for word in own[own > 300][:2]] for label, own in enumerate(marks)}
    corpus, labelling = settled(hiding(ROWS, lambda *_: False), seed_words=seeds)
    matched = np.mean([bool({*seeds[labels[0]]} & {*words}) for labels, words in TEST])
    assert r_precision(corpus, labelling, TEST) > matched + (1 - matched) / 6 + 0.2
    assert not labelling.suggester.scores
