"""What every kind of model can say about documents. Callers cut their input with `ranges_of`."""

from typing import NamedTuple, Protocol

from plda_cli.core.arrays import Floats, Int64s
from plda_cli.core.sparse import SparseRows
from plda_cli.infer.matching import Documents


class Attribution(NamedTuple):
    """For each token: its likeliest label's likeliest topic. All -1 where the model has no answer."""

    topics: Int64s
    label_probabilities: Floats
    topic_probabilities: Floats


class Answers(Protocol):
    """Methods may run in several threads at once, and no document's result depends on another's.

    A row of shares sums to 1. It is empty if the document has no token, or no topic is open to it.
    """

    @property
    def width(self) -> int:
        """About how many shares a document gets, which sizes batches."""

    def label_probabilities(self, documents: Documents) -> SparseRows | None:
        """For each label that has a chance, the probability that the document has it, from the text alone.

        None if the model has no suggester.
        """

    def label_shares(self, documents: Documents, probabilities: SparseRows | None = None) -> SparseRows:
        """Columns are the layout's groups: the labels, and last the latent class.

        A caller that has the documents' `label_probabilities` saves time by passing them.
        """

    def topic_shares(self, documents: Documents, untransformed: bool = False) -> SparseRows:
        """Columns are `topic_names`."""

    def topic_names(self, untransformed: bool = False) -> list[str]: ...

    def attribute(self, documents: Documents) -> Attribution: ...

    def complete(self, seen: Documents, unseen: Documents) -> Floats:
        """The probability of each unseen token, given its document's seen ones; 0 if there is no answer."""
