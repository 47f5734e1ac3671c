"""The overview in plain words: what the data is, what was dropped, and how well the model does."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from plda_cli.core.log import counted
from plda_cli.core.model import Model
from plda_cli.evaluate.scores import baseline_of
from plda_cli.present.score_tables import LOWER, MEANINGS
from plda_cli.report.survey import Survey

STABLE = 0.7  # a topic that recurs so often is one to build a finding on
NAMED = 3  # labels in a sentence

# The scores that the page shows; `plda evaluate` has more.
SCORE_NAMES = {
    "precision_at_1": "Precision at 1",
    "r_precision": "R-precision",
    "micro_f1": "Micro F1",
    "log_loss": "Log loss",
    "perplexity": "Perplexity",
    "npmi": "Coherence (NPMI)",
    "exclusivity": "Exclusivity",
}
# Setting: (what it is called, its value when it does nothing).
OPTIONAL_SETTINGS = {
    "stem": ("Stemmer", None),
    "min_doc_freq": ("Fewest documents of a word", 1),
    "max_doc_share": ("Largest share of documents of a word", 1.0),
    "min_label_freq": ("Fewest documents of a label", 1),
    "unlabeled": ("Unlabelled documents use", "guess"),
    "chains": ("Chains", 1),
    "random_seed": ("Random seed", None),
}


class Score(NamedTuple):
    name: str
    value: str
    baseline: str
    meaning: str


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def data_sentences(survey: Survey) -> Iterator[str]:
    model, layout, coverage = survey.model, survey.model.layout, survey.coverage
    length = round(int(model.word_counts.sum()) / max(model.documents, 1))
    documents = counted(model.documents, "document")
    yield f"The model learned from {documents}, of {counted(length, 'token')} on average."
    if layout.labels:
        sizes = model.label_documents
        commonest = np.argsort(-sizes, kind="stable")[:NAMED]
        named = _listed(
            [f"{layout.labels[label]} ({sizes[label] / model.documents:.0%})" for label in commonest]
        )
        yield f"They carry {counted(layout.latent, 'label')}, most often {named}."
        if once := int(np.count_nonzero(sizes == 1)):
            yield f"{once:,} of the labels {'is' if once == 1 else 'are'} on one document only."
    if not survey.is_training_corpus:
        unseen = int(survey.unseen.sum())
        new = "all" if unseen == coverage.documents else f"{unseen:,} of them"
        yield f"This page is about {counted(coverage.documents, 'document')}, {new} new to the model."
    if layout.labels and (unlabelled := int(np.count_nonzero(survey.corpus.label_counts == 0))):
        yield f"{counted(unlabelled, 'document')} here {'has' if unlabelled == 1 else 'have'} no label."


def dropped_sentences(survey: Survey) -> Iterator[str]:
    coverage, unknown = survey.coverage, survey.coverage.tokens - survey.coverage.known
    if removed := list(survey.corpus.removed):
        yield f"Reading left out {_listed(removed)}."
    if unknown:
        why = "were pruned in training" if survey.is_training_corpus else "are unknown to the model"
        yield f"{unknown:,} of the {coverage.tokens:,} tokens ({unknown / coverage.tokens:.1%}) {why}."
    else:
        yield f"The model knows all of the {coverage.tokens:,} tokens."
    if coverage.wordless:
        yield f"No known word is left in {counted(coverage.wordless, 'document')}."
    if labels := coverage.unknown_labels:
        commonest = sorted(labels, key=lambda label: (-labels[label], label))[:NAMED]
        yield f"The model lacks {len(labels):,} of their labels, such as {_listed(commonest)}."


def verdict_sentences(survey: Survey) -> Iterator[str]:
    scores, model = survey.scores, survey.model
    where = (
        "On training documents that were set aside in turn" if survey.is_mostly_seen else "On these documents"
    )
    if pair := _with_baseline(scores, "precision_at_1"):
        than = "against" if pair[0] > pair[1] else "which is no better than"
        yield (
            f"{where}, the first label that it suggests is right for {pair[0]:.0%},"
            f" {than} {pair[1]:.0%} from always naming the commonest."
        )
    elif pair := _with_baseline(scores, "log_loss"):
        right, guessed = np.exp(np.negative(pair))
        yield (
            f"{where}, it typically gives the right class a probability of {right:.0%},"
            f" against {guessed:.0%} from the classes' sizes alone."
        )
    if pair := _with_baseline(scores, "perplexity"):
        how, change = ("better", "lower") if pair[0] < pair[1] else ("worse", "higher")
        yield (
            f"It predicts unseen words {how} than plain word frequencies do:"
            f" its perplexity is {abs(1 - pair[0] / pair[1]):.0%} {change}."
        )
    if pair := _with_baseline(scores, "npmi"):
        how = "more" if pair[0] > pair[1] else "no more"
        yield f"A topic's top words keep {how} company with each other than the commonest words do."
    if empty := int(survey.empty.sum()):
        yield f"{counted(empty, 'topic')} {'is' if empty == 1 else 'are'} nearly empty, and marked so."
    if model.topics.stability is not None:
        stable = int(np.count_nonzero(model.topics.stability[~survey.empty] >= STABLE))
        yield f"{counted(stable, 'topic')} came back in {STABLE:.0%} or more of the fits; trust those most."
    if model.converged is False:
        yield "Training reached its cap of sweeps before it settled."


def _with_baseline(scores: dict[str, float], metric: str) -> tuple[float, float] | None:
    baseline = baseline_of(scores, metric)
    return (scores[metric], baseline) if metric in scores and baseline is not None else None


def score_rows(scores: dict[str, float]) -> Iterator[Score]:
    for metric, name in SCORE_NAMES.items():
        if metric in scores:
            pair, form = (
                _with_baseline(scores, metric) or [scores[metric]],
                ",.1f" if metric == "perplexity" else ".3f",
            )
            value, baseline, *_ = (*(format(each, form).replace("-", "−") for each in pair), "")
            better, meaning = MEANINGS[metric]
            way = "Lower" if better == LOWER else "Higher"
            yield Score(name, value, baseline, f"{meaning[0].upper()}{meaning[1:]}. {way} is better.")


def _range(values: Any, form: str) -> str:
    low, high = (format(value, form) for value in (min(values), max(values)))
    return low if low == high else f"{low} to {high}"


def setting_rows(model: Model) -> Iterator[tuple[str, object]]:
    settings, sizes, details = model.settings, model.layout.sizes.tolist(), model.topics.details
    method = {"cvb0": "CVB0", "gibbs": "Gibbs sampling"}.get(settings.get("method") or "", "Imported")
    yield "Method", f"{method}, {counted(len(model.curve), 'sweep')}" if model.curve else method
    if model.layout.labels:
        yield "Topics per label", _range(sizes[:-1], ",")
        yield "Shared topics" if model.abilities.classifies else "Latent topics", sizes[-1]
    yield "Prior per topic, α", _range(model.topics.alpha.tolist(), ".3g")
    yield "Prior per word, β", f"{model.topics.beta:.3g}"
    if model.abilities.classifies and details.get("transform") is not None:
        yield "Transformation", "learned"
    elif model.abilities.classifies and len(set(details["lambda"])) == 1:
        yield "λ of every class", f"{details['lambda'][0]:.3g}"
    elif model.abilities.classifies:
        for label, value in zip(model.layout.labels, details["lambda"], strict=True):
            yield f"λ of {label}", f"{value:.3g}"
    for key, (name, idle) in OPTIONAL_SETTINGS.items():
        if settings.get(key) not in (None, idle):
            yield name, settings[key]
