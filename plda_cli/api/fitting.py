"""From the arguments of `fit` to a model."""

import os
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from plda_cli.api.calls import progress
from plda_cli.api.inputs import CountMatrix, Given, word_names
from plda_cli.api.parameters import Parameters, reading_of, settings_given, threads_of
from plda_cli.api.targets import Targets
from plda_cli.core.errors import UsageError
from plda_cli.core.kinds import KINDS
from plda_cli.core.model import Model
from plda_cli.core.suggester import Doubt
from plda_cli.core.threads import available_cores
from plda_cli.formats.model import read_model
from plda_cli.text.tokenize import Tokenizer
from plda_cli.train.checkpoint import Checkpoint
from plda_cli.train.fit import train
from plda_cli.train.settings import Settings, refuse_unless
from plda_cli.train.update import settings_for_update


def model_for(
    parameters: Parameters, given: Given, y: Any, vocabulary: Any, start: Any, audit: bool
) -> tuple[Model, list[Doubt] | None]:
    """`start` is None, an earlier model, or the name of its file."""
    earlier = start if isinstance(start, Model | None) else read_model(_path(start, "input_model"))
    chosen, threads = settings_given(parameters), threads_of(parameters)
    options, stop_words = reading_of(parameters)
    settings = settings_for_update(earlier, chosen) if earlier else Settings(**chosen)
    if audit:
        refuse_unless(settings.kind, "audit", (kind for kind, can in KINDS.items() if can.suggests))
    reading: dict[str, Any] = {"threads": threads or available_cores(), **stop_words}
    if tokenising := options.tokenizer_options + ["a list of stop words"] * len(stop_words):
        if earlier:
            raise UsageError(f"{tokenising[0]} does not apply: input_model's tokeniser is used")
        if not isinstance(given.documents, list):
            raise UsageError(f"{tokenising[0]} is for texts; tokens and counts are taken as they are")
    if earlier:
        reading |= {"tokenizer": Tokenizer(earlier.tokenizer), "known_labels": earlier.layout.labels}

    arrays: dict[str, Any] = {}
    if isinstance(counts := given.documents, CountMatrix):
        arrays["columns"] = counts.columns or word_names(vocabulary, counts.rows.width)
    elif vocabulary is not None:
        raise UsageError("vocabulary names the columns of a count matrix, and X is not one")
    labels, can = None, settings.abilities
    if y is not None and can.uses_labels:
        given.refuse_labels_in_text(y)
        targets = Targets.of(y, len(given), options)
        labels, arrays = targets.rows, arrays | {"targets": targets.form, "classes": targets.values}
    elif can.needs_labels and not settings.seed_words:
        raise UsageError(
            f"{can.class_name} requires y to be passed, but the target y is None; LDA needs none"
        )
    corpus = given.corpus(labels, options, arrays.get("columns", ()), **reading)

    saver = Checkpoint(_path(parameters.checkpoint, "checkpoint")) if parameters.checkpoint else None
    with progress("sweeps", settings.num_iterations) as advance, ExitStack() as cleanup:
        if saver:
            cleanup.callback(saver.release)
        trained = train(
            corpus,
            settings,
            threads=threads,
            checkpoint=saver,
            watch=lambda run: advance(1),
            input_model=earlier,
            audit=audit,
        )
        if saver:
            saver.remove()
    return replace(trained.model, arrays=arrays), trained.audit if audit else None


def _path(value: Any, name: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise UsageError(f"{name} must be the name of a file, not {value!r}")
    return os.fspath(value)
