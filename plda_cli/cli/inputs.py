"""The options that name an input, a model or a column. No command may drop one of their values.

They are known by their metavars, so a new option is covered without being listed.
"""

from collections.abc import Sequence

import click

from plda_cli.core.errors import UsageError

PATH_METAVARS = ("FILE", "PATH", "CORPUS", "MODEL", "DIR")


class OutputOption(click.Option):
    """For an output whose name does not say so."""


def names_path(option: click.Parameter) -> bool:
    return (option.metavar or "").startswith(PATH_METAVARS)


def names_input(option: click.Parameter) -> bool:
    is_output = isinstance(option, OutputOption) or "output" in option.opts[-1].split("-")
    return names_path(option) and not is_output


def _names_column(option: click.Parameter) -> bool:
    return option.metavar == "COLUMN" or option.opts[-1].endswith("-column")


def refuse_dropped_values(command: click.Command, args: Sequence[str]) -> None:
    """click would keep the last value of a repeated option, and only one input can get standard input."""
    piped = []
    for option, values in _typed_values(command, args).items():
        name = option.opts[-1]
        if (names_input(option) or _names_column(option)) and not option.multiple and len(set(values)) > 1:
            raise UsageError(f"{name} takes one value, and was given {' and '.join(values)}; keep one")
        if names_input(option):
            piped += [name] * (values if option.multiple else values[-1:]).count("-")
    if len(piped) > 1:
        raise UsageError(f"standard input can hold only one of {' and '.join(piped)}; name a file")


def _typed_values(command: click.Command, args: Sequence[str]) -> dict[click.Parameter, tuple[str, ...]]:
    """Parses the words with a twin of the command, whose options keep every value and check none."""
    options = {
        f"option{number}": option
        for number, option in enumerate(command.params)
        if isinstance(option, click.Option) and not option.is_flag
    }
    twins: list[click.Parameter] = [
        click.Option([name, *option.opts], multiple=True)
        for name, option in options.items()
        if option.type is not click.BOOL  # MALLET's flags may stand bare
    ]
    twin = click.Command(command.name, params=twins, add_help_option=False)
    context = twin.make_context(command.name, list(args), resilient_parsing=True, ignore_unknown_options=True)
    return {options[name]: values for name, values in context.params.items() if values}
