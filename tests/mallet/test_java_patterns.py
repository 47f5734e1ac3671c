"""Java's patterns find here what they find in Java."""

import json
from pathlib import Path

import pytest
import regex

from plda_cli.text import mallet
from plda_cli.text.java_patterns import translated
from plda_cli.text.tokenize import Tokenizer
from tests.mallet.calls import java, needs_mallet, ours

TEXT = (
    "Abc déjà ÉCOLE ǅ ª straße STRASSE Kelvin\u212a ſ İı ΣΑΣ σας привет 日本語 हिन्दी ٣ ４F 42 Ⅷ aa aA a1 a11"
    " x_y $5 (a-b) [c] {d} <e> ^ a&b a|b ~ :: \\ # \U0001d49c😀 \t\x0b\x1b\x1c\x01\xa0\u2003\u2007\u200d\xad"
    " one\ntwo\r\nthree\rfour\x85five\u2028six\r\n"
)
PROPERTIES = """
    L Lu Ll Lt LC LD L1 all ASCII P IsL IsLu gc=Lu IsLatin IsGreek IsHan sc=Cyrillic script=Latin InGreek
    InBasicLatin block=Cyrillic IsLetter IsAlphabetic IsIdeographic IsLowercase IsUppercase IsTitlecase
    IsPunctuation IsControl IsWhite_Space IsWhiteSpace IsDigit IsHex_Digit IsJoin_Control IsAssigned IsAlpha
    IsAlnum IsPunct IsUpper IsWord Alnum Alpha Blank Cntrl Digit Graph Lower Print Punct Space Upper XDigit
    javaAlphabetic javaDefined javaDigit javaIdentifierIgnorable javaIdeographic javaISOControl
    javaJavaIdentifierPart javaJavaIdentifierStart javaLetter javaLetterOrDigit javaLowerCase javaMirrored
    javaSpaceChar javaTitleCase javaUpperCase javaWhitespace
"""
OTHERS = r"""
    \w+ \W+ \d+ \S+ \s \h \V+ \pL+ \PL+ . .+ (?s).+ (?d).+ ^\w+ (?m)^\w+ \w+$ (?m)\w+$ (?dm)\w+$ \w+\Z \s\z
    (?<c>a)\k<c> (a)\1 (a)\11 (?iu)(a)\1 (?i)(a)\1 [^\uD800-\uDFFF]+
    \0101 \040\w [\060-\071]+ \e \cA \x41 \x{1D49C} \uD835\uDC9C
    [\uD83D\uDE00-\uD83D\uDE4F] \u00e9 (?i)école (?iu)école (?i)[a-z]+ (?iu)[a-z]+ (?i)[^a-z]+ (?i)[à-ÿ]+
    (?iu)[à-ÿ]+ (?iu)straße (?iu)σας (?iu)K (?i)k (?iu)i (?i:a)bc a(?i)a (a(?i)a)|ABC (?i)a(?-i)A (?i)\x61
    \Q(a-b)\E \Q$5 [\Q]^\E] [a-z&&[^aeiou]]+ [\p{L}&&[^\p{Lu}]]+ [^a-z[0-9]]+ []a]+ [^]a]+ [a-]+ [\w-]+
    [\w-.]+ [+--]+ [|~:]+ [[:alpha:]]+ [a&b]+ (?x)a\ \w#comment (?x)[a\#]+
    \w++ (?>a|aa)1 \w{2,3}? (?<=a)\d (?<!a)1 \R \N{DIGIT FOUR} }
"""
PATTERNS = [
    *(rf"{flags}\p{{{name}}}+" for name in PROPERTIES.split() for flags in ("", "(?i)", "(?U)")),
    *(rf"[^\P{{{name}}}a]+" for name in PROPERTIES.split()),
    *(flags + pattern for pattern in regex.findall(r"(?:\\ |T F|\S)+", OTHERS) for flags in ("", "(?U)")),
]
FINDER = """
import java.nio.file.*;
import java.util.regex.*;

class Finder {
    public static void main(String[] files) throws Exception {
        String text = Files.readString(Path.of("text"));
        for (String pattern : Files.readAllLines(Path.of("patterns"))) {
            for (Matcher found = Pattern.compile(pattern).matcher(text); found.find(); )
                System.out.printf(
                    "%d-%d ", text.codePointCount(0, found.start()), text.codePointCount(0, found.end()));
            System.out.println();
        }
    }
}
"""


