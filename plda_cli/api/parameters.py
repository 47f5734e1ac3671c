"""A class's parameters, made from the definitions that the command's options are made from."""

import inspect
import textwrap
from collections.abc import Collection
from dataclasses import fields
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from plda_cli.core.errors import UsageError
from plda_cli.core.kinds import KINDS
from plda_cli.core.parameters import MAX_THREADS, PYTHON_NAMES
from plda_cli.core.rules import SetOf, Text, Whole
from plda_cli.core.threads import available_cores
from plda_cli.formats.options import TOKENIZER_OPTIONS, ReadOptions
from plda_cli.train.settings import ABOUT, DEFAULTS

# What scikit-learn, gensim and tomotopy call our parameters, so that a refusal can point to ours.
_OTHERS_NAMES = {
    **dict.fromkeys(["n_components", "k"], "num_topics"),
    **dict.fromkeys(["max_iter", "passes"], "num_iterations"),
    "seed": "random_state",
    "workers": "n_jobs",
}
_LABEL_OPTIONS = ("label_separator", "preserve_label_case")
_WORD_LISTS = {"stopwords": "stop_list", "extra_stopwords": "more_stop_words"}  # for corpus_of_texts
_READING_DEFAULTS: dict[str, Any] = {each.name: each.default for each in fields(ReadOptions)}
_RUNNING = {
    "input_model": (None, "A fitted model, or its file, to start from. Its topics keep their numbers."),
    "checkpoint": (None, "A file in which the state is saved now and then. The same call resumes from it."),
    "n_jobs": (None, "Threads to use; -1 is all cores.  [default: all cores; one for gibbs]"),
    "verbose": (False, "Show a progress bar and the command's summaries."),
}


def _setting_names(kind: str) -> list[str]:
    return [name for name, about in ABOUT.items() if about.help and kind in about.kinds and name != "kind"]


def _reading_names(kind: str) -> list[str]:
    return [*TOKENIZER_OPTIONS, "chunk_size", *_LABEL_OPTIONS * KINDS[kind].uses_labels]


def _described(kind: str) -> dict[str, tuple[Any, str]]:
    """Each parameter's default and meaning. scikit-learn wants no default that could be changed in place."""
    settings = {
        PYTHON_NAMES.get(name, name): (
            None if DEFAULTS[name] == {} else DEFAULTS[name],
            ABOUT[name].help or "",
        )
        for name in _setting_names(kind)
    }
    reading = {
        name: (None if _READING_DEFAULTS[name] == () else _READING_DEFAULTS[name], "As for `plda import`.")
        for name in _reading_names(kind)
    }
    return settings | reading | _RUNNING


class Parameters:
    """scikit-learn's conventions: parameters are kept as they were given, and `fit` checks them."""

    kind: ClassVar[str]
    _defaults: ClassVar[dict[str, Any]]

    random_state: Any
    input_model: Any
    checkpoint: Any
    n_jobs: int | None
    verbose: bool

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is None:
            return
        described = _described(kind)
        cls.kind, cls._defaults = kind, {name: default for name, (default, _) in described.items()}
        lines = (
            f"{name}\n{textwrap.indent(textwrap.fill(text, 96), '    ')}"
            for name, (_, text) in described.items()
        )
        cls.__doc__ = "\n".join([inspect.cleandoc(cls.__doc__ or ""), "", "Parameters", "----------", *lines])

        def __init__(self: Parameters, **parameters: Any) -> None:
            Parameters.__init__(self, **parameters)

        own = inspect.Parameter("self", inspect.Parameter.POSITIONAL_ONLY)
        named = (
            inspect.Parameter(name, own.KEYWORD_ONLY, default=value) for name, value in cls._defaults.items()
        )
        __init__.__signature__ = inspect.Signature([own, *named])  # type: ignore[attr-defined]
        __init__.__qualname__ = f"{cls.__name__}.__init__"
        cls.__init__ = __init__  # type: ignore[method-assign]

    def __init__(self, **parameters: Any) -> None:
        Parameters.set_params(self, **self._defaults | parameters)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._defaults}

    def set_params(self, **parameters: Any) -> Self:
        if unknown := sorted(parameters.keys() - self._defaults.keys()):
            from difflib import get_close_matches

            meant = (PYTHON_NAMES | _OTHERS_NAMES).get(unknown[0], unknown[0])
            close = ", ".join(get_close_matches(meant, self._defaults, cutoff=0))
            raise UsageError(
                f"{type(self).__name__} has no parameter {unknown[0]!r}; the closest are {close}"
            )
        vars(self).update(parameters)
        return self

    def __sklearn_clone__(self) -> Self:
        """scikit-learn's own would also clone `input_model`, and so forget its topics."""
        return type(self)(**self.get_params())

    def __repr__(self) -> str:
        shown = {name: repr(value) for name, value in self.get_params().items()}
        given = (f"{name}={text}" for name, text in shown.items() if text != repr(self._defaults[name]))
        return f"{type(self).__name__}({', '.join(given)})"


def settings_given(parameters: Parameters) -> dict[str, Any]:
    """The fields of Settings that were not left at their defaults."""
    given = {
        name: getattr(parameters, PYTHON_NAMES.get(name, name)) for name in _setting_names(parameters.kind)
    }
    if isinstance(parameters.random_state, np.random.RandomState | np.random.Generator):
        given["random_seed"] = int.from_bytes(parameters.random_state.bytes(4))
    if isinstance(given.get("lambdas"), Real):
        given["lambdas"] = {"": given["lambdas"]}
    changed = {
        name: value
        for name, value in given.items()
        if value is not None and repr(value) != repr(DEFAULTS[name])
    }
    return changed | {"kind": parameters.kind}


def reading_of(parameters: Parameters) -> tuple[ReadOptions, dict[str, list[str]]]:
    """Also the stop words that were given as words, where the command takes a language or a file."""
    given = {name: getattr(parameters, name) for name in _reading_names(parameters.kind)}
    words: dict[str, list[str]] = {
        argument: SetOf(Text()).checked(name, listed) if len(listed := given.pop(name)) else []
        for name, argument in _WORD_LISTS.items()
        if isinstance(given[name], Collection) and not isinstance(given[name], str)
    }
    return ReadOptions(**given), words


def label_reading_of(parameters: Parameters) -> ReadOptions:
    """What of `reading_of` still applies once a model has its tokeniser."""
    return ReadOptions(
        **{name: getattr(parameters, name, _READING_DEFAULTS[name]) for name in _LABEL_OPTIONS}
    )


def threads_of(parameters: Parameters) -> int | None:
    if parameters.n_jobs is None:
        return None
    jobs: int = Whole(-MAX_THREADS, MAX_THREADS).checked("n_jobs", parameters.n_jobs)
    if jobs == 0:
        raise UsageError("n_jobs cannot be 0; give a number of threads, or -1 for all cores")
    return jobs if jobs > 0 else max(1, available_cores() + 1 + jobs)


def parameters_of(kind: str, recorded: dict[str, Any]) -> dict[str, Any]:
    """From the settings that a model records. Those of format 1 had other names for a few."""
    recorded = recorded | specific if isinstance(specific := recorded.get("specific"), dict) else recorded
    renamed = {"lambdas": recorded.get("fixed_lambda"), "num_topics": recorded.get("latent_topics")}
    given = {name: recorded.get(name, renamed.get(name)) for name in _setting_names(kind)}
    return {PYTHON_NAMES.get(name, name): value for name, value in given.items() if value not in (None, {})}
