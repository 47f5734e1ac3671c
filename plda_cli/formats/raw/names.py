"""What columns are usually called."""

import re
from collections.abc import Iterator

from plda_cli.formats.options import COLUMN_OPTIONS, NONE, ReadOptions
from plda_cli.text.words import composed

ID, TEXT, LABELS = "id", "text", frozenset(["labels", "label"])
OTHER_LABELS = frozenset(
    {"tags", "tag", "keywords", "category", "categories", "class", "classes"}
    | {"author keywords", "manual tags", "class index"}  # Scopus, Zotero, AG News
)
TITLES = frozenset(["title", "document title", "article title", "headline"])
OTHER_TITLES = frozenset(["subject", "summary"])  # these are the title only where nothing else is
BODIES = frozenset(["abstract", "abstract note", "body", "content", "description", "selftext"])
# These are the text only if there is no body, and no other column is much longer.
OTHER_BODIES = frozenset(
    {"review", "comment", "message", "tweet", "sentence", "document", "article", "texts"}
    | {"review text", "review body", "comment text", "tweet text", "full text", "short description"}
)
TEXTS = frozenset([TEXT]) | TITLES | OTHER_TITLES | BODIES | OTHER_BODIES
USUAL = frozenset([ID]) | LABELS | OTHER_LABELS | TEXTS
NO_TEXT = re.compile(r"\b(author|citation|reference|affiliation|address|keyword|tag)(e?s)?\b")  # however long
INDEXES = ("", "unnamed: 0", "index level 0")  # as pandas and R head their row names
WEB_OF_SCIENCE = {"text_column": ("TI", "AB"), "label_column": ("DE",), "id_column": ("UT",)}

_LONGEST_NAME = 1000


def folded(name: str) -> str:
    """The same for `Author Keywords` and `author_keywords`."""
    return " ".join(composed(name[:_LONGEST_NAME]).casefold().replace("_", " ").replace("-", " ").split())


def asked_for(options: ReadOptions) -> Iterator[tuple[str, str]]:
    """Each column that the user named, after its option."""
    for option in COLUMN_OPTIONS:
        given = getattr(options, option)
        for name in [given] if isinstance(given, str) else given or ():
            if (option, name) != ("label_column", NONE):
                yield option, name


def expected(options: ReadOptions) -> set[str]:
    """The names, not numbers, that the user gave or a model remembers."""
    plan = options.model_plan or {}
    names = [*(name for _, name in asked_for(options)), *plan.get("text", ()), *plan.get("labels", ())]
    return {folded(name) for name in names if not name.isdecimal()}


def word_count(cell: str) -> int:
    """Roughly, in scripts without spaces too."""
    return max(len(cell[:_LONGEST_NAME].split()), len(cell) // (20 if cell.isascii() else 8))