@needs_mallet
def test_java_finds_the_same():
    for name, content in ("Finder.java", FINDER), ("text", TEXT), ("patterns", "\n".join(PATTERNS)):
        Path(name).write_bytes(content.encode())
    done = java("java", "Finder.java")
    differing = {}
    for pattern, line in zip(PATTERNS, done.stdout.splitlines(), strict=True):
        spans = {f"{found.start()}-{found.end()}" for found in regex.finditer(translated(pattern), TEXT)}
        if wrong := spans ^ set(line.split()):
            differing[pattern] = [TEXT[slice(*map(int, span.split("-")))] for span in sorted(wrong)[:4]]
    assert differing == {}


@pytest.mark.parametrize(
    ("pattern", "text", "tokens"),
    [
        (r"\p{IsLetter}+", "déjà 42", ["déjà"]),
        (r"\P{javaWhitespace}+", "a\xa0b\x1cc", ["a\xa0b", "c"]),
        (r"(?<c>\w)\k<c>", "book", ["oo"]),
        (r"\0101", "A\b1", ["A"]),
        (r"\uD83D\uDE00", "a😀", ["😀"]),
        (r"(?i)[a-zé]+", "CAFÉ Café", ["CAF", "Café"]),
        (r"(?iu)[a-zé]+", "CAFÉ", ["CAFÉ"]),
    ],
)
def test_what_java_has_of_its_own(pattern, text, tokens):
    assert [found[0] for found in regex.finditer(translated(pattern), text)] == tokens


@pytest.mark.parametrize("pattern", [r"\p{javaUnicodeIdentifierPart}", "[a", "a\\"])
def test_the_rest_is_refused(pattern):
    assert "--token-regex" in ours(f"import-file --token-regex '{pattern}'", status=2).stderr


def stored_by_first_release(pattern, stop_patterns=()):
    settings = mallet.settings(lowercase=False)
    assert "java_rules" not in settings
    return settings | {"pattern": pattern, "stop_patterns": list(stop_patterns)}


@pytest.mark.parametrize(
    ("pattern", "text", "tokens"),  # the tokens are those that 1.0.0 found
    [
        (r"[^\s\uD800-\uDFFF]+", "a😀 b", ["a😀", "b"]),
        (r"(?i)(\p{L})\1", "aA éÉ ab", ["aA", "éÉ"]),
        (r"(?i)[a-zé]+", "CAFÉ", ["CAFÉ"]),
        (r"(?i)strasse", "Straße", ["Straße"]),
        (r"(?P<c>a)(?P=c)", "aa", ["aa"]),
        (r"\mb\w+", "ab ba", ["ba"]),
        (r"(?#words)[a-z]+", "ab", ["ab"]),
        (r"\w+|(?U)-", "déjà", ["déjà"]),
        (r"a.", "a\x85", ["a\x85"]),
    ],
)
def test_patterns_stored_by_the_first_release_keep_their_meaning(pattern, text, tokens):
    assert Tokenizer(stored_by_first_release(pattern)).tokens(text) == tokens
    stopped = Tokenizer(stored_by_first_release(r"\S+", [pattern]))
    assert stopped.tokens(" ".join(tokens)) == []


def test_a_first_release_pipe_tokenises_as_it_did():
    header = json.dumps({"columns": []} | stored_by_first_release("(?i)[a-zé]+"))
    Path("old").write_text(f"#plda-corpus 1 {header}\nd\tx\tCAFÉ\n#plda-end\n")
    Path("text").write_text("d x CAFÉ\n")
    ours("import-file --input text --use-pipe-from old --output piped")
    ours("import-file --input text --preserve-case --token-regex '(?i)[a-zé]+' --output new")
    assert [Path(name).read_text().split()[-2] for name in ("piped", "new")] == ["CAFÉ", "CAF"]
