"""The settings that only conditional models have, with their defaults."""

from dataclasses import dataclass

import numpy as np

from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.parameters import spelled
from plda_cli.text.words import composed
from plda_cli.train.settings import Settings

DEFAULT_STEPS = 10  # the surface is smooth, and a finer grid only fits its noise


@dataclass(frozen=True)
class Choices:
    chains: int
    grids: list[list[float]]  # the values that each class's lambda may take
    learn_transform: bool
    damped: bool

    @classmethod
    def of(cls, settings: Settings, labels: list[str]) -> "Choices":
        fixed = {composed(label): value for label, value in settings.lambdas.items()}
        searches = list(filter(None, (settings.lambda_steps, settings.lambda_grid)))
        if len(searches) + ("" in fixed) > 1:
            raise UsageError(
                f"give only one of {spelled('lambda_steps')}, {spelled('lambda_grid')} and one"
                f" {spelled('lambdas')} for all classes"
            )
        if unknown := sorted(set(fixed) - {"", *labels}):
            raise PldaError(f"{spelled('lambdas')} names {unknown[0]!r}, which is not one of the classes")
        steps = settings.lambda_steps or DEFAULT_STEPS
        # Without 0, at which the shared topics are empty.
        grid = settings.lambda_grid or (np.arange(1, steps + 1) / steps).round(6).tolist()
        if "" in fixed:
            grid = [fixed[""]]
        return cls(
            settings.chains,
            [[fixed[label]] if label in fixed else grid for label in labels],
            settings.learn_transform,
            settings.variant == "damped",
        )
