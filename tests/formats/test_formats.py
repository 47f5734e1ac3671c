"""JSON, workbooks, Parquet, references and fastText's lines, and the formats that are refused by name."""

import datetime
import gzip
import io
import json
import pickle
import sys
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

from plda_cli.core.errors import PldaError
from plda_cli.formats.documents import ReadOptions, read_corpus
from tests.formats.reading import read_rows, saved
from tests.support import INPUTS

ROWS = [("d1", ["home garden", "soil"], ["warm", "beds"]), ("d2", [], ["night", "train"])]
NUMBERED = [("1", *ROWS[0][1:]), ("2", *ROWS[1][1:])]
OBJECTS = [{"id": id_, "tags": labels, "text": " ".join(words)} for id_, labels, words in ROWS]
FRAME = pd.DataFrame(OBJECTS)


@pytest.fixture
def read(tmp_path):
    return lambda content, name="docs", **options: read_rows(saved(tmp_path, content, name), **options)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table"])
def test_json_from_pandas(read, orient, indent):
    assert read(FRAME.to_json(orient=orient, indent=indent)) == ROWS
    if orient not in ("records", "table"):
        assert read(FRAME.set_index("id").to_json(orient=orient, indent=indent), "docs.json") == ROWS


ISSUES = [
    {"id": id_, "title": words[0], "body": words[1], "labels": [{"id": 7, "name": name} for name in labels]}
    for id_, labels, words in ROWS
]
JSON = {
    "lists": json.dumps(FRAME.to_dict("list")),
    "issues": json.dumps(ISSUES),
    "issues by columns": json.dumps(pd.DataFrame(ISSUES).to_dict("list")),
    "pages of issues": json.dumps(ISSUES[:1]) + json.dumps(ISSUES[1:]),
    "jq's objects": "\n".join(json.dumps(each, indent=1) for each in OBJECTS),
    "an answer": json.dumps({"items": OBJECTS, "has_more": False}),
    "only a list": json.dumps({"tickets": OBJECTS}),
    "a described set": json.dumps({"description": "Notes", "data": OBJECTS}),
    "an answer a line": "\n".join(json.dumps({"items": [each], "page": 1}) for each in OBJECTS),
    "flags": json.dumps(
        [each | {"tags": dict.fromkeys(each["tags"], True) | {"sky": False}} for each in OBJECTS]
    ),
}


@pytest.mark.parametrize("content", JSON.values(), ids=JSON)
def test_json(read, content):
    assert read(content) == ROWS


def test_one_document_is_not_taken_for_a_table(read):
    assert read(json.dumps(ISSUES[0] | {"comments": [{"id": 1, "body": "thanks"}]})) == ROWS[:1]
    assert read('{"text": ["warm", "beds"], "labels": ["home garden", "soil"]}', "a.jsonl") == NUMBERED[:1]
    assert read('{"text": ["warm", "beds"], "labels": ["aa"]}') == [("1", ["aa"], ["warm", "beds"])]
    assert read('["warm beds", "night train"]') == [(id_, [], words) for id_, _, words in NUMBERED]


def test_a_column_may_be_read_and_kept(tmp_path):
    path = saved(tmp_path, '{"id": null, "tags": ["aa", 1], "text": "sea"}')
    corpus = read_corpus([path], ReadOptions(keep_column=("tags", "id")))
    assert (corpus.label_names, corpus.columns) == (["aa", "1"], {"tags": ['["aa", 1]'], "id": [""]})


