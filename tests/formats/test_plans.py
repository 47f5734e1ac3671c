"""Which columns are read: of real programs' exports, for a model, and after following a message's advice."""

import json
import logging
import re
import shlex
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from plda_cli.cli.main import plda
from plda_cli.core.errors import PldaError
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.formats.raw import objects, rows
from tests.formats.reading import messages, read_rows, rows_of, saved

TITLES = ["Warm beds", "Saturn rings", "Rye loaves", "Damp soil"]
BODIES = [
    "Compost warms raised beds and feeds the seedlings through spring",
    "A small telescope shows the planet on clear winter nights",
    "Slow dough needs a lively starter and a hot oven",
    "Mulch keeps the ground moist while beans climb their poles",
]
LABELS = [["garden", "soil"], ["sky"], ["food"], ["garden"]]
CLASSES = [[labels[0]] for labels in LABELS]
FIRST_WORDS = {"title": ["warm", "saturn", "rye", "damp"], "body": ["compost", "small", "slow", "mulch"]}


def export(header, row, *more_headers):
    """In `row`, T and B are title and body, N is a number, and L and L2 are the first and second label."""
    lines = [header, *more_headers] if header else []
    for number, (title, body, labels) in enumerate(zip(TITLES, BODIES, LABELS, strict=True)):
        fields = {"T": title, "B": body, "N": number + 1, "L": labels[0], "L2": "".join(labels[1:])}
        fields |= {name: int(name in labels) for name in ("garden", "soil", "sky", "food")}
        joined = {"semi": "; ".join(labels), "comma": ", ".join(labels), "space": " ".join(labels)}
        lines.append(row.format(**fields, **joined, json=json.dumps(labels)))
    return "\n".join(lines) + "\n"


def summed_up(documents):
    return [labels for _, labels, _ in documents], [tokens[0] for _, _, tokens in documents]


USUAL = {
    "Zotero": export(
        '"Key","Item Type","Title","Publication Title","Abstract Note","Manual Tags","Automatic Tags"',
        '"AB{N}","journalArticle","{T}","Letters","{B}","{semi}","Other; Things"',
    ),
    "Web of Science": export(
        "PT\tAU\tTI\tDE\tID\tAB\tUT", "J\tWriter, A\t{T}\t{semi}\tYIELD\t{B}\tWOS:{N}\t"
    ),
    "Web of Science's workbook": export(
        "Authors,Article Title,Source Title,Author Keywords,Keywords Plus,Abstract",
        "A,{T},Letters,{semi},YIELD,{B}",
    ),
    "IEEE": export(
        '"Document Title",Authors,"Publication Title",Volume,"Abstract","Author Keywords","IEEE Terms"',
        '"{T}","A. Writer","On "Tools" and 5" nails",,"{B}","{semi}","Things;Others"',
    ),
    "PubMed": export(
        "PMID,Title,Authors,Journal/Book,Keywords",
        '{N},{T} in the open air,"A B, C D, E F, G H, I J, K L, M N, O P.",J,{semi}',
    ),
    "Jira": export("Summary,Issue key,Labels,Labels,Description,Comment", "{T},P-{N},{L},{L2},{B},Done"),
    "Jira through pandas": export(",Summary,Labels,Labels.1,Description", "{N},{T},{L},{L2},{B}"),
    "Zendesk": export('"Id","Subject","Tags","Status","Description"', '"{N}","{T}","{space}","Open","{B}"'),
    "numbered tags": export("headline,short_description,tag1,tag2", "{T},{B},{L},{L2}"),
    "flags": export("ID,TITLE,ABSTRACT,garden,soil,sky,food", "{N},{T},{B},{garden},{soil},{sky},{food}"),
    "flags and a year": export(
        "title,body,year,garden,soil,sky,food", "{T},{B},200{N},{garden},{soil},{sky},{food}"
    ),
    "arXiv": export(
        "", '{{"id":"07.{N}","title":"{T}","categories":"{space}","abstract":"{B}","versions":[{{}}]}}'
    ),
    "Reddit": export("", '{{"title":"{T}","selftext":"{B}","tags":{json},"category":null}}'),
    "an empty rival": export("title,body,category,tags", '{T},{B},,"{comma}"'),
    "titles above": "Export,,\nAll posts,,\n" + export("Title,Content,Tags", '{T},{B},"{comma}"'),
}


