"""ICU, whose dictionaries split Chinese, Japanese, Thai, Lao, Khmer and Burmese into words."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

from plda_cli.core.errors import PldaError
from plda_cli.core.log import log
from plda_cli.core.parameters import spelled


def icu_functions() -> tuple[int, ...]:
    """The addresses of the C functions that csrc/text/unspaced.pxi calls, in the ICU that icu4py brings."""
    import ctypes

    try:
        import icu4py.breakers
    except ImportError as error:
        whole = spelled("token_regex", r"\S+")
        raise PldaError(
            "splitting Chinese, Japanese or Thai needs ICU: `pip install icu4py`, "
            f"or split the text yourself and give {whole}"
        ) from error
    library, release = ctypes.CDLL(icu4py.breakers.__file__), icu4py.icu_version_info[0]
    functions = (library[f"ubrk_{name}_{release}"] for name in ("open", "setText", "next", "close"))
    return tuple(ctypes.cast(function, ctypes.c_void_p).value or 0 for function in functions)


@cache
def splitter_version() -> str:
    """Which release's dictionaries are used, found without loading them."""
    package = find_spec("icu4py")
    if package is None or package.origin is None:
        return "none"
    # importlib.metadata would add a fifth to the start-up time.
    records = sorted(Path(package.origin).parent.parent.glob("icu4py-*.dist-info"))
    return records[-1].stem if records else "icu4py"


def warn_of_other_splitter(used: str | None, recorded: str | None) -> None:
    if used and recorded and used != recorded:
        log.warning(
            f"Chinese, Japanese and Thai text is split by {used} here and was split by {recorded} before, "
            "so a few of its words may differ; use one version throughout to rule that out"
        )
