"""The corpus format, and reading in batches, in shares and with a model's tokeniser."""

import io
import subprocess
import sys
import tracemalloc

import pytest

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.formats import batches, documents
from plda_cli.formats.corpus import write_corpus
from plda_cli.formats.documents import Reader, ReadOptions, read_batches, read_corpus
from plda_cli.formats.records import Source
from plda_cli.formats.regrouping import concatenate
from plda_cli.text.tokenize import Tokenizer
from tests.formats.reading import messages, read_rows, rows_of, saved
from tests.support import INPUTS, ROOT

CLEAN = INPUTS / "clean.tsv"
# Stored corpora must open in every later version, so this text never changes.
VERSION_1 = (
    '#plda-corpus 1 {"columns": ["year"], "rules": 1, "pattern": null, "lowercase": true, '
    '"splitter": "icu4py-1.2.0", "stop_patterns": [], "stopwords": ["the"]}\n'
    "\\#1\thome\\sgarden aa\tsoil a\\\\b soil\t20\\t20\n"
    "d2\t\t\t\n"
    "#plda-end\n"
)
VERSION_1_ROWS = [("#1", ["home garden", "aa"], ["soil", "a\\b", "soil"]), ("d2", [], [])]


def written(batches):
    stream = io.BytesIO()
    write_corpus(stream, batches)
    return stream.getvalue().decode()


def test_version_1_is_read_and_written(tmp_path):
    corpus = read_corpus([saved(tmp_path, VERSION_1)], ReadOptions(encoding="cp500"))
    assert rows_of(corpus) == VERSION_1_ROWS
    assert corpus.columns == {"year": ["20\t20", ""]}
    assert written([corpus]) == VERSION_1
    assert Tokenizer(corpus.tokenizer).tokens("The Soil") == ["soil"]


def test_corpus_may_be_concatenated_filtered_and_saved_on_windows(tmp_path):
    assert read_rows(saved(tmp_path, f"{VERSION_1} \n" * 2)) == VERSION_1_ROWS * 2
    assert read_rows(saved(tmp_path, VERSION_1.replace("d2\t\t\t\n", ""))) == VERSION_1_ROWS[:1]
    assert read_rows(saved(tmp_path, VERSION_1.replace("\n", "\r\n").encode("utf-16"))) == VERSION_1_ROWS
    for line_end in "\r\n", "\r":
        assert read_rows(saved(tmp_path, VERSION_1.replace("\n", line_end))) == VERSION_1_ROWS


def test_corpus_cut_anywhere_is_refused_even_if_another_follows(tmp_path):
    for size in range(1, len(VERSION_1) - 1):
        for content in VERSION_1[:size], VERSION_1[:size] + VERSION_1:
            with pytest.raises(PldaError):
                read_rows(saved(tmp_path, content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VERSION_1.replace("corpus 1", "corpus 3"), "line 1: .*upgrade"),
        (VERSION_1.replace('["year"]', "3"), "line 1: .*damaged"),
        (VERSION_1.replace("\\s", "\\q"), r"line 2: \\q is not an escape"),
        (VERSION_1.replace("d2\t", "d2"), "line 3: the line has 3 fields"),
        (VERSION_1 + VERSION_1.replace("true", "false"), r"line 5: .*other settings.*lowercase"),
        (VERSION_1 + VERSION_1.replace("year", "day"), "line 5: .*other columns"),
        (VERSION_1 + "d3\t\t\t\n", "cut short"),
    ],
)
def test_damaged_corpus(tmp_path, content, message):
    with pytest.raises(PldaError, match=message):
        read_rows(saved(tmp_path, content))


def read_with(settings, path, **options):
    return concatenate(Reader(ReadOptions(**options), settings, streaming=False, keep_text=True).read([path]))


def test_model_settings_rule(tmp_path):
    settings = Tokenizer.build(lowercase=False, stopwords=["soil"]).settings
    corpus = read_with(settings, CLEAN)
    assert rows_of(corpus)[0][2][:5] == ["Tomato", "seedlings", "need", "warm", "Water"]
    assert len(corpus.texts) == 12 and corpus.texts[1].startswith("Prune the roses")
    path = saved(tmp_path, written([corpus]))
    assert rows_of(read_with(settings, path)) == rows_of(corpus)
    with pytest.raises(PldaError, match=r"other settings than the model \(stopwords\)"):
        read_with(settings | {"stopwords": []}, path)
    with pytest.raises(UsageError, match="stopwords"):
        read_corpus([path], ReadOptions(stopwords="english"))
    with messages() as said:
        read_with(settings | {"splitter": "icu4py-0.1"}, path)
    assert "icu4py-0.1" in said[0]


def test_corpus_and_raw_documents_together(tmp_path):
    path = saved(tmp_path, written([read_corpus([CLEAN], ReadOptions())]))
    for paths in [path, CLEAN, path], [CLEAN, path, CLEAN]:
        corpus = read_corpus(paths, ReadOptions())
        assert rows_of(corpus) == read_rows(CLEAN) * 3
        assert corpus.vocabulary == list(dict.fromkeys(word for row in rows_of(corpus) for word in row[2]))


