"""What separates the labels of a column, told from its cells."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plda_cli.core.errors import PldaError
from plda_cli.formats.raw import rows
from plda_cli.formats.raw.labels import split_labels
from tests.formats.reading import read_rows, saved

TAGS = [
    ["garden", "soil"],
    ["astronomy"],
    ["baking", "food"],
    ["garden"],
    ["astronomy", "comets"],
    ["food"],
    [],
]
PHRASES = [["soil health", "urban farming"], ["night sky"], ["home baking", "rye"], ["soil health"], []]
WRITERS = {
    "semicolons": ";".join,
    "semicolons and spaces": lambda labels: "".join(f"{label} ; " for label in labels),
    "commas": ",".join,
    "commas and spaces": ", ".join,
    "odd spaces": lambda labels: ";".join(labels).replace(" ", " \xa0"),
    "bars": "|".join,
    "bars all round": lambda labels: f"|{'|'.join(labels)}|",
    "double bars": "||".join,
    "line breaks": "\n".join,
    "Chinese commas": "、".join,
    "angles": lambda labels: "".join(f"<{label}>" for label in labels),
    "list": repr,
    "tuple": lambda labels: repr(tuple(labels)),
    "set": lambda labels: "{" + repr(labels)[1:-1] + "}" if labels else "set()",
    "frozenset": lambda labels: "frozenset({" + repr(labels)[1:-1] + "})" if labels else "frozenset()",
    "printed array": lambda labels: "[" + "\n ".join(map(repr, labels)) + "]",
    "array": lambda labels: f"array({labels!r}, dtype='<U13')",
    "NumPy strings": lambda labels: "[" + ", ".join(f"np.str_({label!r})" for label in labels) + "]",
    "list with a gap": lambda labels: repr([*labels, None]),
    "list of dicts": lambda labels: repr([{"id": 1, "name": label, "default": False} for label in labels]),
    "R": lambda labels: f"c({repr(labels)[1:-1]})".replace("'", '"') if len(labels) > 1 else "".join(labels),
    "Postgres": lambda labels: "{" + ",".join(f'"{x}"' if " " in x else x for x in labels) + "}",
    "Spark": lambda labels: f"[{', '.join(labels)}]",
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize("labels", [TAGS, PHRASES], ids=["tags", "phrases"])
def test_ways_to_write_several_labels(write, labels):
    assert split_labels(list(map(write, labels)), name="tags") == labels


WHOLE = [
    "Home and Garden/Space Science/Food Science",
    "Food/Food Science/Space Science/Garden",
    "positive/very positive/negative/very negative/neutral",
    "spam/not spam",
    "Agree/Strongly agree/Disagree/Strongly disagree",
    "ARTS/ARTS & CULTURE/WORLD NEWS/WEIRD NEWS/STYLE/STYLE & BEAUTY/TECH",
    "Arts, Crafts & Sewing/Toys & Games/Books/Clothing, Shoes & Jewelry",
    "Health/Health, Fitness and Dieting/Travel",
    "Machine Learning/Deep Learning/Computer Vision/Computer Science",
    "Level 1/Level 2/Level 3",
    "soil health/night sky/food science/garden",
    "Washington, D.C./Paris/Rome",
    "R&amp;D/Sales/Q&amp;A",
    "[deleted]/<unk>/garden",
    "bug/good first issue/help wanted/question",
    "machine learning/deep learning/learning",
    "to read/fiction/historical fiction/historical/science fiction/science/books to buy",
]


@pytest.mark.parametrize("name", ["label", "labels", "tags"])
@pytest.mark.parametrize("cells", WHOLE)
def test_names_stay_whole(cells, name):
    assert split_labels(cells.split("/"), name=name) == [[cell] for cell in cells.split("/")]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("tags", "/".join(map(" ".join, TAGS))),
        ("label", "garden/cooking/garden cooking/travel"),
        ("Topic", "Garden/Cooking/Garden Cooking/Travel/Travel Garden"),
        ("categories", "cs.CL cs.AI/math.PR/hep-ph astro-ph.CO"),
        ("label", "1 5 7/2/3 4"),
        ("tags", "#garden #soil/#sky"),
        ("Tags", "billing vip_customer/refund billing/vip_customer/refund late_delivery billing"),
        ("codes", "CCAT GCAT/GCAT/MCAT CCAT/GCAT MCAT"),
    ],
)
def test_white_space_where_the_column_shows_it(name, cells):
    assert split_labels(cells.split("/"), name=name) == [cell.split() for cell in cells.split("/")]


@pytest.mark.parametrize(
    ("cells", "separator"),
    [
        (
            ["Chemistry, Physical; Ecology", "Chemistry, Physical", "Physics, Applied", "Ecology; Zoology"],
            "; ",
        ),
        (["Rome, Italy|travel", "travel|food", "Rome, Italy"], "|"),
        (["Gardening, Baking", "Baking", "Stargazing, Gardening"], ", "),
        (["Sport (golf, darts), Baking", "Baking", "Sport (golf, darts)"], None),
    ],
)
def test_a_label_may_hold_another_mark(cells, separator):
    expected = [["Sport (golf, darts)", "Baking"], ["Baking"], ["Sport (golf, darts)"]]
    assert split_labels(cells, name="Which?") == (
        [c.split(separator) for c in cells] if separator else expected
    )


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("tags", "garden; soil/baking, food/garden/food"),
        ("tags", "garden;soil/baking|food/sky"),
        ("label", "garden soil/garden/baking food/food"),
        ("tags", "deep learning/learning/computer vision/vision"),
        ("genre", "Science/Fiction/Science Fiction/Romance"),
        ("label", "garden, soil/sky/baking, food"),
    ],
)
def test_mixed_evidence_is_refused(name, cells):
    with pytest.raises(PldaError, match="label_separator"):
        split_labels(cells.split("/"), name=name)


def test_classes_that_come_again_and_again_stay_whole():
    for cells in "card arrival/card linking/lost card/pin blocked/change pin", "Paris, France/Lyon, France":
        assert split_labels(cells.split("/") * 3, name="label") == [[cell] for cell in cells.split("/")] * 3


def test_cells_may_show_their_own_form():
    cells = ["<sky><soil>", "sky|food", "['night sky']", "<sky>"]
    assert split_labels(cells) == [["sky", "soil"], ["sky", "food"], ["night sky"], ["sky"]]


def test_a_given_separator_rules():
    assert split_labels(["Night Sky", "a;b"], " ") == [["Night", "Sky"], ["a;b"]]
    assert split_labels(["a;b", "a", "['b']"], "none") == [["a;b"], ["a"], ["['b']"]]
    assert split_labels(["a/b c", "['d/e']"], "/") == [["a", "b c"], ["d/e"]]


@pytest.mark.parametrize(
    ("cells", "kept"),
    [
        ("garden NA nan NaN N/A NULL None \\N <NA>", "garden"),
        ("EU NA AS nan", "EU NA AS"),
        ("EMEA NA APAC", "EMEA NA APAC"),
        ("SPORT POLITICS BUSINESS NA", "SPORT POLITICS BUSINESS"),
        ("None Mild Severe NA", "None Mild Severe"),
        ("1 2 NA", "1 2"),
        ("NA", ""),
    ],
)
def test_signs_of_no_label(cells, kept):
    assert [label for labels in split_labels(cells.split()) for label in labels] == kept.split()


@pytest.mark.parametrize("cell", ["[{}, {}, {}]", "[{}. {}. {}.]", "{} {} {}", "{},{},{}", "({}, {}, {})"])
def test_vectors_give_positions(cell):
    cells = [cell.format(*flags) for flags in ("101", "010", "000")]
    assert split_labels(cells, name="y") == [["y_1", "y_3"], ["y_2"], []]


def test_numbers_of_classes_are_no_vector():
    assert split_labels(["[0, 1]", "[1]", "[0]"]) == [["0", "1"], ["1"], ["0"]]
    assert split_labels(["0", "1"]) == [["0"], ["1"]]


def table(folder, cells, heading="tags"):
    stream = io.StringIO()
    csv.writer(stream).writerows([["text", heading], *(["sea", cell] for cell in cells)])
    return saved(folder, stream.getvalue(), "docs.csv")


@pytest.fixture
def late(tmp_path, monkeypatch):
    """Reads a column whose cells after the third are not among the first rows."""
    monkeypatch.setattr(rows, "FIRST_ROWS", 3)
    return lambda *cells, **options: [row[1] for row in read_rows(table(tmp_path, cells), **options)]


@pytest.mark.parametrize("cell", ["sky;food", "sky, food", "sky food", "<sky><food>", "{sky,food}"])
def test_a_late_separator_is_taken_up(late, cell):
    assert late("sky", "food", "soil", cell) == [["sky"], ["food"], ["soil"], ["sky", "food"]]


def test_late_names_and_gaps(late):
    assert late("Sky", "Food", "Soil", "Home and Garden", "NA")[3:] == [["Home and Garden"], []]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["sky food"] * 3 + ["sky", "food"], "later rows show that 'sky food' was misread.*separator ' '"),
        (["sky;food", "sky", "soil", "soil, food"], "line 5: .*'soil, food'"),
        (["NA"] * 3 + ["EU", "AS"], "--missing-value NA"),
        (["[0, 1]", "[1, 0]", "[1, 1]", "[4]"], "line 5: .*no vector"),
    ],
)
def test_late_evidence_against_what_was_read_is_refused(late, cells, message):
    with pytest.raises(PldaError, match=message):
        late(*cells)


@given(st.lists(st.lists(st.sampled_from(["aa", "bb", "Cc", "NA", " ", ";", ", "]), max_size=4), max_size=8))
def test_how_many_rows_are_first_changes_no_label(tmp_path_factory, pieces):
    path = table(tmp_path_factory.getbasetemp(), list(map("".join, pieces)))
    results = []
    for first in 1, 100:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(rows, "FIRST_ROWS", first)
            try:
                results.append(read_rows(path))
            except PldaError:
                results.append(None)
    assert results[0] in (results[1], None)


def test_our_own_layout_splits_at_white_space(tmp_path):
    path = saved(tmp_path, "d1\tNight Sky\tsea\nd2\tNA\tair\n")
    assert [row[1] for row in read_rows(path)] == [["Night", "Sky"], []]
    assert [row[1] for row in read_rows(path, label_separator="none", missing_value="")] == [
        ["Night Sky"],
        ["NA"],
    ]


@pytest.mark.parametrize("odd", ["1,000-places", "r&d;misc", "a|b"])
def test_a_mark_inside_one_tag_of_our_own_layout_does_not_separate(tmp_path, odd):
    cells = [f"{odd} travel", "travel", "garden travel", "garden", odd]
    path = saved(tmp_path, "".join(f"d{number}\t{cell}\tsome text\n" for number, cell in enumerate(cells)))
    assert [row[1] for row in read_rows(path)] == [cell.split() for cell in cells]
