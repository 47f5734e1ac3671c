"""The options of `plda train` that only conditional models have."""

from typing import TYPE_CHECKING

import click

from plda_cli.cli.options import Number, combined

if TYPE_CHECKING:
    from plda_cli.core.model import Model

NAMES = ("chains", "lambda_steps", "lambda_grid", "lambdas", "learn_transform", "variant")
OUTPUTS = ("output_lambda_grid",)

MAX_CHAINS = 256
MAX_STEPS = 200
SHARE = Number(0, 1)


def _grid(context: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    if text is None:
        return None
    values = sorted({SHARE.convert(part, option, context) for part in text.split(",")})
    if len(values) > MAX_STEPS + 1:
        raise click.BadParameter(f"give at most {MAX_STEPS + 1} values.")
    return values


def _fixed(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, float] | None:
    """By label. The empty name stands for every class that is not named."""
    fixed: dict[str, float] = {}
    for text in given:
        label, _, value = text.rpartition("=")
        if label in fixed:
            raise click.BadParameter(f"given twice for {repr(label) if label else 'all classes'}.")
        fixed[label] = SHARE.convert(value, option, context)
    return dict(sorted(fixed.items())) or None


options = combined(
    click.option(
        "--chains",
        type=click.IntRange(1, MAX_CHAINS),
        metavar="N",
        help="Conditional: classify with N independent fits together.  [default: 1]",
    ),
    click.option(
        "--lambda-steps",
        type=click.IntRange(1, MAX_STEPS),
        metavar="N",
        help="Conditional: search lambda among 1/N, 2/N, ..., 1.  [default: 10]",
    ),
    click.option(
        "--lambda-grid",
        callback=_grid,
        metavar="X,X,...",
        help="Conditional: search lambda among these values instead.",
    ),
    click.option(
        "--lambda",
        "lambdas",
        multiple=True,
        callback=_fixed,
        metavar="[LABEL=]X",
        help="Conditional: fix lambda, for all classes or for one. Repeatable.",
    ),
    click.option(
        "--learn-transform",
        is_flag=True,
        default=None,
        help="Conditional: go on from the best lambda to an unrestricted matrix T for each class.",
    ),
    click.option(
        "--variant",
        type=click.Choice(["damped", "paper"]),
        help="Conditional: damped discounts repeated words and long documents, and also weighs the evidence"
        " against a class; paper does neither.  [default: damped]",
    ),
    click.option(
        "--output-lambda-grid",
        metavar="FILE",
        help="Conditional: write the conditional log likelihood over the grid as a table.",
    ),
)


def write_outputs(model: "Model", paths: dict[str, str]) -> None:
    from plda_cli.formats.streams import open_output
    from plda_cli.formats.tables import table_chunks, table_format
    from plda_cli.train.conditional.surface import surface_table

    if path := paths.get("output_lambda_grid"):
        with open_output(path) as stream:
            for chunk in table_chunks(*surface_table(model), table_format(None, path)):
                stream.write(chunk)
