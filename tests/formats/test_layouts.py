"""Tables, JSON Lines, plain lines and folders as people and programs write them."""

import logging
import re

import pandas as pd
import pytest

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.formats import lines
from plda_cli.formats.documents import ReadOptions, read_corpus
from tests.formats.reading import messages, read_rows, saved

ROWS = [("d1", ["a1", "b2"], ["warm", "soil"]), ("d2", [], ["night", "train"])]
NUMBERED = [("1", *ROWS[0][1:]), ("2", *ROWS[1][1:])]
TSV = "d1\ta1 b2\twarm soil\nd2\t\tnight train\n"
CSV = "id,labels,text\nd1,a1 b2,warm soil\nd2,,night train\n"


@pytest.fixture
def read(tmp_path):
    return lambda content, name="docs.txt", **options: read_rows(saved(tmp_path, content, name), **options)


SAME = {
    "no last line end": TSV.rstrip(),
    "CR": TSV.replace("\n", "\r"),
    "CR, LF in a cell": CSV.replace("\n", "\r").replace("warm soil", '"warm\nsoil"'),
    "CR CR LF": CSV.replace("warm soil", '"warm soil"').replace("\n", "\r\r\n"),
    "CR within text": TSV.replace("warm ", "warm\r\r\r"),
    "other line separators within text": TSV.replace("warm ", "warm\u2028\x0c\x85\x1c"),
    "UTF-16 BE": ("\ufeff" + TSV).encode("utf-16-be"),
    "blank lines": "\n \n" + TSV.replace("\n", "\n\t\t\n\n"),
    "trailing tabs": TSV.replace("\n", "\t\t\n"),
    "trailing commas": CSV.replace("\n", ",\n"),
    "no header": CSV.partition("\n")[2],
    "sep line": "sep=;\r\n" + CSV.replace(",", ";"),
    "bars": CSV.replace(",", "|"),
    "padded": 'id , labels , text\nd1 , a1 b2 , "warm, soil" \nd2 , , night train\n',
    "titles": "Export of 3 May,,\nMade by,the shop\n\n" + CSV,
    "concatenated": "\ufeffid,labels,text\nd1,a1 b2,warm soil\n\ufeffid,labels,text\nd2,,night train\n",
    "any order": "Text\tyear\tLABEL\tId\nwarm soil\t1\ta1 b2\td1\nnight train\t2\t\td2\n",
    "R's write.csv": '"","id","labels","text"\n"1","d1","a1 b2","warm soil"\n"2","d2",NA,"night train"\n',
    "R's write.table": '"id"\t"labels"\t"text"\n"1"\t"d1"\t"a1 b2"\t"warm \\"soil\\""\n'
    '"2"\t"d2"\tNA\t"night train"\n',
    "R's row names": '"labels"\t"text"\n"d1"\t"a1 b2"\t"warm soil"\n"d2"\t""\t"night train"\n',
    "R's lists": 'id,labels,text\nd1,"c(""a1"", ""b2"")",warm soil\nd2,character(0),night train\n',
    "NumPy's lists": "d1\t['a1' 'b2']\twarm soil\nd2\t[]\tnight train\n",
    "backslashed quotes": 'id,labels,text\nd1,a1 b2,"warm \\"soil\\", it"\nd2,,night train\n',
    "stray quotes": 'd1\ta1 b2\t"warm soil\nd2\t\tnight "train"\n',
    "quotes that end early": 'd1\ta1 b2\t"warm" soil\nd2\t\t"night train\n',
    "repeated label": TSV.replace("a1 b2", " a1  b2 a1 "),
    "JSON keys in any case": '{"Text":"warm soil","ID":"d1","label":"a1 b2"}\n\n'
    '{"id":"d2","labels":null,"text":["night","train"]}',
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_same_documents_and_no_warning(read, content):
    with messages() as said:
        assert read(content) == ROWS
    assert not said


@pytest.mark.parametrize("labels", [["a1 b2", None], [["a1", "b2"], []], [("a1", "b2"), ()]])
@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_pandas_exports(read, labels, separator):
    frame = pd.DataFrame({"id": ["d1", "d2"], "labels": labels, "text": ['"warm",\nsoil', "night; train"]})
    assert read(frame.to_csv(sep=separator)) == ROWS
    assert read(frame.set_index("id").rename_axis(None).to_csv(sep=separator)) == ROWS
    assert read(frame.drop(columns="id").to_csv(sep=separator, index=False)) == NUMBERED
    assert read(frame.to_json(orient="records", lines=True)) == ROWS


REFUSED = {
    "two nameless columns": ("a1\twarm soil\nb2\tnight train\n", "--id-column 1 or --label-column 1"),
    "four nameless columns": ("d1\ta1\t2020\twarm soil\nd2\tb2\t2021\tnight train\n", "--text-column"),
    "text first": ("the soil is warm in May\ta1\td1\n", "--text-column"),
    "text second": ("d1\tThe soil is warm in May.\ta1\n", "--text-column"),
    "prose": (
        "Warm, wet soil, in May\nWe sort images, text, labels, and all sorts of things\n",
        "--input-format",
    ),
    "unusual header": ("doc\ttopic\tstory\n" + TSV, "line 1: .*--text-column story.*--no-header"),
    "foreign header": ("Nummer\tThema\tInhalt\n" + TSV, "line 1: .*--text-column"),
    "unusual header under a title": ("Our shop\t\t\ndoc\ttags\tstory\n" + TSV, "line 2: .*--text-column"),
    "numbered header": ("0\t1\t2\n" + TSV, "line 1: .*--text-column"),
    "header under documents": (TSV + "id\tlabels\ttext\n", "line 3: .*--no-header"),
    "two label columns": ("id,label,labels,text\nd1,a1,b2,sea\n", "--label-column"),
    "unnamed column": ("id\tlabels\ttext\n" + TSV.replace("\n", "\tnote\n"), "name every column"),
    "broken line": (TSV.replace("night ", "night\n"), "line 3: the row has 1 cell"),
    "missing cell": (TSV + "d3\tsea air\n", "line 3: the row has 2 cells"),
    "unquoted comma": (CSV + "d3,a1,sea, air\n", "line 4: the row has 4 cells"),
    "mixed line ends": (TSV + "d3\ta1\tsea\rd4\tb2\tair\n", "line 3: .*lone CR"),
    "quote closed by a later cell": (CSV + 'd3,a1,"sea\nd4,b2,"air, salt"\n', "line 4: a quote opens"),
    "line after a quoted break": (CSV + 'd3,a1,"sea\n\nair"\nd4\n', "line 7: "),
    "reserved label": (TSV + "d3\t(latent)\tsea\n", r"line 3: .*\(latent\)"),
    "huge label": (TSV + f"d3\t{'a' * 1001}\tsea\n", "line 3: .*1,000 characters"),
    "UTF-16 without a mark": (TSV.encode("utf-16-le"), "--encoding utf-16-le"),
    "late bad byte": ((TSV * 9000).encode() + b"d\ta1\tcaf\xe9\n", "line 18001: .*--encoding"),
    "model": ("#plda-model 1\n", "is a model"),
    "corpus without its first line": (TSV + "#plda-end\n", "first line is missing"),
    "nothing": ("\n", "is empty"),
    "cut JSON": ('{"text": "sea"}\n{"text": "a', "line 2: this is not JSON"),
    "JSON without text": ('{"story": "sea"}', "--text-column story"),
    "JSON objects as labels": ('{"text": "sea", "labels": [{"colour": "a1"}]}', "line 1: .*is no label"),
    "deep JSON": ('{"text": ' + "[" * 100_000, "nested too deeply"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_refused_with_the_cause(read, content, message):
    with pytest.raises(PldaError, match=f"docs.txt.*{message}"):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TSV.replace("night ", "night\t"), "line 2: the row has extra tabs"),
        ('d1\ta1 b2\t"warm soil\nd2\t\tnight train"\n', "line 1: .*--quotes"),
        ("id,text,labels\nd1,warm soil,a1 b2\nd2,night train\n", "line 3: the row ends early"),
    ],
)
def test_doubtful_rows_are_read_with_a_warning(read, content, message):
    with messages() as said:
        assert read(content) == ROWS
    (warning,) = said
    assert re.search(message, warning)


