import base64
import binascii
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plda_cli.formats.documents import corpus_of_texts
from plda_cli.text.tokenize import Tokenizer
from tests.text.scanning import ENGLISH, scanned, tokens_by

NOISE = random.Random(1).randbytes(450)
UUENCODED = b"".join(binascii.b2a_uu(NOISE[at : at + 45], backtick=True) for at in range(0, 450, 45)).decode()

DEBRIS = [
    ("soil https://t.co/aB0?x=1&amp;y=two#top. Rain", "soil rain"),
    ("[notes](http://example.org/a_(b)_c) rain seeHTTPS://example.org/x", "notes rain see"),
    ("www.example.org/page pic.twitter.com/AbC12 doi:10.1016/j.soil.2020 rain", "rain"),
    ("详见https://example.org/x文档", "详 见 文 档"),
    ("write mailto:first.last+tag@mail.example.co.uk, RT @club: hello", "write club hello"),
    ('<p class="a > b">Soil</p><p>rain<br/>wind<!-- <b>note</b> --></p>', "soil rain wind"),
    ("<SCRIPT>if (a<b) run('</p>')</SCRIPT><style>p {color: red}</style>rain", "rain"),
    ("<b>M</b>ulch H<sub>2</sub>O <jats:p>rain</jats:p><font size=2>wind", "mulch h2o rain wind"),
    ("caf&eacute; don&#39;t it&#146;s &#x6C34; R&amp;D soil&nbsp;rain &#0;&#xD800;", "café 水 r&d soil rain"),
    ("&lt;p&gt;soil &amp;amp; rain&lt;/p&gt;", "soil rain"),
    ("<p>use &lt;vector&gt; or &lt;/body&gt;</p>", "use vector body"),
    (r"$\mathbb{R}^n$ \citep[p.~3]{ab12} \begin{align}\frac{1}{\epsilon}\end{align} cost", "cost"),
    (
        r"\textbf{M}ulti {\bf A}gent \emph{soil \textit{rain}} \href{x.y}{notes}",
        "multi agent soil rain notes",
    ),
    (
        r"Schr\"{o}dinger Poincar\'e Erd\H{o}s G{\"o}del Fran\c{c}ois Gau{\ss}",
        "schrödinger poincaré erdős gödel françois gauß",
    ),
    (r"$k$-means {B}ayesian R\&D our \method wins, Smith et al. say", "k-means bayesian r&d wins smith say"),
    (r"soil_x000D_rain Good.\n\nWind\nsnow caf\u00e9 don\'t \"about\"", "soil rain good wind snow café"),
    ("[No abstract available]", ""),
    ("Soil\n\nNo abstract available.", "soil"),
    ("[deleted] [NAME] soil [Formula: see text] rain (ABSTRACT TRUNCATED AT 250 WORDS)", "soil rain"),
    ("Soil. © 2020 Example Press B.V. and Sons. All rights reserved.", "soil"),
    ("Soil. Copyright (C) 2019 by the authors. Licensee Example, Basel.", "soil"),
    ("Soil. &copy; 2020 Example Press", "soil"),
    ("© 2019 Example Ltd Compost warms beds. Rain helps.", "compost warms beds rain helps"),
    ("Title\n\n© 2019 IEEE. Compost warms. Rain helps.", "title compost warms rain helps"),
    ("Soil. © 2020 Ann Example. We then walked for hours in heavy rain.", "soil walked hours heavy rain"),
    (
        "agri-\r\n  cultural AGRI-\nCULTURAL обсерва-\nтория Gar¬\nten",
        "agricultural agricultural обсерватория garten",
    ),
    ("well-\nknown Anglo-\nSaxon rain-\nand wind", "well known anglo saxon rain wind"),
    (
        "licence *** START OF THIS PROJECT GUTENBERG EBOOK A\nTITLE *** soil\nEnd of Project Gutenberg's A "
        "donations *** START OF THE PROJECT GUTENBERG B *** rain *** END OF THE PROJECT GUTENBERG B",
        "soil rain",
    ),
    (f"soil\n{UUENCODED}rain", "soil rain"),
    (f"soil\n{base64.encodebytes(NOISE[:399]).decode()}rain", "soil rain"),
]
NAMES = [
    ("C++ C# F# g++ C++11 i++ issue#5", "c++ c# f# g++ c++ issue"),
    (
        "GPT-4 GPT\u20114o gpt-3.5 H-1B I-94 COVID-19's Llama-3-8B",
        "gpt-4 gpt-4o gpt-3.5 h-1b i-94 covid-19 llama-3-8b",
    ),
    (
        "k-means top-k β-catenin 3-D pre-trained non-linear",
        "k-means top-k β-catenin 3-d pre-trained non-linear",
    ),
    ("U.S. e.g. AT&T Node.js amazon.com 1.5B", "u.s at&t node.js amazon.com 1.5b"),
    (
        "long-running one-of-a-kind 10-year mid-1987 text-to-3D great-I",
        "long running kind year mid text 3d great",
    ),
]
TEXT = [
    "x<y and bright>faint",
    "left<b and width>height",
    "vector<int> and <Acme Corp> and <grin>",
    r"C:\Users\ann\notes dwindling\band",
    "profit/loss 10.2500/share pass@top",
    "Copyright law changed. (c) 2000 units were sold. The © symbol",
    "No abstract idea survives. [CLS] token",
    "salt&pepper; <!-- never closed",
    "ACGT" * 30,
]


