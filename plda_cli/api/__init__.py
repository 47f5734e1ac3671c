"""The Python classes: texts, token lists and matrices in; arrays and rows out."""

from plda_cli.api.calls import PldaWarning
from plda_cli.api.classes import LDA, PLDA, PLDP, ConditionalLDA, LabeledLDA, load

__all__ = ["LDA", "PLDA", "PLDP", "ConditionalLDA", "LabeledLDA", "PldaWarning", "load"]
