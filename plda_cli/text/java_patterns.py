"""Java's regular expressions, which MALLET's options take, in the syntax of the `regex` package.

The two share most of their syntax, but few flags mean the same. So Java's flags are followed here and left
out of the translation, in which each part is spelled as its flags make it.
"""

import re
from functools import cache
from string import ascii_letters

_BREAKS = r"\n\r\x85\u2028\u2029"
_IGNORABLE = r"\x00-\x08\x0e-\x1b\x7f-\x9f\p{Cf}"
_CASED = r"\p{Lowercase}\p{Uppercase}\p{Lt}"
_TITLE = r"\p{Titlecase_Letter}"
_GRAPH = r"[^\p{White_Space}\p{Cc}\p{Cs}\p{Cn}]"

# A shorthand's or POSIX class's members: by default, and with the flag U or the prefix Is.
POSIX = {
    "Alnum": ("a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    "Alpha": ("a-zA-Z", r"\p{Alphabetic}"),
    "Blank": (r" \t", r"\t\p{Zs}"),
    "Cntrl": (r"\x00-\x1f\x7f", r"\p{Cc}"),
    "Digit": ("0-9", r"\p{Nd}"),
    "Graph": ("!-~", _GRAPH),
    "Lower": ("a-z", r"\p{Lowercase}"),
    "Print": (" -~", _GRAPH + r"\p{Zs}"),
    "Punct": (r"!-/:-@\[-`{-~", r"\p{P}"),
    "Space": (r" \t-\r", r"\p{White_Space}"),
    "Upper": ("A-Z", r"\p{Uppercase}"),
    "XDigit": ("0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
}
POSIX |= {"d": POSIX["Digit"], "s": POSIX["Space"], "w": ("a-zA-Z0-9_", r"\w")}
JAVA_ONLY = {
    "h": r"\t\u180e\p{Zs}",
    "v": r"\n-\r\x85\u2028\u2029",
    "all": r"\p{Any}",
    "L1": r"\x00-\xff",
    "LC": r"\p{Lu}\p{Ll}\p{Lt}",
    "LD": r"\p{L}\p{Nd}",
    "Control": r"\p{Cc}",
    "Hex_Digit": POSIX["XDigit"][1],
    "HexDigit": POSIX["XDigit"][1],
    "Titlecase": _TITLE,
    "javaAlphabetic": r"\p{Alphabetic}",
    "javaDefined": r"\P{Cn}",
    "javaDigit": r"\p{Nd}",
    "javaIdentifierIgnorable": _IGNORABLE,
    "javaIdeographic": r"\p{Ideographic}",
    "javaISOControl": r"\p{Cc}",
    "javaJavaIdentifierPart": r"\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}" + _IGNORABLE,
    "javaJavaIdentifierStart": r"\p{L}\p{Nl}\p{Sc}\p{Pc}",
    "javaLetter": r"\p{L}",
    "javaLetterOrDigit": r"\p{L}\p{Nd}",
    "javaLowerCase": r"\p{Lowercase}",
    "javaMirrored": r"\p{Bidi_Mirrored}",
    "javaSpaceChar": r"\p{Z}",
    "javaTitleCase": _TITLE,
    "javaUpperCase": r"\p{Uppercase}",
    "javaWhitespace": r"\t-\r\x1c-\x1f[\p{Z}--[\xa0\u2007\u202f]]",
}
# With the flag i, a class of one case holds every case.
_CASELESS = dict.fromkeys(["a-z", "A-Z"], "a-zA-Z")
_CASELESS |= dict.fromkeys([r"\p{Lu}", r"\p{Ll}", r"\p{Lt}"], JAVA_ONLY["LC"])
_CASELESS |= dict.fromkeys([r"\p{Lowercase}", r"\p{Uppercase}", _TITLE], _CASED)
_CONTROLS = {"a": "\a", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}

_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|\Z)|\\.", re.S)
_CHARACTER = re.compile(
    r"""\\u(?P<high>[dD][89abAB][0-9a-fA-F]{2})\\u(?P<low>[dD][c-fC-F][0-9a-fA-F]{2})
    |\\(?:u(?=[0-9a-fA-F]{4})(?P<four>.{4})|x(?P<two>[0-9a-fA-F]{2})|x\{(?P<many>[0-9a-fA-F]+)\})
    |\\0(?P<octal>[0-3][0-7]{2}|[0-7]{1,2})
    |\\c(?P<control>.)|\\(?P<letter>[aefnrt])|\\(?P<plain>[^a-zA-Z0-9])|(?P<bare>[^\\])""",
    re.S | re.X,
)
_CLASS = re.compile(r"\\(?P<letter>[pP])(?:\{(?P<name>[^}]*)\}|(?P<initial>\w))|\\(?P<short>[dDsSwWhHvV])")
_FLAGS = re.compile(r"\(\?([idmsuxU]*)(?:-([idmsuxU]*))?([:)])")
_GROUP = re.compile(r"\((?:\?(?:P?<[a-zA-Z]\w*>|<?[=!]|>)?)?")
_REFERENCE = re.compile(r"\\(?:k<(\w+)>|([1-9]\d?))")
_COMMENT = re.compile(rf"(?:[ \t-\r]|#[^{_BREAKS}]*)+")


@cache
def translated(pattern: str) -> str:
    unquoted = _QUOTED.sub(lambda found: found[0] if found[1] is None else _spelled(found[1]), pattern)
    return "(?V1)" + _Translator(unquoted).expression()  # version 1 has Java's nested sets and &&


def _spelled(text: str) -> str:
    return "".join(each if each.isalpha() else f"\\x{{{ord(each):x}}}" for each in text)


def _literal(character: str) -> str:
    return character if character.isalpha() else f"\\U{ord(character):08x}"


class _Translator:
    def __init__(self, pattern: str) -> None:
        self._pattern, self._place, self._groups = pattern, 0, 0
        self._flags: set[str] = set()

    def _take(self, part: re.Pattern[str] | str) -> re.Match[str] | None:
        if "x" in self._flags and (comment := _COMMENT.match(self._pattern, self._place)):
            self._place = comment.end()
        if found := re.compile(part).match(self._pattern, self._place):
            self._place = found.end()
        return found

    def expression(self) -> str:
        parts: list[str] = []
        outer_flags: list[set[str]] = []
        while not self._take(r"\Z"):
            if found := self._take(_FLAGS):
                if found[3] == ":":
                    outer_flags.append(self._flags)
                    parts.append("(?:")
                turned_on, turned_off = (set((each or "").replace("U", "Uu")) for each in found.group(1, 2))
                self._flags = (self._flags | turned_on) - turned_off
            elif found := self._take(_GROUP):
                outer_flags.append(self._flags)
                self._groups += found[0] == "(" or len(found[0]) > len("(?<=")
                parts.append(found[0])
            elif self._take(r"\)"):
                self._flags = outer_flags.pop() if outer_flags else self._flags
                parts.append(")")
            else:
                parts.append(self._atom())
        return "".join(parts)

    def _atom(self) -> str:
        if found := self._take(r"[.^$]|\\[zZ]"):
            return self._by_lines(found[0])
        if found := self._take(_REFERENCE):
            return self._reference(found)
        if found := self._take(_CLASS):
            return self._class(found)
        if self._take(r"\["):
            return self._set()
        if found := self._take(r"[*+?|]|\{[\d,]+\}"):
            return found[0]
        if character := self._character():
            members = self._range(character, character)
            return f"[{members}]" if "i" in self._flags else members
        return self._as_written()

    def _as_written(self) -> str:
        found = self._take(r"(?s)\\N\{[^}]*\}|\\?.")
        return found[0] if found else ""

    def _by_lines(self, part: str) -> str:
        """Java has six kinds of line break, unless the flag d leaves it one."""
        breaks = r"\n" if "d" in self._flags else _BREAKS
        whole, unsplit = ("", "") if "d" in self._flags else (r"\r\n|", r"(?<!\r(?=\n))")
        is_multiline = "m" in self._flags
        match part:
            case ".":
                return "(?s:.)" if "s" in self._flags else f"[^{breaks}]"
            case "^":
                return rf"(?:(?<![^{breaks}]){unsplit}(?!\Z))" if is_multiline else "^"
            case "$" if is_multiline:
                return f"(?:(?![^{breaks}]){unsplit})"
            case r"\z":
                return r"\Z"
        return rf"(?:\Z|(?=(?:{whole}[{breaks}])\Z){unsplit})"

    def _reference(self, found: re.Match[str]) -> str:
        name = found[1] or found[2]
        if found[2] and len(name) == 2 and int(name) > self._groups:  # the second digit is a literal
            name, self._place = name[0], self._place - 1
        # `regex` cannot ignore ASCII case alone, so here the flag i acts as iu.
        return rf"(?i-f:\g<{name}>)" if "i" in self._flags else rf"\g<{name}>"

    def _class(self, found: re.Match[str]) -> str:
        letter = found["letter"] or found["short"]
        written = found["name"] or found["initial"] or letter.lower()
        name = re.sub("^(Is|gc=|general_category=)", "", written)
        if name in POSIX:
            members = POSIX[name]["U" in self._flags or name != written]
        else:
            members = JAVA_ONLY.get(name, rf"\p{{{name}}}")
        if "i" in self._flags:
            members = _CASELESS.get(members, members)
        if members == rf"\p{{{name}}}":  # which is faster outside a set
            return rf"\{letter}{{{name}}}"
        return f"[{'^' * letter.isupper()}{members}]"

    def _set(self) -> str:
        """What follows a [, up to its ]. A ] that comes first is a member."""
        parts = ["[^" if self._take(r"\^") else "["]
        while len(parts) == 1 or not self._take(r"\]"):
            if self._take(r"\Z"):
                raise ValueError("a [ is never closed")
            if self._take(r"\["):
                parts.append(self._set())
            elif self._take("&&"):
                parts.append("&&")
            elif found := self._take(_CLASS):
                parts.append(self._class(found))
            elif first := self._character():
                last = self._character() if self._take(r"-(?![\[\]]|\\[pPdDsSwWhHvV])") else first
                parts.append(self._range(first, last or first))
            else:
                parts.append(self._as_written())
        return "".join(parts) + "]"

    def _character(self) -> str | None:
        if not (found := self._take(_CHARACTER)):
            return None
        if found["high"]:
            return bytes.fromhex(found["high"] + found["low"]).decode("utf-16-be")
        if digits := found["four"] or found["two"] or found["many"]:
            return chr(int(digits, 16))
        if found["octal"] or found["control"]:
            return chr(int(found["octal"], 8) if found["octal"] else ord(found["control"]) ^ 64)
        return found["plain"] or found["bare"] or _CONTROLS[found["letter"]]

    def _range(self, first: str, last: str) -> str:
        """With the flag i, also the other case of its ASCII letters; with u too, that of all its letters."""
        members = _literal(first) if first == last else f"{_literal(first)}-{_literal(last)}"
        if "i" not in self._flags:
            return members
        if "u" not in self._flags:
            return members + "".join(each.swapcase() for each in ascii_letters if first <= each <= last)
        if first == last:  # Java compares a single character by the lower case of its upper case
            first = last = dict(_other_cases()).get(first, first)[-1]
            members += _literal(first)
        return members + "".join(
            each for each, cases in _other_cases() if any(first <= case <= last for case in cases)
        )


@cache
def _other_cases() -> list[tuple[str, str]]:
    """Each character that has another case, with its upper case and that one's lower case."""
    found = []
    for each in map(chr, range(0x1F000)):  # no later character has a case
        upper = each.upper() if len(each.upper()) == 1 else each
        if (cases := upper + upper.lower()[0]) != each * 2:
            found.append((each, cases))
    return found
