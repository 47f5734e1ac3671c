"""The backslash escapes that keep any string inside one field of a tab-separated line."""

import re

_WRITTEN = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"}
_MEANT = {written: meant for meant, written in _WRITTEN.items()} | {"\\s": " ", "\\#": "#"}
_ESCAPE = re.compile(r"\\.?", re.DOTALL)


def escape(text: str) -> str:
    """For a field between tabs."""
    for meant, written in _WRITTEN.items():
        text = text.replace(meant, written)
    return text


def escape_item(text: str) -> str:
    """For one of a field's space-separated items, such as a label or a token."""
    return escape(text).replace(" ", "\\s")


def escape_id(text: str) -> str:
    """For a line's first field, in a format where `#` begins a line of another kind."""
    return "\\" + escape(text) if text.startswith("#") else escape(text)


def unescape(text: str) -> str:
    """Undoes all three. Raises ValueError for a backslash that starts no escape."""
    if "\\" not in text:
        return text
    try:
        return _ESCAPE.sub(lambda found: _MEANT[found[0]], text)
    except KeyError as error:
        raise ValueError(f"{error.args[0]} is not an escape; a backslash is written \\\\") from None


def all_unescaped(texts: list[str]) -> list[str]:
    """The same list, if none has an escape."""
    return list(map(unescape, texts)) if "\\" in "".join(texts) else texts
