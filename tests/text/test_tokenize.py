import sys
import unicodedata

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st
from icu4py.breakers import WordBreaker

from plda_cli._kernels import scan
from plda_cli.core.errors import PldaError
from plda_cli.text.stoplists import stoplist
from plda_cli.text.tokenize import Tokenizer
from plda_cli.text.words import LETTER, MARK, UNSPACED, UNSPACED_LETTER, composed, kind_of
from tests.formats.reading import messages
from tests.text.scanning import ENGLISH, scanned

UNCLEANED = Tokenizer({"rules": 1, "stopwords": stoplist("english")})
MALLET = Tokenizer.build(pattern=r"\p{L}[\p{L}\p{P}]+\p{L}", stopwords=["the"])
TOKENIZERS = [
    ENGLISH,
    MALLET,
    Tokenizer.build(lowercase=False, stopwords=["'s", "l'", "É"]),
    Tokenizer.build(pattern=r"(\S)(\S*)|", lowercase=False, stop_patterns=[r"\d+"]),
    Tokenizer.build(pattern=r"\S+"),
]
AWKWARD = [
    *"\x1c\x85\u00a0\u180e\u2028\u3000",
    *" \n'’_-.1٣aZsİΣßéǅ=ﬁＡｶﾞ漢かー한ก😀𝐀\u0301\u0338\u093f\u3099\u200c\u00ad\u0387\u1161",
    *["The", "l'", "'s", "野菜を食べる", "A run of plain ASCII, [09] @AZ` az{ /:", "x" * 17],
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(codec="utf-8"), max_size=30).map("".join)


def released_words(text):
    """The first rules for words, written as a pattern, with ICU through its Python binding."""
    letter, joiner = r"\p{L}\p{Nd}", "'’_\u00b7\u0387\u05f3\u05f4\u00ad\u200c\u200d\u2060"
    parts = regex.split(rf"(?V1)({UNSPACED_LETTER}[{UNSPACED_LETTER}\p{{M}}]*+)", composed(text))
    parts[1::2] = [" ".join(WordBreaker(run, "und")) for run in parts[1::2]]
    word = rf"[{letter}][{letter}\p{{M}}]*+(?:[{joiner}][{letter}\p{{M}}]++)*+"
    return [
        token for token in UNCLEANED.spell(regex.findall(word, " ".join(parts)))[0] if isinstance(token, str)
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The ox's yoke isn’t O'Brien's 'own' idea", "ox yoke o'brien idea"),
        ("state-of-the-art new_york __init__ x-ray", "state art new_york init x-ray"),
        ("COVID19 in 2020: 3D, 1,000.5 and ٣٤", "covid19 3d"),
        ("ﬁne hy\u00adphen ＮＨＫ", "fine hyphen nhk"),
        ("İSTANBUL I\u0307zmir ΟΔΟΣ Я м'ясо col·legi", "istanbul izmir οδος м'ясо col·legi"),
        ("می\u200cخواهم न हिन्दी। 물 צה״ל", "می\u200cخواهم न हिन्दी 물 צה״ל"),
        ("我们学习Python语言", "我们 学习 python 语言"),
        ("ฉันดื่มน้ำ", "ฉัน ดื่ม น้ำ"),
    ],
)
def test_default_words(text, tokens):
    assert scanned(ENGLISH, [text]) == [ENGLISH.tokens(text)] == [tokens.split()]


def test_patterns_and_case():
    assert MALLET.tokens("THE e-mail, foo,bar ox covid19") == ["e-mail", "foo,bar", "covid"]
    assert TOKENIZERS[2].tokens("L'Eau é JOHN'S") == ["Eau", "JOHN"]
    assert TOKENIZERS[3].tokens("A 12 b2") == ["A", "b2"]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@settings(max_examples=150)
@given(st.lists(texts, max_size=3))
def test_batches_and_spans_have_the_same_tokens(tokenizer, documents):
    assert scanned(tokenizer, documents) == [tokenizer.tokens(text) for text in documents]


@settings(max_examples=300)
@given(texts)
def test_scanner_finds_what_the_pattern_finds(text):
    assert scanned(UNCLEANED, [text]) == [released_words(text)]


def test_scanner_agrees_on_every_common_character():
    codes = [*range(0x3400), *range(0xFB00, 0x10000)]
    text = " ".join(f"{chr(code)}ab{chr(code)}c" for code in codes)
    assert scanned(UNCLEANED, [text]) == [released_words(text)]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(texts)
def test_both_spellings_of_an_accent_are_one_word(tokenizer, text):
    composed, decomposed = scanned(tokenizer, [unicodedata.normalize(form, text) for form in ("NFC", "NFD")])
    assert composed == decomposed


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(texts)
def test_spans_lie_in_order_within_the_text(tokenizer, text):
    spans = tokenizer.spans(text)
    assert all(0 <= start < end <= len(text) for _, start, end in spans)
    assert [start for _, start, _ in spans] == sorted(start for _, start, _ in spans)


@pytest.mark.parametrize("tokenizer", [ENGLISH, MALLET])
def test_spans_point_into_the_original_text(tokenizer):
    text = "😀 The İzmir Cafe\u0301, cre\u0300me \u1112\u1161\u11ab글날 soil"
    found = [text[start:end] for _, start, end in tokenizer.spans(text)]
    assert found == ["İzmir", "Cafe\u0301", "cre\u0300me", "\u1112\u1161\u11ab글날", "soil"]


@given(st.lists(st.lists(st.text("aé\0", min_size=1) | st.text("ab", min_size=15, max_size=40))))
def test_strings_are_numbered_like_a_dict(rows):
    rows = [*rows, [f"a_long_shared_beginning_{number % 700}" for number in range(1000)]]
    distinct = {}
    expected = [distinct.setdefault(item, len(distinct)) for row in rows for item in row]
    strings = scan.Strings()
    for numbers, _ in strings.number_lists(rows), strings.number_items(map("  ".join, rows)):
        assert memoryview(numbers).cast("i").tolist() == expected
    assert strings.since(0) == list(distinct)


def test_icu_is_needed_only_for_text_without_spaces(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    assert scanned(Tokenizer.build(), ["café किसान"]) == [["café", "किसान"]]
    with pytest.raises(PldaError, match="pip install icu4py"):
        scanned(Tokenizer.build(), ["野菜"])


def test_splitting_that_may_differ_is_never_silent():
    older = Tokenizer(ENGLISH.settings | {"splitter": "icu4py-0.1"})
    with messages() as said:
        older.tokens("café")
        assert not said
        older.tokens("野菜")
        Tokenizer.build(pattern=r"\w+").tokens("港の近くの駅で電車を降りました")
    assert "icu4py-0.1" in said[0] and "unsplit" in said[1]


@pytest.mark.parametrize("change", [{"rules": 3}, {"new": 1}, {"stopwords": 3}, {"pattern": "("}])
def test_unknown_or_damaged_settings_are_refused(change):
    with pytest.raises(PldaError):
        Tokenizer(ENGLISH.settings | change)


def test_kinds_of_characters_are_those_of_the_patterns():
    kinds = {UNSPACED: f"(?V1){UNSPACED_LETTER}", LETTER: r"[\p{L}\p{Nd}]", MARK: r"\p{M}"}
    patterns = {kind: regex.compile(pattern) for kind, pattern in kinds.items()}
    for character in map(chr, [*range(0x3200), *range(0x3200, 0x32000, 7)]):
        expected = next((kind for kind, pattern in patterns.items() if pattern.match(character)), None)
        assert expected == (kind_of(character) if kind_of(character) in kinds else None)
