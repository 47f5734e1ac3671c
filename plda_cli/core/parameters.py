"""Names a parameter in a message as the caller would write it, in Python or on the command line."""

from collections.abc import Iterator
from contextlib import contextmanager

from plda_cli.core.kinds import KINDS

# The parameters whose options are not just their names with hyphens.
OPTIONS = {"kind": "--type", "lambdas": "--lambda"}
PYTHON_NAMES = {"random_seed": "random_state", "num_threads": "n_jobs"}
MAX_THREADS = 1024

_as_options = False


def option_of(name: str) -> str:
    return OPTIONS.get(name, f"--{name.replace('_', '-')}")


def spelled(name: str, value: object = None) -> str:
    """`spelled("method", "gibbs")` is `method='gibbs'` in Python, and `--method gibbs` in a command."""
    if _as_options:
        if isinstance(value, bool):
            return option_of(name if value else f"no_{name}")
        return option_of(name) if value is None else f"{option_of(name)} {value}"
    if name == "kind" and value is not None:
        return " or ".join(KINDS[kind].class_name for kind in str(value).split(" or "))
    name = PYTHON_NAMES.get(name, name)
    return name if value is None else f"{name}={value!r}"


@contextmanager
def spelled_as_options() -> Iterator[None]:
    global _as_options
    earlier, _as_options = _as_options, True
    try:
        yield
    finally:
        _as_options = earlier
