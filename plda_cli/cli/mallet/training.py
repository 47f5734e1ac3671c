"""What `train-topics` and LabeledLDA share: where they start, what they log, and their outputs."""

import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import click

from plda_cli.cli.mallet.options import (
    doc_topics_options,
    file,
    flag,
    number,
    output_file,
    seed_option,
    was_given,
    whole,
)
from plda_cli.cli.options import FiniteRange, combined
from plda_cli.core.corpus import Corpus
from plda_cli.core.log import log
from plda_cli.core.sample import Sample
from plda_cli.formats.mallet import reports, tables
from plda_cli.formats.mallet.corpora import read_imported
from plda_cli.formats.mallet.diagnostics import diagnostics
from plda_cli.formats.mallet.saved import read_saved, write_saved
from plda_cli.formats.mallet.state import read_state, write_state
from plda_cli.formats.model import write_model
from plda_cli.formats.streams import check_outputs, display_name, open_output
from plda_cli.train.mallet import LastSampleFit
from plda_cli.train.settings import LARGEST_PRIOR, SMALLEST_PRIOR, Settings

LOG_INTERVAL = 10
PRIOR = FiniteRange(SMALLEST_PRIOR, LARGEST_PRIOR)

Values = dict[str, Any]

# Each text output's option, help and lines.
_TEXTS: dict[str, tuple[str, Callable[[Sample, Values], Iterable[bytes]]]] = {
    "output_topic_keys": ("Each topic's top words.", lambda s, o: tables.topic_keys(s, o["num_top_words"])),
    "output_doc_topics": (
        "Each document's topic shares.",
        lambda s, o: tables.DocTopics(o["doc_topics_threshold"], o["doc_topics_max"]).of_sample(s),
    ),
    "output_topic_docs": (
        "Each topic's top documents.",
        lambda s, o: tables.topic_docs(s, o["num_top_docs"]),
    ),
    "topic_word_weights_file": (
        "Count + beta of every topic and word.",
        lambda s, _: tables.topic_word_weights(s),
    ),
    "word_topic_counts_file": ("Each word's counts by topic.", lambda s, _: tables.word_topic_counts(s)),
    "xml_topic_report": ("Top words, as XML.", lambda s, o: reports.topic_report(s, o["num_top_words"])),
    "xml_topic_phrase_report": (
        "Top words and phrases, as XML.",
        lambda s, o: reports.phrase_report(s, o["num_top_words"]),
    ),
    "diagnostics_file": ("Scores of topic quality, as XML.", lambda s, o: diagnostics(s, o["num_top_words"])),
}
_MODELS = ("inferencer_filename", "evaluator_filename")
_SNAPSHOTS = ("output_state", "output_model")

training_options = combined(
    number("--beta", 0.01, "The prior for each word.", PRIOR),
    whole("--num-iterations", 1000, "Sweeps of Gibbs sampling."),
    seed_option(0),
    file("--input", "The corpus."),
    file("--input-state", "Start from this state's topics and priors; needs --input."),
    file("--input-model", "Start from what --output-model wrote."),
    flag("--no-inference", "Write the outputs without sampling."),
    whole("--show-topics-interval", 50, "Log the top words every N sweeps; 0 for never."),
    file("--output-state", "Each token's topic, gzipped."),
    whole("--output-state-interval", 0, "Also write it every N sweeps, as `FILE.<sweep>`."),
    file("--output-model", "A plda model that sampling can go on from."),
    whole("--output-model-interval", 0, "Also write it every N sweeps, as `FILE.<sweep>`."),
    output_file("--inferencer-filename", "A plda model, for infer-topics."),
    output_file("--evaluator-filename", "The same, for evaluate-topics."),
    *(output_file(f"--{name.replace('_', '-')}", help) for name, (help, _) in _TEXTS.items()),
    whole("--num-top-words", 20, "Words to list for each topic."),
    whole("--num-top-docs", 100, "Documents to list for each topic."),
    doc_topics_options,
)


def fit_and_write(settings: Settings, options: Values, threads: int = 1) -> None:
    sweeps = 0 if options["no_inference"] else options["num_iterations"]
    snapshots = _snapshots(options, sweeps)
    outputs = [options[name] for name in (*_TEXTS, *_MODELS, *_SNAPSHOTS)]
    read = [options[name] for name in ("input", "input_state", "input_model")] + [*options["config"]]
    check_outputs([*outputs, *(path for due in snapshots.values() for path in due.values())], read)
    seed = options["random_seed"]
    settings = replace(
        settings,
        method="gibbs",
        num_iterations=sweeps,
        beta=options["beta"],
        random_seed=seed,
        suggester=False,
        sort_labels=False,
    )
    fit = _started(settings, options, threads)
    log.info(f"random seed: {seed}")

    def after_sweep(sweep: int) -> None:
        if log.isEnabledFor(logging.INFO):
            if options["show_topics_interval"] and sweep % options["show_topics_interval"] == 0:
                log.info("\n" + b"".join(tables.topic_keys(fit.sample(), options["num_top_words"])).decode())
            if sweep % LOG_INTERVAL == 0:
                log.info(f"<{sweep}> LL/token: {fit.log_likelihood_per_token():.5f}")
        if sweep in snapshots:
            _write(fit, snapshots[sweep], options)

    fit.run(after_sweep)
    _write(fit, options, options)


def _snapshots(options: Values, sweeps: int) -> dict[int, dict[str, str]]:
    """The files that are due after each sweep."""
    due: dict[int, dict[str, str]] = {}
    for name in _SNAPSHOTS:
        if interval := options[f"{name}_interval"]:
            if options[name] in (None, "-"):
                option = f"--{name.replace('_', '-')}"
                raise click.UsageError(f"{option}-interval needs a file name in {option}.")
            for sweep in range(interval, sweeps + 1, interval):
                due.setdefault(sweep, {})[name] = f"{options[name]}.{sweep}"
    return due


def _started(settings: Settings, options: Values, threads: int) -> LastSampleFit:
    if not (options["input"] or options["input_model"]):
        raise click.UsageError("name the corpus with --input.")
    corpus: Corpus | None = read_imported(options["input"]) if options["input"] else None
    saved = read_saved(options["input_model"], settings.kind) if options["input_model"] else None
    if corpus is None:
        assert saved is not None
        corpus = saved.corpus
    saved = read_state(options["input_state"]) if options["input_state"] else saved
    name = display_name(options["input_state"] or options["input_model"] or "")
    if saved is not None:
        log.info(f"topics and priors come from {name}")
        if not settings.abilities.uses_labels and not was_given("num_topics"):
            settings = replace(settings, num_topics=len(saved.alpha))
    return LastSampleFit(corpus, settings, threads, saved, name)


def _write(fit: LastSampleFit, paths: Values, options: Values) -> None:
    sample = fit.sample()
    if paths.get("output_state"):
        write_state(sample, paths["output_state"])
    if paths.get("output_model"):
        write_saved(fit.model(sample), sample, paths["output_model"])
    for path in filter(None, map(paths.get, _MODELS)):
        write_model(fit.model(sample), path)
    for name, (_, lines) in _TEXTS.items():
        if paths.get(name):
            with open_output(paths[name]) as stream:
                stream.writelines(lines(sample, options))
