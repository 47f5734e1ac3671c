"""A tokeniser's settings, which travel with the corpus and the model: see docs/corpus-format.md."""

from collections.abc import Mapping
from typing import Any

from plda_cli.core.errors import PldaError
from plda_cli.text import stoplists, words
from plda_cli.text.orthography import Orthography
from plda_cli.text.patterns import JAVA_RULES, pattern_problem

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
    "java_rules": 1,
    "label_lists": False,
}
_NOT_COMPARED = {"language_told", "splitter", "negations", "java_rules", "label_lists"}


def completed(
    settings: Mapping[str, Any], source: str | None = None, line: int | None = None
) -> dict[str, Any]:
    """With the defaults filled in. Refuses what is damaged or unknown, naming where it stands."""
    full = DEFAULTS | dict(settings)
    are_rules_known = full["rules"] in range(1, RULES + 1) and full["java_rules"] in range(1, JAVA_RULES + 1)
    if full.keys() != DEFAULTS.keys() or not are_rules_known:
        raise PldaError(
            "the tokeniser's settings come from a later version of plda; upgrade it", source, line
        )
    lists = full["stopwords"], full["stop_patterns"], full["negations"]
    if not (
        isinstance(full["pattern"], str | None)
        and all(isinstance(full[name], bool) for name in ("lowercase", "clean"))
        and full["language"] in list(stoplists.CODES)
        and (full["mallet"] is None or (full["pattern"] and _are_mallets(full["mallet"])))
        and all(isinstance(items, list) and all(isinstance(item, str) for item in items) for items in lists)
    ):
        raise PldaError("the tokeniser's settings are damaged; import the documents again", source, line)
    for pattern in filter(None, [full["pattern"], *full["stop_patterns"]]):
        if problem := pattern_problem(pattern, java_rules_of(full)):
            raise PldaError(f"the pattern {pattern!r} {problem}", source, line)
    return full


def _are_mallets(stored: Any) -> bool:
    """Whether these are what `mallet.Preparer` takes."""
    match stored:
        case {"skip_header": bool(), "skip_html": bool(), "phrases": list(files)} if len(stored) == 3:
            return all(isinstance(rules, list) and all(map(_is_rule, rules)) for rules in files)
    return False


def _is_rule(rule: Any) -> bool:
    return isinstance(rule, list) and list(map(type, rule)) == [str, str]


def java_rules_of(full: Mapping[str, Any]) -> int | None:
    return None if full["mallet"] is None else int(full["java_rules"])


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
    names = {name for name in {*old, *new} - _NOT_COMPARED if old.get(name) != new.get(name)}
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