@pytest.mark.parametrize("content", USUAL.values(), ids=USUAL)
def test_usual_names(tmp_path, content):
    assert summed_up(read_rows(saved(tmp_path, content))) == (LABELS, FIRST_WORDS["title"])


NAMED = {
    "Google Forms": export(
        "Timestamp,Which of these clubs did you join this year?,Tell us about your project in a few words",
        '2024/03/0{N} 9:00:00 AM GMT+1,"{comma}",{B}',
    ),
    "a form with no dates": export(
        "Who are you?,Which clubs did you join?,What did you do", 'Ann,"{comma}",{B}'
    ),
    "codes": export(
        "Code of respondent,Clubs joined this last year,Report on the last project", "R{N},{semi},{B}"
    ),
    "Qualtrics' workbook": export(
        "StartDate,Q1,Q2", '2024-03-0{N} 10:00,"{comma}",{B}', "Start Date,Which clubs?,Tell us more"
    ),
    "older Qualtrics": export(
        "V1,Q1,Q2,V8,V9", "R_{N},{semi},{B},2014-03-0{N},1", "ResponseID,Clubs?,More,StartDate,Finished"
    ),
    "long names": export("Name of the person,Clubs that the person is in,Report", 'Ann,"{comma}",{B}'),
    "numbered names": export("v1,v2,v3", "R{N},{semi},{B}"),
    "no header": export("", "2024-03-0{N},{semi},{B}"),
}


@pytest.mark.parametrize("content", NAMED.values(), ids=NAMED)
def test_no_header_becomes_a_document_and_no_document_a_header(tmp_path, content):
    documents = read_rows(saved(tmp_path, content, "docs.csv"), label_column="2", text_column="3")
    assert summed_up(documents) == (LABELS, FIRST_WORDS["body"])


def test_a_question_names_the_columns_of_its_answers(tmp_path):
    content = export("Respondent ID,Clubs?,,More", "90{N},{L},{L2},{B}", ",first,second,Open-Ended Response")
    with messages(logging.INFO) as said:
        documents = read_rows(saved(tmp_path, content), label_column="Clubs?", text_column="More")
    assert summed_up(documents) == (LABELS, FIRST_WORDS["body"])
    assert "Skipped 1 extra header row." in said


def test_an_odd_first_document_is_no_header(tmp_path):
    content = "year,label,text\nin press,other,sea air\n" + export("", "202{N},{L},{B}")
    assert len(read_rows(saved(tmp_path, content))) == 5


@pytest.mark.parametrize("cells", ["A; B|C|D; E|F|G|H", "a|b|a|b|a|b", "|||||x"])
def test_a_column_called_id_may_hold_none(tmp_path, cells):
    path = saved(tmp_path, "ID,text\n" + "".join(f"{cell},sea\n" for cell in cells.split("|")))
    assert [row[0] for row in read_rows(path)] == list("123456")
    assert [row[0] for row in read_rows(path, id_column="ID")] == cells.split("|")


def test_flags_beside_other_labels(tmp_path, monkeypatch):
    content = "text,topic,urgent\nsea,fish,TRUE\nair,birds,FALSE\nsea,fish,\n"
    labels = [row[1] for row in read_rows(saved(tmp_path, content), label_column=("topic", "urgent"))]
    assert labels == [["fish", "urgent"], ["birds"], ["fish"]]
    assert [row[1] for row in read_rows(saved(tmp_path, content), label_column="urgent")] == [
        ["TRUE"],
        ["FALSE"],
        [],
    ]
    monkeypatch.setattr(rows, "FIRST_ROWS", 2)
    with pytest.raises(PldaError, match=r"line 5: in 'urgent'.*'maybe'"):
        read_rows(saved(tmp_path, content + "air,birds,maybe\n"), label_column=("topic", "urgent"))


def test_a_key_that_comes_late_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(objects, "_FIRST_OBJECTS", 2)
    content = '{"text": "sea"}\n' * 3 + '{"labels": ["aa"], "text": "air", "id": "x"}\n{"text": "sea"}\n'
    assert [row[:2] for row in read_rows(saved(tmp_path, content))][2:] == [
        ("3", []),
        ("x", ["aa"]),
        ("5", []),
    ]


