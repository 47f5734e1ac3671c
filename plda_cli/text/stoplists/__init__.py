"""The built-in stop lists: our own of function words, and Stopwords ISO for the other languages.

In our files, `!` before a word marks a negation, and `+` a word that is listed only when text is cleaned.
"""

from functools import cache
from pathlib import Path

from plda_cli.core.errors import UsageError
from plda_cli.core.parameters import spelled

_LANGUAGES = """
    afrikaans:af arabic:ar armenian:hy basque:eu bengali:bn breton:br bulgarian:bg catalan:ca chinese:zh
    croatian:hr czech:cs danish:da dutch:nl english:en esperanto:eo estonian:et finnish:fi french:fr
    galician:gl german:de greek:el gujarati:gu hausa:ha hebrew:he hindi:hi hungarian:hu indonesian:id
    irish:ga italian:it japanese:ja korean:ko kurdish:ku latin:la latvian:lv lithuanian:lt malay:ms
    marathi:mr norwegian:no persian:fa polish:pl portuguese:pt romanian:ro russian:ru slovak:sk slovenian:sl
    somali:so sotho:st spanish:es swahili:sw swedish:sv tagalog:tl thai:th turkish:tr ukrainian:uk urdu:ur
    vietnamese:vi yoruba:yo zulu:zu
"""
CODES = dict(pair.split(":") for pair in _LANGUAGES.split())

_FOLDER = Path(__file__).parent
_ELIDED = {  # Stopwords ISO lacks these
    "catalan": "d' l' m' n' s' t'",
    "french": "c' d' j' l' m' n' s' t' qu' jusqu' lorsqu' puisqu' quoiqu'",
    "italian": "c' d' l' m' s' t' un' all' coll' dall' dell' nell' sull' quell' quest'",
}


def language_named(name: str, parameter: str = "language") -> str:
    """From the language's English name or its two-letter code, in any case."""
    for language, code in CODES.items():
        if name.lower() in (language, code):
            return language
    raise UsageError(
        f"{spelled(parameter)} knows no {name!r}; give your own list with {spelled('stoplist_file')}, "
        f"or choose from {'none, ' * (parameter == 'stopwords')}{', '.join(CODES)}"
    )


@cache
def own_languages() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.txt"))


def stoplist(language: str, clean: bool = False) -> list[str]:
    if language not in own_languages():
        return iso_stoplist(language)
    return [entry.lstrip("+!") for entry in _entries(language) if clean or entry[0] != "+"]


def negations(language: str) -> list[str]:
    return [entry.lstrip("+!") for entry in _entries(language) if "!" in entry]


def iso_stoplist(language: str) -> list[str]:
    import stopwordsiso

    return [*stopwordsiso.stopwords(CODES[language]), *_ELIDED.get(language, "").split()]


@cache
def _entries(language: str) -> list[str]:
    if language not in own_languages():
        return []
    return (_FOLDER / f"{language}.txt").read_text(encoding="utf-8").split()
