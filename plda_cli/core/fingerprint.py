"""Recognises a model's own training corpus."""

from plda_cli.core.corpus import Corpus
from plda_cli.core.hashes import document_hashes


def fingerprint(corpus: Corpus) -> int:
    """A sum over the documents, so that the parts of a corpus add up, modulo 2**64."""
    return int(document_hashes(corpus).sum())
