"""Failures that a user can fix. A message gives the cause and the cure."""


class PldaError(ValueError):
    """Bad input or a failed step: exit status 1."""

    def __init__(self, message: str, source: str | None = None, line: int | None = None) -> None:
        place = f"{source}, line {line}" if line is not None else source
        super().__init__(f"{place}: {message}" if place else message)


class UsageError(PldaError):
    """A wrong call: exit status 2."""