def test_keys_inside_keys(read):
    content = json.dumps({"total": 2, "issues": [{"key": each["id"], "fields": each} for each in OBJECTS]})
    assert read(content, id_column="key", text_column="fields.text", label_column="fields.tags") == ROWS
    assert read(content) == ROWS


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def as_bytes(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


SHEET = [["id", "tags", "text"], ["d1", "home garden; soil", "warm beds"], ["d2", None, "night train"]]


def test_workbook_from_pandas(read):
    stream = io.BytesIO()
    FRAME.to_excel(stream, startrow=2, startcol=1)
    assert read(stream.getvalue()) == read(gzip.compress(stream.getvalue()), "docs.xlsx.gz") == ROWS


def test_numbers_and_dates_in_a_workbook(tmp_path):
    rows = [["Our notes"], [], ["id", "label", "text", "day"], [7, 1, 2020, datetime.datetime(2020, 3, 1)]]
    rows += [[8.5, True, "sea", datetime.datetime(2020, 3, 1, 9, 30)], [9, "#N/A", None, None]]
    corpus = read_corpus([saved(tmp_path, as_bytes(workbook(a=rows)))], ReadOptions(keep_column="day"))
    assert (corpus.ids, corpus.label_names) == (["7", "8.5", "9"], ["1", "true"])
    assert corpus.columns == {"day": ["2020-03-01", "2020-03-01 09:30:00", ""]}


def test_a_merged_label_is_each_rows(read):
    book = workbook(
        a=[[], [None, "label", "text"], [None, "aa", "sea"], [None, None, "air"], [None, None, "salt"]]
    )
    book["a"].merge_cells("B3:B4")
    assert [row[1] for row in read(as_bytes(book))] == [["aa"], ["aa"], []]


@pytest.mark.parametrize("name", ["merged.xls", "merged.ods"])
def test_other_kinds_of_workbook(name):
    """Each has a title, a hidden sheet, a date, and a label that spans two rows."""
    path = INPUTS / name
    assert read_rows(path) == [
        ("7", ["home garden", "soil"], ["warm", "café"]),
        ("8", ["soil"], ["sea"]),
        ("9", ["soil"], ["air"]),
        ("10", [], ["salt"]),
    ]
    assert read_corpus([path], ReadOptions(keep_column="day")).columns["day"][0] == "2020-03-01"


def test_a_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(PldaError, match=r"extra: pip install pyarrow$"):
        read(b"PAR1\x15")


def test_sheets(read):
    book = workbook(
        about=[["Made in May"]], counts=[["tag", "n"], ["soil", 1]], notes=SHEET, old=SHEET, blank=[]
    )
    with pytest.raises(PldaError, match="--sheet notes or another, or --sheet notes --sheet old"):
        read(as_bytes(book))
    assert read(as_bytes(book), sheet=("notes", "old")) == ROWS * 2
    with pytest.raises(PldaError, match="no sheet 'new'; give --sheet one of 'about'"):
        read(as_bytes(book), sheet="new")
    book["old"].sheet_state = "hidden"
    assert read(as_bytes(book)) == ROWS


def parquet(labels, metadata=None):
    stream = io.BytesIO()
    columns = {"id": list(FRAME.id), "text": list(FRAME.text), "labels": labels}
    columns["time"] = pa.array([1, 2], pa.timestamp("ns"))
    write_table(pa.table(columns, metadata=metadata), stream)
    return stream.getvalue()


def test_parquet(read, tmp_path):
    content = parquet(list(FRAME.tags))
    assert read(content) == read(gzip.compress(content), "docs.gz") == ROWS
    with pytest.raises(PldaError, match="cut short"):
        read(content[:-9])
    for name in "part-0.parquet", "part-1.parquet", "_SUCCESS", ".part-0.crc":
        saved(tmp_path / "parts", content, name)
    assert read_rows(tmp_path / "parts") == ROWS * 2


def test_damaged_parquet_gets_only_our_message(read, capfd):
    stream = io.BytesIO()
    pl.DataFrame(OBJECTS).write_parquet(stream)
    content, messages = stream.getvalue(), []
    for place in range(5, len(content) - 4, 7):
        try:
            read(content[:place] + b"\x7f" + content[place + 1 :])
        except PldaError as error:
            messages.append(str(error))
    assert any("cannot be read as Parquet" in message for message in messages)
    assert not any("\n" in message for message in messages)
    assert "panic" not in capfd.readouterr().err


def test_parquet_with_names_of_classes(read):
    names = {"_type": "ClassLabel", "names": ["soil", "home garden"]}

    def described(feature):
        return {"huggingface": json.dumps({"info": {"features": {"labels": feature}}})}

    assert read(parquet([[1, 0], []], described({"feature": names}))) == ROWS
    single = read(parquet([1, -1], described(names)))
    assert [row[1] for row in single] == [["home garden"], []]


RIS = (
    "Provider: a library\n\nTY  - JOUR\nID  - d1\nT1  - warm\nN2  - beds\nKW  - home garden\nsoil\n"
    "LB  - mine\nPY  - 2020/03/01\nER  - \n\nTY  - BOOK\n\nID  - d2\nAB  - night\n  train\nER  -\n"
)
BIBTEX = """% Made by hand
@string{place = "night"}
@Article{d1,
  Title = {{W}arm},  abstract = "beds",
  keywords = {home
     garden, {soil}}, year = 2020
}
@comment{nothing}
@book{d2, title = place, abstract = {train}}
"""


@pytest.mark.parametrize("content", [RIS, BIBTEX], ids=["RIS", "BibTeX"])
def test_references(read, tmp_path, content):
    assert read(content) == read(content.replace("\n", "\r\n")) == ROWS
    assert read(content * 2) == ROWS * 2
    assert read_corpus([tmp_path / "docs"], ReadOptions(keep_column="year")).columns["year"][:2] == [
        "2020",
        "",
    ]


def test_accents_in_bibtex_keywords(read):
    assert read('@misc{k, title={sea}, keywords={Schr{\\"o}dinger; R\\&D}}')[0][1] == ["Schrödinger", "R&D"]


def test_fasttext(read):
    expected = [("1", ["aa", "bb"], ["warm", "beds"]), ("2", [], ["night", "train"])]
    for first in "__label__aa __label__bb warm beds", "warm beds __label__aa __label__bb":
        assert read(f"{first}\n\nnight train\n") == expected
    assert read("night train\n__label__aa\twarm beds\n")[1][1] == ["aa"]
    assert read("d1\t__label__aa\twarm beds\n") == [("d1", ["__label__aa"], ["warm", "beds"])]


def zipped(name):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(name, "text")
    return stream.getvalue()


REFUSED = [
    ("a.docx", zipped("word/document.xml"), "Word file"),
    ("a.zip", zipped("a.csv"), "zip archive"),
    ("a.xlsx", zipped("xl/workbook.xml")[:-9], "damaged workbook"),
    ("a.pkl", pickle.dumps(OBJECTS), "pickle"),
    ("a.rds", gzip.compress(b"X\n"), "R data"),
    ("a", b"SQLite format 3\0", "SQLite"),
    ("a", b"ARROW1\0\0", "Feather"),
    ("a", '<?xml version="1.0"?>\n<posts><row Id="1"/></posts>', "XML"),
    ("a.xls", "<html><table></table></html>", "web page"),
    ("a", "PMID- 1\nTI  - Warm beds\n", "MEDLINE"),
    ("a", "FN Clarivate Analytics Web of Science\nVR 1.0\n", "Web of Science"),
    ("a", "% notes\n@RELATION notes\n@attribute text string\n", "ARFF"),
    ("a", "1 3:1 7:2\n", "SVMlight"),
    ("a.csv", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
    ("a.json", '[\n{"text": "sea"},\n{"text": ', "line 3: this is not JSON"),
    ("a.json", "[1, 2]", "must be an object"),
    ("a.json", '{"text": ["sea", "air"], "label": ["aa"]}', "differ in length"),
    ("a.json", "[]", "is empty"),
    ("a.ris", RIS[:-7], "line 13: .*no `ER"),
    ("a.ris", RIS.replace("ER  - \n", ""), "line 3: .*no `ER"),
    ("a.bib", BIBTEX[:-3], "line 9: .*not BibTeX"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSED, ids=[case[2] for case in REFUSED])
def test_refused_by_name(read, name, content, message):
    with pytest.raises(PldaError, match=message):
        read(content, name)
