"""Corpus format 2, and corpora and models of both versions together."""

import json

import pytest

from plda_cli.core.errors import PldaError
from plda_cli.formats import corpus_reading
from plda_cli.formats.documents import Reader, ReadOptions, read_corpus
from plda_cli.formats.model import read_model
from plda_cli.text.settings import differences
from plda_cli.text.stoplists import iso_stoplist, stoplist
from plda_cli.text.words import caseless
from tests.formats.reading import messages, read_rows, rows_of, saved
from tests.formats.test_documents import written
from tests.support import ROOT, SAMPLE
from tests.text.scanning import contexts_of

FIXTURES = ROOT / "tests" / "fixtures"
# Stored corpora must open in every later version, so this text never changes.
VERSION_2 = (
    '#plda-corpus 2 {"columns": ["note"], "rules": 2, "language": "english", "language_told": true, '
    '"clean": true, "pattern": null, "lowercase": true, "splitter": "icu4py-1.2.0", "stop_patterns": [], '
    '"stopwords": ["am", "i", "not"], "negations": ["not"], "reading": {"label_separator": ";"}}\n'
    "\\#1\thome\\sgarden\thappy gardener\t{a\\tb}\t~49 i am not !\n"
    "d2\t\t\t\t~\n"
    "#plda-end\n"
)
GERMAN = "d1\taa\tDer Garten ist für die Kinder und die Nachbarn\n"


def read(*paths, model=None, **options):
    return read_corpus(paths, ReadOptions(**options), model)


def test_version_2_is_read_and_written(tmp_path):
    corpus = read(saved(tmp_path, VERSION_2))
    assert rows_of(corpus) == [("#1", ["home garden"], ["happy", "gardener"]), ("d2", [], [])]
    assert contexts_of(corpus) == [([4, 9], ["i", "am", "not", "!"]), ([], [])]
    assert corpus.columns == {"note": ["{a\tb}", ""]} and corpus.reading == {"label_separator": ";"}
    assert written([corpus]) == VERSION_2


def test_edited_lines_lose_only_their_context(tmp_path):
    cut = VERSION_2.replace("\t~49 i am not !", "")
    assert contexts_of(read(saved(tmp_path, cut)))[0] == ([0, 0], [])
    shortened = VERSION_2.replace("happy ", "")
    assert contexts_of(read(saved(tmp_path, shortened)))[0] == ([0], ["i", "am", "not", "!"])
    with pytest.raises(PldaError, match="line 2: the line has 5 fields, not 4"):
        read(saved(tmp_path, VERSION_2.replace("~49", "49")))


@pytest.mark.parametrize("block", [1, 7, 1 << 20])
def test_cut_anywhere_is_refused_whatever_the_blocks(tmp_path, monkeypatch, block):
    monkeypatch.setattr(corpus_reading, "_BLOCK", block)
    assert written([read(saved(tmp_path, VERSION_2))]) == VERSION_2
    for size in range(VERSION_2.index("\n"), len(VERSION_2) - 1):
        for content in VERSION_2[:size], VERSION_2[:size] + VERSION_2:
            with pytest.raises(PldaError):
                read(saved(tmp_path, content))


def test_bytes_that_are_no_text_are_named(tmp_path):
    with pytest.raises(PldaError, match="line 3: this is not UTF-8"):
        read(saved(tmp_path, VERSION_2.encode().replace(b"d2", b"d\xff")))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_corpus_holds_all_that_raw_text_gives(tmp_path, monkeypatch, threads):
    raw = read(SAMPLE / "train.tsv")
    monkeypatch.setattr(corpus_reading, "_BLOCK", 2000)
    monkeypatch.setattr("plda_cli.text.numbering._MOST_FORMS", 300)
    path = saved(
        tmp_path, written(Reader(ReadOptions(), size=2000, threads=threads).read([SAMPLE / "train.tsv"]))
    )
    stored = read_corpus([path], ReadOptions(), threads=threads)
    assert rows_of(stored) == rows_of(raw) and contexts_of(stored) == contexts_of(raw)
    assert (stored.vocabulary, stored.reading, stored.tokenizer) == (
        raw.vocabulary,
        raw.reading,
        raw.tokenizer,
    )


def test_a_released_model_reads_by_its_own_rules_and_takes_new_corpora(tmp_path):
    model, raw = read_model(FIXTURES / "v1-plda.model"), saved(tmp_path, "d1\t\t<em>GPT-4</em> dont\n")
    assert read(raw, model=model).vocabulary == ["em", "gpt", "dont"]
    corpus = read(saved(tmp_path, written([read(raw)]), "new.corpus"), model=model)
    assert corpus.vocabulary == ["gpt-4"] and corpus.context is None
    with pytest.raises(PldaError, match=r"other settings than the model \(stopwords\)"):
        read(saved(tmp_path, written([read(raw, stopwords="none")]), "new.corpus"), model=model)