@pytest.mark.parametrize(
    "first",
    [
        "d0\ttext\tsea air",
        "d0\tlabel\ttext",
        "d0\ta1\timages, text, labels",
        "a\ttext\tthe air by the sea is full of salt",
        "x1\ttopic\treview",
        "short\tx\tsea",
    ],
)
def test_a_document_is_not_taken_for_a_header(read, first):
    for content in f"{first}\n{TSV}", f"{TSV}{first}\n{TSV}":
        assert [row[0] for row in read(content)] == [line.split("\t")[0] for line in content.splitlines()]


def test_options_settle_what_the_file_does_not(read):
    assert read("a1 b2\twarm soil\n\tnight train\n", label_column="1") == NUMBERED
    assert read("warm soil\td1\ta1 b2\n", id_column="2", label_column="3") == ROWS[:1]
    assert read("a\tb\tc\n" + TSV, header=True, id_column="1", label_column="2", text_column=("3",)) == ROWS
    assert read("id\tlabels\ttext\n", header=False) == [("id", ["labels"], ["text"])]
    assert read(CSV.replace("warm", '"warm'), quotes=False) == ROWS
    assert len(read('d1\ta1\t"warm\nd2\tb2\ttrain"\n', quotes=True)) == 1


@pytest.mark.parametrize(
    "content",
    [
        'key,tags,title,body,year\nd1,a1 b2,warm,soil,"20\t20"\nd2,,night,train,\n',
        '{"key":"d1","tags":["a1","b2"],"title":"warm","body":"soil","year":"20\\t20"}\n'
        '{"key":"d2","title":"night","body":"train"}\n',
    ],
)
def test_named_columns(read, tmp_path, content):
    named = {"id_column": "KEY", "label_column": "tags", "text_column": ("title", "body")}
    assert read(content, **named) == ROWS
    corpus = read_corpus([tmp_path / "docs.txt"], ReadOptions(**named, keep_column=("year",)))
    assert corpus.columns == {"year": ["20\t20", ""]}
    with pytest.raises(PldaError, match="no column 'month'; give --keep-column one of 'key'"):
        read(content, **named, keep_column=("month",))


