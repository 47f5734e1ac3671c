"""The tokeniser that the options ask for, in the language that they name or that the text shows."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

from plda_cli.core.errors import UsageError
from plda_cli.core.parameters import spelled
from plda_cli.formats.lines import lines_of
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.records import Source, first_of
from plda_cli.formats.streams import Path
from plda_cli.text.patterns import pattern_problem
from plda_cli.text.stoplists import language_named, stoplist

if TYPE_CHECKING:
    from plda_cli.text.tokenize import Tokenizer


class TokenizerChoice:
    """Checks the options and reads their files at once. `stop_list` and `more_stop_words` act like those."""

    def __init__(
        self,
        options: ReadOptions,
        stop_list: Sequence[str] | None = None,
        more_stop_words: Sequence[str] = (),
    ) -> None:
        pattern = options.token_regex
        if pattern is not None and (problem := pattern_problem(pattern)):
            raise UsageError(f"{spelled('token_regex')} {problem}")
        self._options = options
        named = options.stopwords
        self._listed = (
            None if named is None or named.lower() == "none" else language_named(named, "stopwords")
        )
        self._language = self._listed if options.language is None else language_named(options.language)
        self._follows_language = named is None and not options.stoplist_file and stop_list is None
        self._words = [*(stop_list or ()), *more_stop_words, *chain(*map(read_word_list, options.files))]

    def for_source(self, source: Source) -> tuple["Tokenizer", Source]:
        """The source comes back whole, though its first documents may have been looked at."""
        from plda_cli.text import languages
        from plda_cli.text.tokenize import Tokenizer

        language, options = self._language, self._options
        if language is None:
            sample = first_of(
                source.records,
                languages.SAMPLE_DOCUMENTS,
                languages.SAMPLE_CHARACTERS,
                lambda record: languages.sample_size(record[2]),
            )
            language = languages.told_language([record[2] for record in sample])
            source = source._replace(records=chain(sample, source.records))
        clean = not options.no_clean and options.token_regex is None
        listed = language if self._follows_language else self._listed
        tokenizer = Tokenizer.build(
            language=language,
            language_told=self._language is None,
            clean=clean,
            pattern=options.token_regex,
            lowercase=not options.preserve_case,
            stopwords=[*(stoplist(listed, clean) if listed else ()), *self._words],
        )
        return tokenizer, source


def read_word_list(path: Path, encoding: str | None = None) -> list[str]:
    """Words between white space or commas. A line that begins with `# ` is a comment."""
    entries = " ".join(line for line in lines_of(path, encoding) if line[:2] != "# ").split()
    return [word for entry in entries for word in (entry.split(",") if entry.strip(",") else [entry]) if word]
