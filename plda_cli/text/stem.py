"""Snowball's stemmers."""

from typing import Any

from plda_cli.core.errors import UsageError
from plda_cli.core.parameters import spelled


def stems_of(words: list[str], language: str | None) -> list[str]:
    """The stem of each word; with no language, the words themselves."""
    if language is None:
        return words
    import Stemmer

    if language not in Stemmer.algorithms():
        raise UsageError(
            f"{spelled('stem')} knows no {language!r}; choose from {', '.join(Stemmer.algorithms())}"
        )
    stems = Stemmer.Stemmer(language, 0).stemWords(words)
    return [stem or word for stem, word in zip(stems, words, strict=True)]


def stemmer_for(tokenizer: dict[str, Any]) -> str | None:
    """The text's language (English if unset), if Snowball has it."""
    import Stemmer

    language = tokenizer.get("language") or "english"
    return language if language in Stemmer.algorithms() else None