def test_ids_and_labels_stay_strings(read):
    content = '{"id": 1.10, "labels": [7, true, "a b"], "text": ""}\n{"id": 12345678901234567890, "label": 0}'
    assert read(content) == [("1.10", ["7", "true", "a b"], []), ("12345678901234567890", ["0"], [])]
    assert read("id,label,text\n007,1.0,\n1e3,01,\n") == [("007", ["1.0"], []), ("1e3", ["01"], [])]
    assert read("id,label,text\nNA,NA,NA\n", missing_value=("NA",)) == [("NA", [], [])]
    regions = read('"id","label","text"\n"d1","NA",NA\n"d2",NA,""\n"d3","EU",""\n')
    assert regions == [("d1", ["NA"], []), ("d2", [], []), ("d3", ["EU"], [])]


def test_half_an_emoji_in_json(read):
    assert read('{"id": "a\\ud83d", "text": "sea\\ud83d"}') == [("a\ufffd", [], ["sea"])]


def test_rows_without_ids_keep_their_places(read, tmp_path):
    expected = [("1", [], ["sea"]), ("2", [], []), ("3", [], ["air", "salt"])]
    assert read("sea\n\nair,\tsalt\n", input_format="lines") == expected
    assert read("text\nsea\n\nair, salt\n\n", "docs.csv") == expected
    assert read("labels,text\n,sea\n,\n\n,air salt\n,\n") == expected
    assert [row[0] for row in read_rows(*[tmp_path / "docs.txt"] * 2)] == list("123456")


def test_mallet_lines(read):
    assert read(TSV, input_format="mallet") == ROWS
    assert read("d1  a1 warm\tsoil\t\nd2 b2\n", input_format="mallet") == [
        ("d1", ["a1"], ["warm", "soil"]),
        ("d2", ["b2"], []),
    ]
    with pytest.raises(UsageError, match="no columns"):
        read(TSV, input_format="mallet", text_column=("3",))


def test_folders(tmp_path):
    for name in "sea air/b.txt", "sea air/deep/a.txt", "loose.txt", ".DS_Store", "land/Thumbs.db", "land/c":
        saved(tmp_path, "Warm\r\nsoil", name)
    with messages(logging.INFO) as said:
        rows = read_rows(tmp_path)
    assert [row[:2] for row in rows] == [
        ("land/c", ["land"]),
        ("loose.txt", []),
        ("sea air/b.txt", ["sea air"]),
        ("sea air/deep/a.txt", ["sea air"]),
    ]
    assert all(row[2] == ["warm", "soil"] for row in rows)
    assert said[0] == "Skipped 2 hidden files."
    (tmp_path / "land" / "up").symlink_to(tmp_path)
    with pytest.raises(PldaError, match="link to a folder above"):
        read_rows(tmp_path)


def test_line_limit(read, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE", 200_000)
    with pytest.raises(PldaError, match=r"line 3: .*200,000 characters"):
        read(TSV + "d3\ta1\t" + "sea " * 100_000)
