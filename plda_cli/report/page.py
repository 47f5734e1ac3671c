"""Assembles the report: one HTML file that loads nothing."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

import orjson

from plda_cli import __version__
from plda_cli.core.log import counted
from plda_cli.core.model import Model
from plda_cli.present.score_tables import MEANINGS
from plda_cli.report.charts import COLOURS
from plda_cli.report.content import content_of
from plda_cli.report.figures import Figure
from plda_cli.report.survey import Survey

# Kind: (name, what it does).
KINDS = {
    "plda": (
        "Partially labelled LDA",
        "Each label has its own topics, and a document uses those of its labels.",
    ),
    "pldp": (
        "Partially labelled Dirichlet process",
        "Each label has as many topics as it needs, and a document uses those of its labels.",
    ),
    "conditional": ("Conditional LDA", "Each class has its own topics and shares others, tuned to classify."),
    "lda": ("LDA", "Every document is a mixture of the same topics; labels play no part."),
    "labeled-lda": ("Labeled LDA", "Each label is one topic, and a document is a mixture of its labels."),
}
SCORE_NAMES = {
    "precision_at_1": "Precision at 1",
    "r_precision": "R-precision",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "npmi": "Coherence (NPMI)",
    "umass": "Coherence (UMass)",
    "htjs_correlation_tfidf": "HTJS correlation, tf-idf",
    "htjs_correlation_tags": "HTJS correlation, tags",
}
# Setting: (what it is called, its value when it does nothing).
OPTIONAL_SETTINGS = {
    "stem": ("Stemmer", None),
    "min_doc_freq": ("Fewest documents of a word", 1),
    "max_doc_share": ("Largest share of documents of a word", 1.0),
    "min_label_freq": ("Fewest documents of a label", 1),
    "unlabeled": ("Unlabelled documents use", "latent"),
    "random_seed": ("Random seed", None),
}


def page_of(survey: Survey, figures: list[Figure], title: str | None = None) -> bytes:
    import jinja2

    model = survey.model
    template, style, script = (
        files(__package__).joinpath("assets", f"page.{suffix}").read_text("utf-8")
        for suffix in ("html", "css", "js")
    )
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": counted, "number": "{:,}".format}
    kind, explanation = KINDS.get(model.kind, (model.kind, ""))
    page = environment.from_string(template).render(
        title=title or f"{kind} report",
        kind=kind if title else None,
        explanation=explanation,
        version=__version__,
        survey=survey,
        model=model,
        settings=_settings(model),
        scores=_scores(survey.scores),
        figures=figures,
        colours=COLOURS,
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        # With no `<` left, no text can end the element or open a comment in it.
        content=orjson.dumps(content_of(survey)).decode().replace("<", "\\u003c"),
    )
    return page.encode(errors="replace")


def _range(values: Any, form: str) -> str:
    low, high = (format(value, form) for value in (min(values), max(values)))
    return low if low == high else f"{low} to {high}"


def _settings(model: Model) -> list[tuple[str, object]]:
    settings, sizes, details = model.settings, model.layout.sizes.tolist(), model.topics.details
    method = {"cvb0": "CVB0", "gibbs": "Gibbs sampling"}.get(settings.get("method") or "", "Imported")
    rows: list[tuple[str, object]] = [
        ("Method", f"{method}, {counted(len(model.curve), 'sweep')}" if model.curve else method)
    ]
    if model.layout.labels:
        rows.append(("Topics per label", _range(sizes[:-1], ",")))
        rows.append(("Shared topics" if model.kind == "conditional" else "Latent topics", sizes[-1]))
    rows.append(("Prior per topic, α", _range(model.topics.alpha.tolist(), ".3g")))
    rows.append(("Prior per word, β", f"{model.topics.beta:.3g}"))
    if model.kind == "conditional":
        learned = details.get("transform") is not None
        rows.append(("Transformation", "learned" if learned else f"λ {_range(details['lambda'], '.3g')}"))
        rows.append(("Chains", 1 + len(model.more_chains)))
    return rows + [
        (name, settings[key])
        for key, (name, idle) in OPTIONAL_SETTINGS.items()
        if settings.get(key, idle) != idle
    ]


def _scores(values: dict[str, float]) -> list[tuple[str, str, str, str]]:
    """Rows of name, value, which way is better and meaning. Plain counts are left to the note below."""
    return [
        (
            SCORE_NAMES.get(metric, metric.replace("_", " ").capitalize().replace("Htjs", "HTJS")),
            format(values[metric], ",.1f" if metric == "perplexity" else ".3f").replace("-", "−"),
            *meaning,
        )
        for metric, meaning in MEANINGS.items()
        if isinstance(values.get(metric), float)
    ]
