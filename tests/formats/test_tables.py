import csv
import io
import json
import os
import shutil
import subprocess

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


AWKWARD = ['"open', 'in"side', 'shut"', '"both"', "#hash", "it's", "'tis", "a#1", '\\"', "é, ;", "plain"]


def awkward_tables(folder, style):
    """One from the compiled writer, and one with lists. Both have a row for each string."""
    rows = [[text, [text, "two words"], number] for number, text in enumerate(AWKWARD)]
    shares, lists = folder / f"shares.{style}", folder / f"lists.{style}"
    shares.write_text(written(style, None, AWKWARD, AWKWARD, np.eye(len(AWKWARD))), encoding="utf-8")
    lists.write_bytes(b"".join(table_chunks(["id", "words", "tokens"], rows, style)))
    return shares, lists


@pytest.mark.parametrize("style", ["tsv", "csv"])
def test_pandas_gets_every_row(tmp_path, style):
    import pandas as pd

    for path in awkward_tables(tmp_path, style):
        found = (pd.read_table if style == "tsv" else pd.read_csv)(path)
        assert list(map(unescape if style == "tsv" else str, found.id)) == AWKWARD
        assert found.tokens.tolist() == list(range(len(AWKWARD)))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
@pytest.mark.parametrize(("style", "reader"), [("tsv", "read.delim"), ("csv", "read.csv")])
def test_r_gets_every_row(tmp_path, style, reader):
    script = f"for (path in commandArgs(TRUE)) writeLines({reader}(path)$id)"
    command = ["Rscript", "-e", script, *awkward_tables(tmp_path, style)]
    found = subprocess.check_output(command, encoding="utf-8", env=os.environ | {"LC_ALL": "C.UTF-8"})
    assert list(map(unescape if style == "tsv" else str, found.splitlines())) == AWKWARD * 2


@pytest.mark.parametrize("last", ["e", "é"])
def test_csv_has_a_byte_order_mark_if_any_of_it_needs_one(monkeypatch, last):
    monkeypatch.setattr("plda_cli.formats.tables.HELD_BYTES", 10)
    cells = ["id", *"abc" * 20, last, "z"]
    text = b"".join(table_chunks(cells[:1], zip(cells[1:]), "csv"))
    assert text == "".join(cell + "\n" for cell in cells).encode("ascii" if last == "e" else "utf-8-sig")


def test_probabilities_come_last():
    ranking = Ranking(
        np.array([0, 2, 2, 3]), np.array([1, 0, 1]), np.array([0, 0.5, 1]), np.array([0.9, 0.2, 1])
    )

    def lines(style):
        table = ShareTable(["x", "y"], style, ranked=True, probabilities=True)
        return b"".join(table.whole([table.ranked_lines("abc", np.arange(3), ranking)])).decode().splitlines()

    assert lines("csv") == [
        "id,tokens,rank,name,share,probability",
        *["a,0,1,y,0,0.9", "a,0,2,x,0.5,0.2", "b,1,,,,", "c,2,1,y,1,1"],
    ]
    assert lines("jsonl") == [
        '{"id": "a", "tokens": 0, "shares": {"y": 0, "x": 0.5}, "probabilities": {"y": 0.9, "x": 0.2}}',
        '{"id": "b", "tokens": 1, "shares": {}, "probabilities": {}}',
        '{"id": "c", "tokens": 2, "shares": {"y": 1}, "probabilities": {"y": 1}}',
    ]
