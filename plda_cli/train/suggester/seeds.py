"""Gives unlabelled documents the labels whose seed words they have."""

from dataclasses import replace

import numpy as np

from plda_cli.core.arrays import Bools, Int64s, offsets_of, row_of_each
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.log import counted, log
from plda_cli.core.names import numbered, numbers_of
from plda_cli.core.parameters import spelled
from plda_cli.text.labels import LabelSpellings
from plda_cli.text.stem import stemmer_for, stems_of
from plda_cli.train.lots import even_lots
from plda_cli.train.suggester.features import tokenised
from plda_cli.train.suggester.sample import first_number

HIDDEN = 0.5  # the share of documents in which the suggester does not see the seeds
SECOND_FROM = 0.75  # of the first label's seed tokens in the document; a stray word makes no label


def hides_seeds(numbers: Int64s) -> Bools:
    # Not the lots that draw the sample, which would then have only documents of one sort.
    return even_lots(numbers * 7) < HIDDEN


def with_seeded_labels(corpus: Corpus, seeds: dict[str, list[str]], cluster: Cluster) -> tuple[Corpus, Bools]:
    """A seed matches any word with its stem, unless a negation comes right before that word.

    Also returns the tokens that the suggester should see. The seeds are hidden in some documents, or it would
    learn nothing else, and be far too sure of the documents that have none.
    """
    carried = dict.fromkeys(name for names in cluster.each(corpus.label_names) for name in names)
    spellings = LabelSpellings(carried).spell(seeds)
    names = list(dict.fromkeys([*corpus.label_names, *spellings]))
    words = [word for own in seeds.values() for word in own]
    owners = np.repeat(numbers_of(spellings, numbered(names)), list(map(len, seeds.values())))
    places, matches = _matches(corpus, words)
    documents = np.searchsorted(corpus.word_offsets, places, "right") - 1
    first, seen = first_number(corpus, cluster), np.ones(len(corpus.words), bool)
    seen[places[hides_seeds(first + documents)]] = False

    found = cluster.sum(np.bincount(matches, minlength=len(words)))
    if missed := [word for word, count in zip(words, found.tolist(), strict=True) if not count]:
        log.warning(f"seed words that are stop words, or in no unlabelled document: {', '.join(missed)}")
    pairs, hits = np.unique(documents << 32 | owners[matches], return_counts=True)
    most = np.zeros(len(corpus))
    np.maximum.at(most, pairs >> 32, hits)
    pairs = pairs[hits >= SECOND_FROM * most[pairs >> 32]]
    sizes = cluster.sum(
        np.bincount(pairs & 0xFFFFFFFF, minlength=len(names))[numbers_of(spellings, numbered(names))]
    )
    if empty := [
        name for name, size in zip(spellings, sizes.tolist(), strict=True) if not size and name not in carried
    ]:
        raise PldaError(
            f"{spelled('seed_words')} finds no document for {', '.join(map(repr, empty))};"
            " give words that the documents use, or leave the label out"
        )
    matched = sum(cluster.each(int(np.count_nonzero(most))))
    log.info(f"seed words label {counted(matched, 'document')}, at least {sizes.min():,} for each label")
    pairs = np.concatenate([row_of_each(corpus.label_offsets).astype(np.int64) << 32 | corpus.labels, pairs])
    pairs.sort()
    offsets = offsets_of(np.bincount(pairs >> 32, minlength=len(corpus)))
    return replace(corpus, label_names=names, labels=pairs.astype(np.int32), label_offsets=offsets), seen


def _matches(corpus: Corpus, words: list[str]) -> tuple[Int64s, Int64s]:
    """The first token and the word of each match in unlabelled text. A word may have several tokens."""
    stemmer, seeds = stemmer_for(corpus.tokenizer), tokenised(words, corpus)
    seed_stems = stems_of(seeds.vocabulary, stemmer)
    numbers = numbered(dict.fromkeys(seed_stems))
    wanted = numbers_of(seed_stems, numbers)[seeds.words]
    stems = numbers_of(stems_of(corpus.vocabulary, stemmer), numbers)
    places = np.flatnonzero((stems >= 0)[corpus.words])
    rows, firsts = np.searchsorted(corpus.word_offsets, places, "right") - 1, stems[corpus.words[places]]
    usable = corpus.label_counts[rows] == 0
    if corpus.context:
        usable &= corpus.context.marks[places] >> 2 != 1
    found = []
    for start, stop in zip(seeds.word_offsets[:-1], seeds.word_offsets[1:], strict=True):
        own = np.flatnonzero(usable & (firsts == wanted[start]) if stop > start else [])
        own = own[places[own] + (stop - start) <= corpus.word_offsets[rows[own] + 1]]
        for step in range(1, stop - start):
            own = own[stems[corpus.words[places[own] + step]] == wanted[start + step]]
        found.append(places[own])
    return np.concatenate(found), np.repeat(np.arange(len(words)), list(map(len, found)))