@pytest.mark.parametrize(("text", "tokens"), DEBRIS + NAMES)
def test_clean_words(text, tokens):
    assert scanned(ENGLISH, [text]) == [ENGLISH.tokens(text)] == [tokens.split()]


@pytest.mark.parametrize("text", TEXT)
def test_what_only_looks_like_debris_stays(text):
    assert tokens_by(text) == tokens_by(text, no_clean=True)


def test_cleaning_can_be_turned_off():
    text = "<em>GPT-4</em> https://t.co"
    assert tokens_by(text, no_clean=True) == "em gpt em https co"
    assert tokens_by(text, token_regex=r"\S+") == text.lower()


def test_each_kind_is_counted():
    text = r"<p>a@b.org http://b.org &amp; \emph{x} [deleted] agri-" + "\ncultural</p>"
    assert corpus_of_texts([text], keep_text=True).removed[:7] == (
        "1 link",
        "1 e-mail address",
        "2 HTML tags",
        "1 HTML entity",
        "1 LaTeX command",
        "1 placeholder",
        "1 word broken at a line's end",
    )


def test_spans_point_past_the_debris():
    pieces = [
        "caf&eacute;",
        r"Schr\"{o}dinger",
        "agri-\ncultural",
        "M</b>ulch",
        "GPT-4",
        "caf&amp;eacute;",
        "野菜",
    ]
    text = "😀 <b>" + " https://example.org/é e\u0301 ".join(pieces)
    assert [text[start:end] for _, start, end in ENGLISH.spans(text)] == pieces


def pieces_of(text):
    return [
        text[start : start + size] for size in (3, 11, 40) for start in range(0, min(len(text), 200), size)
    ]


FRAGMENTS = [piece for text, _ in DEBRIS + NAMES for piece in pieces_of(text)] + ["\0", "e\u0301", "\n"]


@settings(max_examples=400)
@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), max_size=3))
def test_any_debris_leaves_tokens_in_order_within_their_own_text(texts):
    spans = list(map(ENGLISH.spans, texts))
    assert scanned(ENGLISH, texts) == [[token for token, _, _ in own] for own in spans]
    assert ENGLISH.places(texts).tolist() == [[start, end] for own in spans for _, start, end in own]
    for text, own in zip(texts, spans, strict=True):
        assert all(0 <= start < end <= len(text) for _, start, end in own)
        assert [start for _, start, _ in own] == sorted(start for _, start, _ in own)


@pytest.mark.parametrize(
    "unit", ["<a x='", "<!--", "<script>", "\\cite{", "[formula: see", "© 2020 ", "a.", "a@", "{\\"]
)
def test_unclosed_markup_is_not_searched_again_and_again(unit):
    """At a million repeats, time that grew with the square would be hours."""
    assert len(scanned(Tokenizer.build(), [unit * 1_000_000 + " soil"])) == 1


def test_colour_codes_go():
    assert Tokenizer.build().tokens("\x1b[1;32mbuild\x1b[0m \x1b[Kfailed \x1b[") == ["build", "failed"]
