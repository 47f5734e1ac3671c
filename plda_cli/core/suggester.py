"""A trained suggester as plain data. docs/method/suggester.md says how it works."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plda_cli.core.arrays import Floats, Int64s
from plda_cli.core.sparse import SparseRows

Keys = NDArray[np.uint32]


class View(NamedTuple):
    """How texts are read, which follows what the training documents had to show."""

    stemmer: str | None
    uses_context: bool  # stop words and negations
    in_order: bool  # False for a matrix of counts, which has no opening words and no pairs
    uses_runs: bool  # of letters, which find a word's forms and compounds


@dataclass(frozen=True, eq=False)
class Features:
    """What the suggester knows of texts. It holds their hashes, and no word."""

    view: View
    keys: Keys  # ascending from 0
    counts: Int64s  # documents with each feature; all have the first
    names: SparseRows  # labels by features: 1 for each stem of the label's name


@dataclass(frozen=True, eq=False)
class Weights:
    table: SparseRows  # features by labels, as csrc/suggester/packing.pxd packs them
    label_documents: Int64s
    label_features: Int64s  # the sum of the numbers of features of each label's documents


@dataclass(frozen=True, eq=False)
class Combiner:
    weights: Floats  # as csrc/suggester/combiner.pyx lays them out
    shifts: Floats  # of each label's log odds; may be empty
    lengths: tuple[float, float]  # the range of the signal for a text's length that it has seen
    one_each: bool  # whether documents have exactly one label, so that its probabilities add up to 1


class Doubt(NamedTuple):
    """A label that is probably wrong, if it is carried, and otherwise probably missing."""

    id: str
    label: str
    carried: bool
    probability: float


@dataclass(frozen=True, eq=False)
class Suggester:
    features: Features
    weights: Weights
    combiner: Combiner
    # From the scores of a training document to the probabilities that it had when it was held out: for the
    # labels that it lacks, and for those that it carries. Empty if most were not in the suggester's sample.
    unlearners: tuple[Combiner, ...]
    candidates: int  # labels that are judged for each document
    cuts: Floats  # for each label, the least probability at which it is predicted
    never_none: bool  # whether every document has a label, so that the first is predicted in any case
    scores: dict[str, float] = field(default_factory=dict)  # on held-out training documents, if any
    doubts: list[Doubt] = field(default_factory=list)  # the audit's first rows of each kind
