"""Writes what a Reader gives as a corpus, with a held-out part if wanted, and sums it up."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack

import numpy as np

from plda_cli.core.arrays import Bools
from plda_cli.core.corpus import Corpus
from plda_cli.core.log import counted, log
from plda_cli.core.parameters import spelled
from plda_cli.formats.chunks import documents_of_chunks
from plda_cli.formats.corpus import CorpusWriter, ItemJoiner
from plda_cli.formats.documents import Reader
from plda_cli.formats.streams import Path, open_output


class Holdout:
    def __init__(self, share: float, output: Path, seed: int) -> None:
        self.share, self.output, self.seed = share, output, seed
        self._words = ItemJoiner()
        self._last: tuple[str | None, bool] = None, False  # the document of the last chunk, and its side

    def chooses(self, batch: Corpus) -> Bools:
        """By the tokens alone, so that copies of a document stay together. Chunks follow their first."""
        from hashlib import blake2b

        key = self.seed.to_bytes(8, "little")
        texts = self._words.join(batch.vocabulary, batch.words, batch.word_offsets)
        digests = b"".join(blake2b(text, digest_size=8, key=key).digest() for text in texts)
        held = np.frombuffer(digests, "<u8") < self.share * 2.0**64
        for row, document in documents_of_chunks(batch):
            if document == self._last[0]:
                held[row] = self._last[1]
            self._last = document, held[row]
        return held


class _Totals:
    def __init__(self) -> None:
        self.documents = self.tokens = self.empty = self.unlabeled = self.held_out = 0
        self.labels: set[str] = set()

    def add(self, batch: Corpus) -> None:
        self.documents += len(batch)
        self.tokens += len(batch.words)
        self.empty += int(np.count_nonzero(batch.lengths == 0))
        self.unlabeled += int(np.count_nonzero(batch.label_counts == 0))
        used = np.flatnonzero(np.bincount(batch.labels))
        self.labels.update(batch.label_names[label] for label in used.tolist())


def write_imported(
    reader: Reader,
    batches: Iterable[Corpus],
    output: Path,
    holdout: Holdout | None = None,
    progress: Callable[[int], None] = lambda documents: None,
) -> None:
    """`batches` come from `reader`, which knows what was removed from them."""
    totals = _Totals()
    with open_output(output) as stream:
        writer = CorpusWriter(stream)
        with ExitStack() as stack:
            held_writer = CorpusWriter(stack.enter_context(open_output(holdout.output))) if holdout else None
            for batch in batches:
                totals.add(batch)
                if holdout and held_writer:
                    held = holdout.chooses(batch)
                    totals.held_out += int(np.count_nonzero(held))
                    held_writer.write(batch.select(np.flatnonzero(held)))
                    writer.write(batch.select(np.flatnonzero(~held)))
                else:
                    writer.write(batch)
                progress(len(batch))
            stream.flush()  # a full disk should show before either file is replaced
            if held_writer:
                held_writer.finish()
        writer.finish()  # last of all, since it tells the next command that all went well
    _summarise(totals, reader, holdout is not None)


def _summarise(totals: _Totals, reader: Reader, has_holdout: bool) -> None:
    log.info(
        f"Imported {counted(totals.documents, 'document')}, {counted(len(totals.labels), 'label')}, "
        f"{counted(totals.tokens, 'token')}."
    )
    reader.summarise()
    if totals.empty:
        log.info(f"Kept {counted(totals.empty, 'empty document')}.")
    if totals.unlabeled:
        log.info(f"Kept {counted(totals.unlabeled, 'document')} with no label.")
    if has_holdout:
        log.info(f"Held out {counted(totals.held_out, 'document')}.")
        if totals.held_out in (0, totals.documents):
            choices = f"{spelled('holdout')} or {spelled('random_seed')}"
            log.warning(f"one side of the split has no documents; change {choices}")
    if not totals.labels and (unread := ", ".join(list(reader.notes.unread_columns)[:20])):
        log.warning(
            f"no labels were found; {spelled('label_column')} can name one of these columns: {unread}"
        )
    reader.judge_lengths(totals.documents, totals.tokens)
    if not totals.documents:
        log.warning("the input holds no documents")
    elif not totals.tokens:
        choices = f"{spelled('text_column')}, {spelled('token_regex')} and the stop list"
        log.warning(f"the corpus has no tokens; check {choices}")
