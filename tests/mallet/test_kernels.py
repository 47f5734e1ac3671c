"""The compiled parts, against plain definitions."""

from decimal import Decimal
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from plda_cli._kernels import scan
from plda_cli.core.layout import Layout
from plda_cli.core.model import COUNT_UNIT, Topics
from plda_cli.core.sample import sampler_maker
from plda_cli.core.sparse import SparseRows
from plda_cli.formats.mallet.spelling import double
from plda_cli.infer.matching import Documents
from plda_cli.infer.sampling import FixedTopics
from plda_cli.text import mallet
from plda_cli.text.tokenize import Tokenizer

COUNTS, ALPHA, BETA = np.array([[5, 0, 1], [0, 3, 0], [1, 1, 4]]), np.array([0.2, 0.5, 0.1]), 0.4
TOPICS = Topics(Layout([], np.array([3])), SparseRows.from_dense(COUNTS * COUNT_UNIT), ALPHA, BETA)
PHI = (COUNTS + BETA) / (COUNTS + BETA).sum(axis=0)
WORDS = [0, 1, 2, 0]


def copies(number):
    words, offsets = np.array(WORDS * number, np.int32), np.arange(number + 1) * len(WORDS)
    return Documents(words, offsets, words[:0], offsets * 0)


def enumerated(words):
    """The probability of the words, and their expected tokens in each topic."""
    total, expected = 0, np.zeros(3)
    for topics in product(range(3), repeat=len(words)):
        joint, counts = 1, np.zeros(3)
        for word, topic in zip(words, topics, strict=True):
            joint *= PHI[word, topic] * (counts + ALPHA)[topic] / (counts + ALPHA).sum()
            counts[topic] += 1
        total, expected = total + joint, expected + joint * counts
    return total, expected / total


def test_inferred_shares_are_the_posterior_mean():
    [(shares, _)] = FixedTopics(TOPICS, 1, 1).shares(copies(1), 200_000, 10, 1)
    assert shares[0] == pytest.approx((enumerated(WORDS)[1] + ALPHA) / (4 + ALPHA.sum()), abs=0.005)


def test_left_to_right_is_the_mean_over_forward_draws():
    paths, expected = [(1, np.zeros(3))], []
    for word in WORDS:
        steps = [
            (chance, counts, PHI[word] * (counts + ALPHA) / (counts + ALPHA).sum())
            for chance, counts in paths
        ]
        expected.append(sum(chance * weights.sum() for chance, _, weights in steps))
        paths = [
            (chance * weights[topic] / weights.sum(), counts + np.eye(3)[topic])
            for chance, counts, weights in steps
            for topic in range(3)
        ]
    [scores] = FixedTopics(TOPICS, 1, 1).log_probabilities(copies(1), 200_000, resample=False)
    assert scores == pytest.approx(np.log(expected), abs=0.005)


def test_resampling_nears_the_exact_likelihood():
    [scores] = FixedTopics(TOPICS, 1, 1).log_probabilities(copies(1), 200_000, resample=True)
    assert scores.sum() == pytest.approx(np.log(enumerated(WORDS)[0]), abs=0.03)


def test_threads_change_no_result():
    results = [
        np.vstack([shares for shares, _ in FixedTopics(TOPICS, 1, n).shares(copies(20_000), 3, 0, 1)])
        for n in (1, 3)
    ]
    assert np.array_equal(*results)


def test_draws_follow_shares_and_words():
    words, drawn = np.zeros(100_000, np.int32), np.empty(100_000, np.int32)
    shares = np.array([0, 2]), np.array([1, 2], np.int32), np.array([0.7, 0.3])
    sampler_maker(TOPICS, 1)(0).draw_from_shares(words, np.array([0, len(words)]), 0, *shares, drawn)
    weights = PHI[0] * [0, 0.7, 0.3]
    assert np.bincount(drawn) / len(words) == pytest.approx(weights / weights.sum(), abs=0.005)


@given(st.floats(allow_nan=False, allow_infinity=False) | st.floats(0, 0.01))
@example(1e7)
@example(1e-3)
@example(-1e-4)
def test_java_doubles(value):
    expected = repr(value)
    if value and not 1e-3 <= abs(value) < 1e7:
        digits, exponent = f"{Decimal(expected).normalize():E}".split("E")
        expected = f"{digits}{'' if '.' in digits else '.0'}E{int(exponent)}"
    assert double(value) == expected


@given(
    st.text("aZİé𝒜-,'_ \t\n\u00a0\u03011\\", max_size=30),
    st.sampled_from([mallet.TOKEN_PATTERN, r"\S+", r"\p{L}+"]),
)
def test_compiled_patterns_find_what_the_expressions_do(text, pattern):
    tokenizer, forms = Tokenizer(mallet.settings(pattern)), scan.Strings()
    numbers, offsets = tokenizer.page([text]).number(forms)
    found = [forms.since(0)[number] for number in np.frombuffer(numbers, np.int32)[: offsets[-1]]]
    assert found == tokenizer.tokens(text)


def test_tokens_point_into_the_text_as_given():
    text = "To: you\n\n<b>İzmir</b> and  New, York caf&eacute; end"
    rules = [mallet.phrase_rules(["new york"], delete=False), mallet.phrase_rules(["and"], delete=True)]
    spans = Tokenizer(mallet.settings(phrases=rules, skip_header=True, skip_html=True)).spans(text)
    assert [(token, text[start:end]) for token, start, end in spans] == [
        *(("zmir", "zmir"), ("new_york", "New, York"), ("café", "caf&eacute;"), ("end", "end"))
    ]
