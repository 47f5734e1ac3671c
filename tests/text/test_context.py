"""What a corpus keeps besides its tokens, and that it stays in step with them."""

import numpy as np
import pytest

from plda_cli.core.corpus import LINK_TEXTS
from plda_cli.formats.documents import ReadOptions, corpus_of_texts
from plda_cli.text.vocabulary import keeping_words
from tests.text.scanning import contexts_of


def phrases(corpus):
    links = (LINK_TEXTS[link] for link in corpus.context.links)
    pairs = zip(links, corpus.words, strict=True)
    return "".join(("|" if link is None else link) + corpus.vocabulary[word] for link, word in pairs)[1:]


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        ("large  language\nmodel, small model", "large language model|small model"),
        ("title\r\n\r\nbody text", "title|body text"),
        ("rate of change 5 times", "rate|change|times"),
        ("fine-tuning works - mostly", "fine-tuning works|mostly"),
        ("gives state-of-the-art results", "gives|state|art|results"),
        ("Ann's garden <b>raised</b> beds<p>soil https://x.org rain", "ann|garden raised beds|soil|rain"),
        ("学习语言 模型", "学习语言 模型"),
    ],
)
def test_links(text, runs):
    assert phrases(corpus_of_texts([text])) == runs


@pytest.mark.parametrize(
    ("text", "negations"),
    [
        ("I am not happy", [1]),
        ("I am happy", [0]),
        ("don’t think it is a very good idea today", [1, 2, 3, 0]),
        ("no, happy", [0]),
        ("not bad! good", [1, 0]),
        ("Der Garten ist nicht schön und das Haus, Hof", [0, 1, 2, 0]),
    ],
)
def test_negations(text, negations):
    assert corpus_of_texts([text]).context.negations.tolist() == negations


def test_nothing_reaches_into_the_next_document():
    assert corpus_of_texts(["not warm", " soil"]).context.marks.tolist() == [4, 0]


def test_stop_words_and_signs():
    corpus = corpus_of_texts(["I'm not happy?! 😂 5", "", "The end"])
    assert [stops for _, stops in contexts_of(corpus)] == [["i", "not", "?", "!", "😂"], [], ["the"]]
    assert corpus.vocabulary == ["happy", "end"]


def test_a_pattern_gives_the_same_context():
    texts = ["I am not happy, large language model", "fine-tuning of models"]
    by_pattern = corpus_of_texts(texts, options=ReadOptions(token_regex=r"\w+"))
    assert contexts_of(by_pattern) == contexts_of(corpus_of_texts(texts))


def test_selecting_and_pruning_keep_it_in_step():
    corpus = corpus_of_texts(["the warm damp soil", "not cold rain"])
    assert contexts_of(corpus.select([1, 0, 1])) == [contexts_of(corpus)[row] for row in (1, 0, 1)]
    kept = np.array([word != "damp" for word in corpus.vocabulary])
    for pruned in keeping_words(corpus, kept), corpus.keeping_tokens(kept[corpus.words]):
        assert phrases(pruned) == "warm|soil|cold rain"
        assert pruned.context.negations.tolist() == [0, 0, 1, 2] and pruned.lengths.tolist() == [2, 2]
