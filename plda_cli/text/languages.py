"""Tells the language of some texts by the stop list that covers most of their words."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from plda_cli.text.lexicon import Names, TokenLexicon
from plda_cli.text.orthography import Orthography
from plda_cli.text.stoplists import own_languages, stoplist
from plda_cli.text.tokenize import Tokenizer

# Enough of the first documents, and of each, that a few strays or one long text cannot decide.
SAMPLE_DOCUMENTS, SAMPLE_CHARACTERS, _CHARACTERS_EACH = 500, 100_000, 20_000

# Function words are a fifth to a half of prose, while the lists of unrelated languages in the same script
# cover a few percent. Another script is evidence in itself.
_LEAST_SHARE_IN_LATIN, _LEAST_SHARE = 0.1, 0.03
_SURELY_ENGLISH = 0.3  # no other list covers this much of English, nor English's of another language
_LEAST_WORDS = 3  # different ones, that English does not have


def sample_size(text: str) -> int:
    return min(len(text), _CHARACTERS_EACH)


def told_language(texts: Sequence[str]) -> str:
    """English when in doubt."""
    counts = _word_counts([text[:_CHARACTERS_EACH] for text in texts])
    total, english = counts.total(), counts.keys() & stoplist("english")
    best, most = "english", sum(counts[word] for word in english)
    if most >= _SURELY_ENGLISH * total:
        return best
    for language in own_languages():
        found = counts.keys() & Orthography(clean=True).listed(stoplist(language))
        covered = sum(counts[word] for word in found)
        least = _LEAST_SHARE_IN_LATIN if any(map(str.isascii, found)) else _LEAST_SHARE
        if covered > most and covered >= least * total and len(found - english) >= _LEAST_WORDS:
            best, most = language, covered
    return best


def _word_counts(texts: list[str]) -> Counter[str]:
    tokenizer, names = Tokenizer.build(), Names()
    page = tokenizer.page(texts)
    lexicon = TokenLexicon(names, tokenizer)
    words, _ = lexicon.resolve(page.number(lexicon.forms))
    return Counter(dict(zip(names.strings, np.bincount(words).tolist(), strict=True)))
