"""Assembles the report: one HTML file that loads nothing."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

import orjson

from plda_cli import __version__
from plda_cli.core.log import counted
from plda_cli.infer.predictions import has_probabilities
from plda_cli.report import summary
from plda_cli.report.charts import COLOURS
from plda_cli.report.checks import doubts_of, synonyms_of
from plda_cli.report.content import content_of
from plda_cli.report.figures import Figure
from plda_cli.report.survey import Survey
from plda_cli.report.usage import Usage

EXPLANATIONS = {
    "plda": "Each label has its own topics, and a document uses those of its labels.",
    "pldp": "Each label has as many topics as it needs, and a document uses those of its labels.",
    "conditional": "Each class has its own topics and shares others, tuned to classify.",
    "lda": "Every document is a mixture of the same topics; labels play no part.",
    "labeled-lda": "Each label is one topic, and a document is a mixture of its labels.",
}
# Joined into one script in this order, so each may use those before it.
SCRIPTS = ("dom", "model", "address", "pointer", "charts", "search", "documents", "topics", "usage", "main")


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets", name).read_text("utf-8")


def page_of(survey: Survey, figures: list[Figure], usage: Usage | None, title: str | None) -> str:
    import jinja2

    model, doubts = survey.model, doubts_of(survey)
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in SCRIPTS)
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"counted": counted, "number": "{:,}".format, "percent": "{:.0%}".format}
    content = content_of(survey, usage, [doubt.row for doubt in doubts])
    return environment.from_string(_asset("page.html")).render(
        title=title or f"{model.abilities.title} report",
        explanation=f"{model.abilities.title}. " * bool(title) + EXPLANATIONS[model.kind],
        version=__version__,
        survey=survey,
        model=model,
        findings={
            "The data": summary.data_sentences(survey),
            "What was dropped": summary.dropped_sentences(survey),
            "How well the model does": summary.verdict_sentences(survey),
        },
        settings=summary.setting_rows(model),
        scores=list(summary.score_rows(survey.scores)),
        figures=figures,
        usage=usage,
        doubts=doubts,
        synonyms=synonyms_of(survey),
        examples=len(content["examples"]),
        has_suggestions=has_probabilities(model),
        colours=COLOURS,
        style=_asset("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        # With these two left out, no text can end the element or open a comment in it.
        content=orjson.dumps(content).decode().replace("</", "<\\/").replace("<!", "\\u003c!"),
    )