def test_the_plan_is_stated(tmp_path):
    paths = [saved(tmp_path, USUAL["Zendesk"], "a.csv"), saved(tmp_path, USUAL["Zendesk"], "b.csv")]
    with messages(logging.INFO) as said:
        read_rows(*paths)
    assert said[:2] == [
        f"Read {paths[0]} and 1 other input as CSV: ids from 'Id'; text from 'Subject' and 'Description'; "
        "labels from 'Tags', split at white space.",
        "Columns not read: 'Status'.",
    ]


def read_for_model(folder, training, content, **options):
    corpus = read_corpus([saved(folder, training, "old.csv")], ReadOptions(**options))
    plan = json.loads(json.dumps(corpus.reading))
    with messages() as said:
        documents = read_corpus([saved(folder, content)], ReadOptions().for_model(plan, corpus.label_names))
    assert not said
    return rows_of(documents)


def test_a_model_remembers_its_columns_and_separator(tmp_path):
    training = "key,story,shelf\nk1,sea,a/b\n"
    options = {"id_column": "key", "text_column": "story", "label_column": "shelf", "label_separator": "/"}
    for content, expected in [
        ("Shelf,text,Story,key\nc/d,note,air,k2\n", ("k2", ["c", "d"], ["air"])),
        ('{"story": "air"}', ("1", [], ["air"])),
        ("story\nair\n", ("1", [], ["air"])),
        ("id,label,text\nd1,a,air\n", ("d1", ["a"], ["air"])),
        ("d1\ta b\tair\n", ("d1", ["a", "b"], ["air"])),
    ]:
        assert read_for_model(tmp_path, training, content, **options) == [expected]


def test_numbered_columns_are_remembered_only_for_their_like(tmp_path):
    training, options = export("", "{B}\t{L}\t{N}"), {"text_column": "1", "label_column": "2"}
    for content in training, export("", "d{N}\t{L}\t{B}"):
        assert summed_up(read_for_model(tmp_path, training, content, **options)) == (
            CLASSES,
            FIRST_WORDS["body"],
        )


def test_numbers_are_not_remembered_for_a_table_with_names(tmp_path):
    for training, options in [("sea air\taa\tx\n", {"text_column": "1"}), (",text\n0,sea\n", {})]:
        assert read_for_model(tmp_path, training, "year,text\n2020,air\n", **options) == [("1", [], ["air"])]


def test_an_earlier_input_is_evidence_for_a_later_one(tmp_path):
    first = saved(tmp_path, "label,text\naa,sea\nbb,air\n", "a.csv")
    assert read_rows(first, saved(tmp_path, "label,text\naa bb,sea\n"))[2][1] == ["aa", "bb"]


def test_an_object_with_no_text_is_pointed_out(tmp_path):
    with messages() as said:
        assert len(read_rows(saved(tmp_path, '{"text": "sea"}\n{"story": "air"}\n'))) == 2
    assert "line 2: the object has no text" in said[0]


def test_one_remembered_column_of_flags_is_still_a_name(tmp_path):
    assert read_for_model(tmp_path, USUAL["flags"], "title,abstract,sky\nsea,air,1\n")[0][1] == ["sky"]


@pytest.mark.parametrize(
    ("known", "cell", "labels"),
    [
        ("Home/and/Garden", "Home and Garden", ["Home", "and", "Garden"]),
        ("a;b/c", "a;b", ["a;b"]),
        ("NA/garden", "NA", ["NA"]),
        ("Night Sky/Food", "Night Sky", ["Night Sky"]),
    ],
)
def test_a_model_with_no_plan_gets_its_own_labels_back(tmp_path, known, cell, labels):
    options = ReadOptions().for_model({}, known.split("/"))
    for content in f"id,label,text\nd1,{cell},sea\n", f"d1\t{cell}\tsea\n":
        assert rows_of(read_corpus([saved(tmp_path, content)], options))[0][1] == labels


def test_a_model_takes_the_column_that_has_its_labels(tmp_path):
    path = saved(tmp_path, "text,category,tags\nsea,fish,blue\n")
    for known, labels in (["blue"], ["blue"]), (["red"], []):
        assert rows_of(read_corpus([path], ReadOptions().for_model({}, known)))[0][1] == labels


