"""A tokeniser's settings, which travel with the corpus and the model: see docs/corpus-format.md."""

from collections.abc import Mapping
from typing import Any

from plda_cli.core.errors import PldaError
from plda_cli.text import java_patterns, mallet, stoplists, words
from plda_cli.text.orthography import Orthography

RULES = 2  # the first knew no language, cleaning or context

# What a setting is when it is left out.
DEFAULTS: dict[str, Any] = {
    "rules": 1,
    "language": "english",
    "language_told": False,  # from the text, as nobody named it
    "clean": False,
    "pattern": None,
    "lowercase": True,
    "splitter": None,
    "stop_patterns": [],
    "stopwords": [],
    "negations": [],
    "mallet": None,  # else patterns are Java's, and text is prepared as MALLET does it
    "label_lists": False,
}
_DECIDE_NO_TOKEN = {"language_told", "splitter", "negations", "label_lists"}


def completed(
    settings: Mapping[str, Any], source: str | None = None, line: int | None = None
) -> dict[str, Any]:
    """With the defaults filled in. Refuses what is damaged or unknown, naming where it stands."""
    full = DEFAULTS | dict(settings)
    if full.keys() != DEFAULTS.keys() or full["rules"] not in range(1, RULES + 1):
        raise PldaError(
            "the tokeniser's settings come from a later version of plda; upgrade it", source, line
        )
    lists = full["stopwords"], full["stop_patterns"], full["negations"]
    if not (
        isinstance(full["pattern"], str | None)
        and all(isinstance(full[name], bool) for name in ("lowercase", "clean"))
        and full["language"] in list(stoplists.CODES)
        and (full["mallet"] is None or (full["pattern"] and mallet.are_sound(full["mallet"])))
        and all(isinstance(items, list) and all(isinstance(item, str) for item in items) for items in lists)
    ):
        raise PldaError("the tokeniser's settings are damaged; import the documents again", source, line)
    for pattern in filter(None, [full["pattern"], *full["stop_patterns"]]):
        if problem := pattern_problem(pattern, java=full["mallet"] is not None):
            raise PldaError(f"the pattern {pattern!r} {problem}", source, line)
    return full


def pattern_problem(pattern: str, java: bool = False) -> str | None:
    try:
        words.compiled(java_patterns.translated(pattern) if java else pattern)
    except Exception as error:  # besides its own error, regex raises ValueError, KeyError and others
        return f"is not a regular expression: {error}"
    return None


def has_context(settings: Mapping[str, Any]) -> bool:
    return bool(settings.get("rules", 1) != 1)


def context_vocabulary(settings: Mapping[str, Any]) -> list[str]:
    return list(dict.fromkeys([*completed(settings)["stopwords"], *words.SIGNS]))


def orthography_of(full: Mapping[str, Any]) -> Orthography:
    return Orthography(full["language"], full["clean"], full["pattern"] is not None)


def differences(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    """The settings in which two tokenisers were told to differ.

    What plda chose by itself is no difference: the version of its rules, and a language told from the text.
    """
    old, new = DEFAULTS | dict(first), DEFAULTS | dict(second)
    names = {name for name in {*old, *new} - _DECIDE_NO_TOKEN if old.get(name) != new.get(name)}
    if not names:
        return []
    old, new = sorted([completed(old), completed(new)], key=lambda full: full["rules"])
    if "rules" in names or ("language" in names and (old["language_told"] or new["language_told"])):
        names -= {"rules", "language", "clean"} if "rules" in names else {"language"}
        if "stopwords" in names and _differ_in_built_in_words(old, new):
            names.remove("stopwords")
    return sorted(names)


def _differ_in_built_in_words(old: dict[str, Any], new: dict[str, Any]) -> bool:
    def built_in(full: dict[str, Any]) -> set[str]:
        return set(orthography_of(full).listed(stoplists.stoplist(full["language"], full["clean"])))

    choices = [built_in(old)]
    if old["rules"] == 1 and new["language"] != "english":
        named = set(orthography_of(old).listed(stoplists.iso_stoplist(new["language"])))
        choices = [named, *choices] if new["language_told"] else [named]
    old_words, new_words, present = set(old["stopwords"]), set(new["stopwords"]), built_in(new)
    return present <= new_words and any(
        earlier <= old_words and old_words ^ new_words <= earlier | present for earlier in choices
    )