def test_batches_stand_alone_and_add_up(monkeypatch):
    monkeypatch.setattr(documents, "_STREAMED_BATCH", 500)
    monkeypatch.setattr(batches, "_STREAMING_FORMS", 40)
    parts = list(read_batches([CLEAN], ReadOptions()))
    assert len(parts) > 2 and all(map(len, parts))
    assert [row for part in parts for row in rows_of(part)] == read_rows(CLEAN)
    for part in parts:
        assert part.vocabulary == list(dict.fromkeys(word for row in rows_of(part) for word in row[2]))
    whole = written([read_corpus([CLEAN], ReadOptions())])
    assert written(Reader(ReadOptions(), size=500).read([CLEAN])) == whole


def test_streaming_memory_does_not_grow_with_new_words_or_after_a_stray_quote(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_STREAMED_BATCH", 20_000)
    monkeypatch.setattr(batches, "_STREAMING_FORMS", 2_000)
    peaks = []
    for size in 15_000, 45_000:
        path = saved(tmp_path, 'd\taa\t"stray\n' + "".join(f"d{n}\taa\tw{n} x{n}\n" for n in range(size)))
        tracemalloc.start()
        assert sum(map(len, read_batches([path], ReadOptions()))) == size + 1
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.parametrize("count", [1, 2, 5, 30])
def test_shares_add_up(tmp_path, count):
    paths = [saved(tmp_path, "label,text\naa,sea\nbb,air\n"), CLEAN, tmp_path / "docs.txt"]
    shares = [read_corpus(paths, ReadOptions(), share=(index, count)) for index in range(count)]
    assert [row for share in shares for row in rows_of(share)] == read_rows(*paths)
    assert max(map(len, shares)) - min(map(len, shares)) <= 1


def test_a_pipe_cannot_be_shared():
    with pytest.raises(UsageError, match="name a file"):
        read_corpus(["-"], ReadOptions(), share=(0, 2))


def test_records_of_ones_own():
    reader = Reader(ReadOptions(), Tokenizer.build(pattern=r"\S+").settings)
    source = Source("mine", iter([("d1", ["a b"], "X-ray x", (), 1)]))
    assert written(reader.batches([source])).splitlines()[1:] == ["d1\ta\\sb\tx-ray x\t~01", "#plda-end"]


def test_stop_lists(tmp_path):
    path = saved(tmp_path, "d1\t\tThe CAFÉ of l'eau et Soil\n")
    words = str(saved(tmp_path, "\ufeffCafe\u0301,soil\r\n# the comment\r\n", "stop.txt"))
    assert read_rows(path, extra_stopwords=(words,))[0][2] == ["l'eau", "et"]
    assert read_rows(path, stoplist_file=(words,))[0][2] == ["the", "of", "l'eau", "et"]
    assert read_rows(path, stopwords="French")[0][2] == ["the", "café", "of", "eau", "soil"]
    with pytest.raises(PldaError, match=r"missing\.txt"):
        read_rows(path, stoplist_file=("missing.txt",))
    with pytest.raises(UsageError, match="choose from none"):
        read_rows(path, stopwords="klingon")


def test_huge_document_and_many_labels(tmp_path):
    labels = " ".join(f"l{number}" for number in range(100_000))
    corpus = read_corpus(
        [saved(tmp_path, f"d1\t{labels}\t{'sea ' * 5_000_000}\nd2\tl7\tsea\n")], ReadOptions()
    )
    again = read_corpus([saved(tmp_path, written([corpus]))], ReadOptions())
    assert again.lengths.tolist() == [5_000_000, 1] and again.label_counts.tolist() == [100_000, 1]
    assert again.vocabulary == ["sea"] and again.labels[-1] == 7


def test_label_limit(monkeypatch):
    monkeypatch.setattr(batches, "MAX_LABELS", 2)
    with pytest.raises(PldaError, match="line 5: there are over 2 different labels"):
        read_rows(CLEAN)


@pytest.mark.parametrize(
    ("path", "needless"),
    [
        ("fixtures/v2.corpus", "regex webencodings plda_cli.text.tokenize plda_cli.formats.raw.plan"),
        ("inputs/french_composed.tsv", "regex icu4py stopwordsiso xopen plda_cli.text.java_patterns"),
    ],
)
def test_reading_loads_only_what_the_input_needs(path, needless):
    script = "import sys; from plda_cli.formats.documents import *; read_corpus(sys.argv[1:], ReadOptions())"
    command = [sys.executable, "-c", f"{script}; print(*sys.modules)", ROOT / "tests" / path]
    loaded = subprocess.check_output(command, text=True, cwd=ROOT).split()
    assert not set(loaded) & set(needless.split())
