import pytest

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.formats.chunks import documents_of_chunks
from plda_cli.formats.documents import ReadOptions, corpus_of_texts, read_corpus
from plda_cli.text import patterns
from plda_cli.text.tokenize import Tokenizer, starts_of
from tests.formats.reading import messages, read_rows, rows_of, saved
from tests.formats.test_documents import written
from tests.text.scanning import contexts_of

BOOK = " ".join(f"<i>the word{number}</i>" for number in range(10))
TABLE = f"id,label,year,text\nbook,aa,1900,{BOOK}\nempty,bb,1901,\n"


def test_documents_are_cut_evenly_from_text_and_from_a_corpus(tmp_path):
    path = saved(tmp_path, TABLE)
    corpus = read_corpus([path], ReadOptions(chunk_size=3, keep_column="year"))
    assert corpus.ids == ["book#1", "book#2", "book#3", "empty#1"]
    assert corpus.lengths.tolist() == [3, 3, 4, 0]
    assert [labels for _, labels, _ in rows_of(corpus)] == [["aa"]] * 3 + [["bb"]]
    assert corpus.columns == {"year": ["1900"] * 3 + ["1901"], "document": ["book"] * 3 + ["empty"]}
    assert [len(stops) for _, stops in contexts_of(corpus)] == [3, 3, 4, 0]
    whole = saved(tmp_path, written([read_corpus([path], ReadOptions(keep_column="year"))]), "whole")
    assert written([read_corpus([whole], ReadOptions(chunk_size=3))]) == written([corpus])


def test_a_chunks_tokens_are_found_in_its_document():
    corpus = corpus_of_texts([BOOK], options=ReadOptions(chunk_size=3), keep_text=True)
    assert "".join(corpus.texts) == BOOK
    places = Tokenizer(corpus.tokenizer).places(corpus.texts)
    places += starts_of(corpus.texts).repeat(corpus.lengths)[:, None]
    assert [BOOK[start:end] for start, end in places] == corpus.vocabulary


def test_a_kept_column_is_not_overwritten(tmp_path):
    with pytest.raises(UsageError, match="adds a column called document"):
        read_rows(saved(tmp_path, TABLE.replace("year", "document")), chunk_size=3, keep_column="document")


def test_few_long_documents_are_pointed_out(tmp_path):
    path = saved(tmp_path, "".join(f"d{number}\taa\t{'soil ' * 3000}\n" for number in range(6)))
    with messages() as said:
        read_rows(path, chunk_size=300)
        assert not said
        read_rows(path)
    assert "6 documents" in said[0] and "--chunk-size" in said[0]


def test_a_pattern_that_backtracks_names_the_line(tmp_path, monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    path = saved(tmp_path, f"d1\taa\taaa\nd2\taa\t{'a' * 80}b\n")
    with pytest.raises(PldaError, match=r"line 2: the token pattern .* takes too long"):
        read_rows(path, token_regex="(a|aa)+$")


def test_chunks_are_known_among_other_rows():
    corpus = corpus_of_texts(["sea"] * 3, ids=["a", "b#1", "b#2"], columns={"document": ["x", "b", "b"]})
    assert documents_of_chunks(corpus) == [(1, "b"), (2, "b")]
