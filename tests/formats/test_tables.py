import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plda_cli.core.ranking import ranked_entries
from plda_cli.core.sparse import SparseRows
from plda_cli.formats import shares as share_tables
from plda_cli.formats.escapes import unescape
from plda_cli.formats.shares import Ranking, ShareTable
from plda_cli.formats.tables import aligned, column_names, table_chunks, table_format

TEXT = st.text(st.sampled_from('ab é語"\\\t\n\r,;=+-@{}\u2028'), max_size=5)
SHARES = np.array([[0.25, 0, 0.75], [0, 0, 0], [0.99979, 0.00001, 0.0002]])


def written(style, top=None, ids=("a", "b", "c"), names=("x", "id", "z"), shares=SHARES):
    table = ShareTable(names, style, top is not None)
    rows, tokens = SparseRows.from_dense(shares), np.arange(len(ids))
    lines = (
        [table.ranked_lines(ids, tokens, Ranking.of(rows, top))] if top else table.chunks(ids, tokens, rows)
    )
    return b"".join(table.whole(lines)).decode()


def test_the_layouts():
    assert written("tsv").splitlines() == [
        "id\ttokens\tx\tlabel:id\tz",
        "a\t0\t0.25\t0\t0.75",
        "b\t1\t0\t0\t0",
        "c\t2\t0.99979\t0.00001\t0.0002",
    ]
    assert written("csv", 1) == "id,tokens,rank,name,share\na,0,1,z,0.75\nb,1,,,\nc,2,1,x,0.99979\n"
    assert written("jsonl").splitlines() == [
        '{"id": "a", "tokens": 0, "shares": {"z": 0.75, "x": 0.25}}',
        '{"id": "b", "tokens": 1, "shares": {}}',
        '{"id": "c", "tokens": 2, "shares": {"x": 0.99979}}',
    ]


def test_many_small_shares_still_sum_to_one(monkeypatch):
    monkeypatch.setattr(share_tables, "CHUNK_CELLS", 4000)
    shares = np.random.default_rng(0).dirichlet(np.full(3000, 0.05), 7)
    table = {"ids": list("abcdefg"), "names": list(map(str, range(3000))), "shares": shares}
    read = np.loadtxt(io.StringIO(written("tsv", **table)), skiprows=1, usecols=range(2, 3002))
    assert read == pytest.approx(shares, abs=5.1e-7)
    for line in written("jsonl", **table).splitlines():
        values = list(json.loads(line)["shares"].values())
        assert values == sorted(values, reverse=True)
        assert 0.9995 < sum(values) < 0.9999


@given(st.lists(TEXT, min_size=3, max_size=3, unique=True))
def test_strings_survive(strings):
    lines = list(csv.reader(io.StringIO(written("tsv", 1, strings, strings)), delimiter="\t"))[1:]
    assert [unescape(line[0]) for line in lines] == strings
    objects = list(map(json.loads, written("jsonl", 3, strings, strings).splitlines()))
    assert [row["id"] for row in objects] == strings
    assert list(objects[0]["shares"]) == [strings[2], strings[0]]
    text = written("csv", None, strings, strings)
    assert [row[0].replace("'", "") for row in csv.reader(io.StringIO(text, newline=""))][1:] == strings
    for delimiter in ",;":
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
            assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)


@given(st.lists(st.integers(0, 4), min_size=24, max_size=24), st.integers(1, 13))
def test_ranking_is_a_stable_sort(values, top):
    matrix = np.reshape(values, (2, 12))
    rows = SparseRows.from_dense(matrix)
    entries, offsets = ranked_entries(rows, top)
    for row, columns in zip(matrix, np.split(rows.columns[entries], offsets[1:-1]), strict=True):
        assert columns.tolist() == [at for at in np.argsort(-row, kind="stable")[:top] if row[at]]


def test_column_names_stay_distinct():
    assert column_names(["id", "label:id", "x"], ["id"]) == ["label:label:id", "label:id", "x"]


def test_a_negative_number_is_no_formula():
    assert b"".join(table_chunks(["a", "b"], [["-1", -1.5]], "csv")) == b"a,b\n'-1,-1.5\n"


def test_a_terminal_gets_columns_and_no_control_codes():
    assert aligned([["語", 5], ["a\x1b", 1200]]) == "語         5\na\\x1b  1,200\n"


def test_the_suffix_picks_the_format():
    assert [table_format(None, name) for name in ("a.CSV", "a.jsonl.gz", "a.txt")] == ["csv", "jsonl", "tsv"]
    assert table_format("tsv", "a.csv") == "tsv"
