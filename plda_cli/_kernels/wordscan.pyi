from array import array
from collections.abc import Callable, Iterable

from plda_cli._kernels.scan import Strings

class Finder:
    def __init__(
        self,
        kind_of: Callable[[str], int],
        icu: Callable[[], tuple[int, ...]],
        composed: Callable[[str], str],
        lowercase: bool,
        names: dict[str, int],
        phrases: list[tuple[bytes, int, bool]],
    ) -> None: ...
    def gaps(self, text: str, forms: list[str]) -> bytearray: ...

class Page:
    texts: list[str]
    has_unspaced: bool
    def __init__(self, finder: Finder, texts: Iterable[str], located: bool = False) -> None: ...
    def number(self, strings: Strings) -> tuple[bytearray, array[int]]: ...
    def gaps_before(self) -> bytearray: ...
    def places(self) -> bytearray: ...
    def debris(self) -> list[int]: ...
