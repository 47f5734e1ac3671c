"""Each document's shares of labels or topics, as `plda infer` writes them."""

from collections.abc import Iterable, Iterator

from plda_cli.core.corpus import Corpus
from plda_cli.formats.shares import ShareTable
from plda_cli.infer.question import Question
from plda_cli.infer.shares import share_names, shares_of, top_shares
from plda_cli.infer.stream import Inference, Part


def share_chunks(
    inference: Inference, batches: Iterable[Corpus], question: Question, style: str
) -> Iterator[bytes]:
    names = share_names(inference, question)
    table = ShareTable(names, style, question.top is not None, question.gives_probabilities(inference.model))

    def lines(part: Part) -> bytes:
        documents = part.documents
        if question.top:
            return table.ranked_lines(part.ids, documents.lengths, top_shares(inference, question, documents))
        return b"".join(table.chunks(part.ids, documents.lengths, shares_of(inference, question, documents)))

    # A wide table's zeros take about an eighth of the room of as many shares.
    return table.whole(inference.map(lines, batches, 0 if question.top else len(names) // 8))
