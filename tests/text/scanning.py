"""What the tests of tokenising share."""

from plda_cli.formats.documents import ReadOptions, corpus_of_texts
from plda_cli.text.stoplists import stoplist
from plda_cli.text.tokenize import Tokenizer
from tests.formats.reading import rows_of

ENGLISH = Tokenizer.build(stopwords=stoplist("english", clean=True))


def scanned(tokenizer, documents):
    return [tokens for _, _, tokens in rows_of(corpus_of_texts(documents, tokenizer=tokenizer))]


def tokens_by(text, **options):
    return " ".join(rows_of(corpus_of_texts([text], options=ReadOptions(**options)))[0][2])


def contexts_of(corpus):
    """Each document's marks and stop words."""
    context, ends, stops = corpus.context, corpus.word_offsets, corpus.context.stop_offsets
    return [
        (
            context.marks[ends[row] : ends[row + 1]].tolist(),
            [context.vocabulary[word] for word in context.stop_words[stops[row] : stops[row + 1]]],
        )
        for row in range(len(corpus))
    ]
