"""The meaning that plda 1.0.0 gave the Java patterns in its corpora and models, which must never change.

It left the flags, and all that it did not know, to the `regex` package.
"""

import re

from plda_cli.text.java_patterns import JAVA_ONLY, POSIX

_NAMES = "h v javaAlphabetic javaDigit javaLetter javaLetterOrDigit javaLowerCase javaUpperCase"
_PART = re.compile(r"\\Q(?P<quoted>.*?)(?:\\E|\Z)|\\(?P<kind>[pPx])\{(?P<name>[^}]*)\}|\\.|\[\^?\]?|.", re.S)
_UNICODE_FLAG = re.compile(r"(?<=\(\?)([a-z]*)U(?=[a-z]*[):])")


def translated(pattern: str) -> str:
    pattern, is_unicode = _UNICODE_FLAG.subn(r"\1u", pattern)
    classes = {name: JAVA_ONLY[name] for name in _NAMES.split()}
    if not is_unicode:
        classes |= {name: members[0] for name, members in POSIX.items()}
    parts, depth = ["(?V1)"], 0
    for found in _PART.finditer(pattern):
        part = found[0]
        letter = found["kind"] or (part[1:] if part[0] == "\\" else "")
        if found["quoted"] is not None:
            part = re.escape(found["quoted"])
        elif found["kind"] == "x":
            part = rf"\U{found['name']:0>8}"
        elif members := classes.get(found["name"] or letter.lower()):
            part = f"[{'^' * letter.isupper()}{members}]"
        elif part[0] == "[":
            depth += 1
        elif depth and part == "]":
            depth -= 1
        elif depth and (part in "|~:" or part == "-" == parts[-1]):
            part = f"\\{part}"  # these can be operators in a set here, and never in Java
        parts.append(part)
    return "".join(parts)
