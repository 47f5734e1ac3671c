"""Each file in tests/inputs gives the result that the README there states."""

from collections import Counter

import pytest

from plda_cli.core.errors import PldaError
from tests.formats.reading import messages, read_rows, saved
from tests.support import INPUTS


def read(name, **options):
    return read_rows(INPUTS / name, **options)


def label_counts(rows):
    return Counter(label for _, labels, _ in rows for label in labels)


def test_clean_file():
    rows = read("clean.tsv")
    assert [row[0] for row in rows] == [f"d{number:02}" for number in range(1, 13)]
    assert label_counts(rows) == {"garden": 4, "cooking": 5, "travel": 4}
    assert {id_: len(labels) for id_, labels, _ in rows if len(labels) != 1} == {"d07": 2, "d08": 2, "d10": 0}
    assert " ".join(rows[2][2]) == "fry onion butter add garlic salt flour stir sauce thick"


@pytest.mark.parametrize(
    ("name", "options", "twin"),
    [
        ("multiline.csv", {}, "clean.tsv"),
        ("semicolon_bom_crlf.csv", {}, "clean.tsv"),
        ("title_row.csv", {}, "clean.tsv"),
        ("unicode_text_utf16.txt", {}, "clean.tsv"),
        ("docs.jsonl", {}, "clean.tsv"),
        ("windows1252.csv", {"encoding": "cp1252"}, "clean.tsv"),
        ("mallet_spaces.txt", {"input_format": "mallet"}, "mallet_spaces_clean.tsv"),
        ("french_decomposed.tsv", {}, "french_composed.tsv"),
    ],
)
def test_same_corpus_with_or_without_a_telling_name(name, options, twin, tmp_path):
    with messages() as said:
        assert read(name, **options) == read(twin)
        assert read_rows(saved(tmp_path, (INPUTS / name).read_bytes(), "data"), **options) == read(twin)
    assert not said


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mallet_spaces.txt", "--input-format mallet"),
        ("windows1252.csv", "line 6: .*--encoding"),
        ("unclosed_quote.csv", "line 4: a quote opens"),
    ],
)
def test_refused(name, message):
    with pytest.raises(PldaError, match=f"{name}.*{message}"):
        read(name)


def test_label_separators():
    rows = read("labels_semicolon.csv", label_separator=";")
    assert rows == read("labels_pipe.tsv", label_separator="|")
    assert set(label_counts(rows)) == {"home garden", "slow food", "rail and sea travel"}
    assert [len(labels) for _, labels, _ in rows] == [1, 2, 1, 2, 1, 0]
    assert rows == read("labels_semicolon.csv") == read("labels_pipe.tsv")


def test_empty_documents_keep_their_rows():
    rows = read("empty_rows.tsv")
    assert [id_ for id_, _, tokens in rows if not tokens] == ["e2", "e4", "e6"]
    assert len(rows) == 6


def test_repeated_ids_are_kept_and_named():
    with messages() as said:
        rows = read("duplicate_ids.tsv")
    assert len(rows) == 5 and rows[1][0] == rows[3][0] == "a2" and rows[1] != rows[3]
    assert len(said) == 1 and "'a2'" in said[0] and "lines 2 and 4" in said[0]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hindi.tsv", {"किसान": 3, "मिट्टी": 2, "टिकट": 2}),
        ("russian.tsv", {"почва": 3, "садовник": 3, "тёплая": 1}),
        ("japanese.tsv", {"野菜": 2, "魚": 2, "スープ": 2, "電車": 2, "港": 2}),
        ("french_composed.tsv", {"café": 2, "crème": 2, "forêt": 2}),
    ],
)
def test_words_stay_whole(name, expected):
    rows = read(name)
    counts = Counter(token for _, _, tokens in rows for token in tokens)
    assert (len(rows), len(label_counts(rows))) == (4, 2)
    assert {word: counts[word] for word in expected} == expected
    assert not set("।。、") & set("".join(counts))


def test_markup_and_formulas_are_stored_as_written():
    rows = read("markup_and_formulas.tsv")
    assert [row[0] for row in rows] == ["=1+1", "<b>x</b>", "+2+3", "-4+5", 'a"b,c']
    assert set(label_counts(rows)) == {"<b>x</b>", "=1+1", "@home", "R&D"}


def test_field_larger_than_the_csv_module_allows(tmp_path):
    path = saved(tmp_path, 'id,labels,text\nd1,x,"' + "soil,\nwater " * 20_000 + '"\n', "big.csv")
    assert read_rows(path) == [("d1", ["x"], ["soil", "water"] * 20_000)]