def test_both_versions_join_in_either_order(tmp_path):
    old = (FIXTURES / "v1.corpus").read_text(encoding="utf-8")
    new = written([read(saved(tmp_path, "text,note\nI am not happy,x\n"), keep_column="note")])
    paths = saved(tmp_path, old, "old"), saved(tmp_path, new, "new")
    for first, second in paths, paths[::-1]:
        joined = saved(tmp_path, first.read_bytes() + second.read_bytes())
        assert read_rows(joined) == read_rows(first, second) == read_rows(first) + read_rows(second)
    assert read(*paths).context is None
    assert contexts_of(read(*paths[::-1]))[0] == ([4], ["i", "am", "not"])


def test_only_what_the_user_chose_is_a_difference(tmp_path):
    def new(text=GERMAN, **options):
        return read(saved(tmp_path, text), **options).tokenizer

    def old(words):
        return {"rules": 1, "stopwords": sorted(set(map(caseless, words)))}

    english, more = stoplist("english"), str(saved(tmp_path, "soil", "more.txt"))
    assert not differences(old(english), new())
    assert not differences(new(stopwords="german"), old(iso_stoplist("german")))
    assert not differences(old([*english, "soil"]), new(extra_stopwords=more))
    assert not differences(new(), new("d1\taa\tsoil\n"))
    assert differences(old([*english, "soil"]), new()) == ["stopwords"]
    assert differences(old(english), new(language="german")) == ["stopwords"]
    assert differences(old(english), new(preserve_case=True)) == ["lowercase"]
    assert "clean" in differences(new(), new(no_clean=True))
    assert "language" in differences(new(language="de"), new(language="fr"))


def test_corpora_that_were_taken_for_different_languages_are_pointed_out(tmp_path):
    parts = [written([read(saved(tmp_path, text))]) for text in (GERMAN, "d2\taa\tGarten\n")]
    with messages() as said:
        assert len(read(saved(tmp_path, "".join(parts)))) == 2
    assert "English" in said[0] and "German" in said[0]


def test_labels_that_differ_in_case_are_one(tmp_path):
    def labels(*paths, **options):
        return [row[1] for row in rows_of(read(*paths, **options))]

    first, second = saved(tmp_path, "d1\tSoil soil\tx\n", "a"), saved(tmp_path, "d2\tSOIL\tx\n", "b")
    assert labels(first, second) == [["Soil"], ["Soil"]]
    for preserve, expected in (False, [["Soil"], ["Soil"]]), (True, [["Soil", "soil"], ["SOIL"]]):
        corpora = "".join(written([read(path, preserve_label_case=preserve)]) for path in (first, second))
        assert labels(saved(tmp_path, corpora)) == expected
    by_hand = saved(tmp_path, f"#plda-corpus 1 {json.dumps({})}\nd1\tSoil soil\tx\n#plda-end\n")
    assert labels(by_hand) == [["Soil", "soil"]]
    model = read_model(FIXTURES / "v1-plda.model")
    known = model.layout.labels[0]
    assert labels(saved(tmp_path, f"d1\t{known.upper()}\tx\n"), model=model) == [[known]]


@pytest.mark.parametrize("as_corpus", [False, True])
def test_every_rank_reads_as_one_process_would(tmp_path, as_corpus):
    rows = [GERMAN.replace("aa", "Soil")] * 3 + [
        f"e{n}\tSOIL\tThe warm damp soil needs rain\n" for n in range(2)
    ]
    paths = [saved(tmp_path, "".join(part), name) for name, part in (("a", rows[:3]), ("b", rows[3:]))]
    if as_corpus:
        paths = [
            saved(tmp_path, written([read(path, language="de")]), f"{path.name}.corpus") for path in paths
        ]
    options = ReadOptions(chunk_size=2)
    whole = read_corpus(paths, options)
    shares = [read_corpus(paths, options, share=(rank, 4)) for rank in range(4)]
    assert whole.tokenizer["language"] == "german" and whole.label_names == ["Soil"]
    assert [row for share in shares for row in rows_of(share)] == rows_of(whole)
    assert [row for share in shares for row in contexts_of(share)] == contexts_of(whole)
    assert all((share.tokenizer, share.reading) == (whole.tokenizer, whole.reading) for share in shares)
