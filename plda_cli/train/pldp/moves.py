"""A change of layout: which new topics each old one becomes."""

import numpy as np

from plda_cli.core.arrays import Bools, Floats, Int32s, Int64s, offsets_of
from plda_cli.core.layout import Layout
from plda_cli.train.engine import Relayout

DROPPED = -1


class Move(Relayout):
    @classmethod
    def of(
        cls,
        old: Layout,
        roots: Int32s,
        groups: Int32s | None = None,
        split: Bools | None = None,
        spare: Int64s | None = None,
    ) -> "Move":
        """Topic k joins `roots[k]`, or is DROPPED. A root goes to `groups[root]`, in two if `split[root]`.

        Each group ends with `spare` topics that nothing moves to.
        """
        groups = old.topic_groups if groups is None else groups
        kept = np.flatnonzero(roots == np.arange(len(roots)))
        kept = kept[np.argsort(groups[kept], kind="stable")]
        parts = np.ones(len(kept), np.int64) if split is None else 1 + split[kept]
        spare = np.zeros_like(old.sizes) if spare is None else spare
        sizes = np.bincount(groups[kept], parts, len(old.sizes)).astype(np.int64) + spare
        first, second = np.full((2, len(roots) + 1), DROPPED, np.int32)  # the last is for DROPPED itself
        first[kept] = offsets_of(parts)[:-1] + offsets_of(spare)[groups[kept]]
        second[kept] = np.where(parts == 2, first[kept] + 1, DROPPED)
        return cls(Layout(old.labels, sizes), first[roots], second[roots])

    @classmethod
    def keeping(cls, old: Layout, kept: Bools, spare: Int64s | None = None) -> "Move":
        return cls.of(old, np.where(kept, np.arange(len(kept)), DROPPED).astype(np.int32), spare=spare)

    @property
    def changes_nothing(self) -> bool:
        return np.array_equal(self.first, np.arange(self.layout.num_topics))

    def carry(self, amounts: Floats) -> Floats:
        """An amount for each old topic as one for each new."""
        halves = np.where(self.second == DROPPED, 0, amounts / 2)
        bins = self.layout.num_topics + 1
        carried = np.bincount(self.first + 1, amounts - halves, bins) + np.bincount(
            self.second + 1, halves, bins
        )
        return carried[1:].astype(np.float64)
