"""Finds a label that a user typed."""

from collections.abc import Sequence

from plda_cli.core.errors import UsageError
from plda_cli.text.labels import LabelSpellings


def group_of(groups: Sequence[str], label: str) -> int:
    """Its place among these names, which are a model's labels and its latent class."""
    (known,) = LabelSpellings(groups).spell([label])
    if known not in groups:
        from difflib import get_close_matches

        close = ", ".join(map(repr, get_close_matches(label, groups, cutoff=0)))
        raise UsageError(f"the model has no label {label!r}; the closest are {close}")
    return groups.index(known)
