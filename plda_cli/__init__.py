"""Topic models that use the labels people already have.

from plda_cli import PLDA

model = PLDA().fit(texts, labels)
model.topics()
"""

from importlib import import_module

__version__ = "2.0.0"
__all__ = ["LDA", "PLDA", "PLDP", "ConditionalLDA", "LabeledLDA", "PldaWarning", "load"]

TYPE_CHECKING = False  # importing `typing` would slow every start
if TYPE_CHECKING:
    from plda_cli.api import LDA, PLDA, PLDP, ConditionalLDA, LabeledLDA, PldaWarning, load
else:

    def __getattr__(name: str) -> object:
        """The classes need NumPy, which `plda --help` should not wait for."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("plda_cli.api"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