NO_LABELS = [[]] * 4
# For each file, the labels that each piece of advice in its refusal leads to, in order.
ADVICE = {
    "two label columns": (
        export("text,tags,class", "{B},{semi},x"),
        [LABELS, [[*x, "x"] for x in LABELS], NO_LABELS],
    ),
    "two bodies": (export("body,content,tags", "{B},{T},{semi}"), [LABELS]),
    "unusual text": (export("Nr,Der Inhalt,tags", "{N},{B},{semi}"), [LABELS]),
    "a title beside unusual text": (export("title,plot,tags", "{T},{B},{semi}"), [LABELS]),
    "two nameless columns": (export("", "{L}\t{B}"), [NO_LABELS, CLASSES]),
    "text before its label": (export("", "{B}\t{L}"), [NO_LABELS, CLASSES]),
    "class, title and text": (export("", "{garden}\t{T}\t{B}"), [[["1"], ["0"], ["0"], ["1"]]]),
    "five nameless columns": (export("", "{N}\t{L}\t2020-0{N}\t{T}\t{B}"), [CLASSES]),
    "doubtful spaces": (export("label,text", "{space},{B}"), [LABELS, [[" ".join(x)] for x in LABELS]]),
    "MALLET's lines": (export("", "d{N} {L} {B}"), [CLASSES, NO_LABELS]),
    "prose": (export("", "{B}"), [NO_LABELS]),
    "an open quote": (export("label,text", '{L},"{B}'), [CLASSES]),
    "an inner key": (export("", '{{"tags": {json}, "body": {{"type": "doc", "plain": "{B}"}}}}'), [LABELS]),
    "another encoding": (export("label,text", "{L},{B} café").encode("cp1252"), [CLASSES]),
    "UTF-16": (export("label,text", "{L},{B}").encode("utf-16-le"), [CLASSES]),
}
OPTION = r"""--(?:no-\w+|[a-z-]+ (?:'[^']*'|[^\s,;]+))"""


def imported(path, *options):
    output = path.with_name("docs.corpus")
    result = CliRunner().invoke(plda, ["import", "-i", str(path), "-o", str(output), *options])
    return result.stderr if result.exit_code else read_rows(output)


def pieces_of_advice(message):
    return [shlex.split(piece) for piece in re.findall(rf"{OPTION}(?: {OPTION})*", message)]


@pytest.mark.parametrize(("content", "results"), ADVICE.values(), ids=ADVICE)
def test_advice_works(tmp_path, content, results):
    path = saved(tmp_path, content)
    advice = [piece for piece in pieces_of_advice(imported(path)) if piece != ["--no-header"]]
    for options, labels in zip(advice, results, strict=True):
        documents = imported(path, *options)
        assert [row[1] for row in documents] == labels, options
        assert all(word in row[2] for word, row in zip(FIRST_WORDS["body"], documents, strict=True))


def test_advice_on_a_line_that_only_looks_like_a_header(tmp_path):
    path = saved(tmp_path, "intro\tnews\thello\n" + export("", "d{N}\t{L}\t{B}"))
    assert len(imported(path, *pieces_of_advice(imported(path))[-1])) == 5


def test_advice_on_a_stray_value_among_flags(tmp_path):
    path, columns = (
        saved(tmp_path, "text,a,b\nsea,1,0\nair,0,1\nsea,9,1\n"),
        ["--label-column=a", "--label-column=b"],
    )
    as_missing, as_labels = pieces_of_advice(imported(path, *columns))
    assert [row[1] for row in imported(path, *columns, *as_missing)] == [["a"], ["b"], ["b"]]
    assert imported(path, *columns, *as_labels)[2][1] == ["9", "b"]


@pytest.mark.skipif(not shutil.which("perl"), reason="needs Perl")
def test_advice_on_labels_in_square_brackets(tmp_path):
    path = saved(tmp_path, export("", "[{space}] {B}"))
    (command,) = re.findall("`(.*)`", imported(path))
    path.write_bytes(subprocess.check_output(shlex.split(command), input=path.read_bytes()))
    assert summed_up(imported(path)) == (LABELS, FIRST_WORDS["body"])
