"""Compiles the user's regular expressions, and limits their time."""

from typing import TYPE_CHECKING

from plda_cli.core.errors import PldaError
from plda_cli.text import words

if TYPE_CHECKING:
    import regex

JAVA_RULES = 2  # the first left the flags of Java's patterns to `regex`

# A pattern's time for one text. A sound one takes under a microsecond a character.
SECONDS, SECONDS_PER_CHARACTER = 2.0, 1e-5

_CURE = "it backtracks, so avoid a repeat inside a repeat, or make it possessive with a second +"


class SlowPattern(Exception):
    """`row` is the text, among those that were given together."""

    def __init__(self, pattern: str, row: int) -> None:
        super().__init__(f"the token pattern {pattern!r} takes too long on this document; {_CURE}")
        self.row = row


def compiled_pattern(pattern: str, java_rules: int | None) -> "regex.Pattern[str]":
    """With `java_rules`, the pattern has Java's syntax."""
    if java_rules is None:
        return words.compiled(pattern)
    from plda_cli.text import first_java_patterns, java_patterns

    return words.compiled((first_java_patterns if java_rules == 1 else java_patterns).translated(pattern))


def pattern_problem(pattern: str, java_rules: int | None = None) -> str | None:
    if not pattern:
        return "is empty"
    try:
        compiled_pattern(pattern, java_rules)
    except Exception as error:  # besides its own error, regex raises ValueError, KeyError and others
        return f"is not a regular expression: {error}"
    return None


def matches_whole(pattern: "regex.Pattern[str]", token: str) -> bool:
    try:
        return pattern.fullmatch(token, timeout=SECONDS) is not None
    except TimeoutError:
        raise PldaError(
            f"the stop pattern {pattern.pattern!r} takes too long on {token[:40]!r}; {_CURE}"
        ) from None
