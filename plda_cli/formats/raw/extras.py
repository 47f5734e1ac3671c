"""The libraries of some formats are installed only on request."""

from importlib.util import find_spec

from plda_cli.core.errors import PldaError


def require_extra(extra: str, module: str, source: str) -> None:
    if not find_spec(module):
        raise PldaError(
            f"reading it needs the `{extra}` extra: pip install {module.replace('_', '-')}", source
        )
