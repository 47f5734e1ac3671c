"""Tells which words are forms of one word, so that a list shows only one of them."""

from typing import Any

from plda_cli.text.stem import stemmer_for, stems_of


def roots_of(words: list[str], tokenizer: dict[str, Any]) -> list[str]:
    """Forms of a word get the same root, where Snowball knows the language (English if unset)."""
    language = stemmer_for(tokenizer)
    words = [word.lower().replace("-", "") for word in words]  # pre-training is pretraining
    stems = stems_of(words, language)
    if language != "english":
        return stems
    # Snowball leaves the plurals of abbreviations alone: llms, gpus.
    return [
        stem[:-1] if len(stem) > 3 and stem[-1] == "s" and set(stem).isdisjoint("aeio") else stem
        for stem in stems
    ]
