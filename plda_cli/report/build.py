"""From a model and documents to the report, for the command and for Python."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from plda_cli.core.corpus import Corpus
from plda_cli.core.model import Model
from plda_cli.core.threads import Threads
from plda_cli.report.drawing import require_extra
from plda_cli.report.figures import Figure, figures_of
from plda_cli.report.page import page_of
from plda_cli.report.survey import Limits, Survey
from plda_cli.report.usage import usage_of


class Report(NamedTuple):
    page: str
    figures: list[Figure]


def report_of(
    model: Model,
    corpus: Corpus,
    *,
    title: str | None = None,
    group_by: str | None = None,
    names: Mapping[str, str] | None = None,
    given: bool = True,
    seed: int = 1,
    limits: Limits | None = None,
    threads: Threads | None = None,
    advance: Callable[[int], None] = lambda documents: None,
) -> Report:
    """The page shows the documents' text if the corpus has it."""
    require_extra()
    survey = Survey(
        model, corpus, given=given, names=names, seed=seed, limits=limits, threads=threads, advance=advance
    )
    survey.coverage.report(labels_matter=bool(model.layout.labels) and not survey.labelled.any())
    usage = None if group_by is None else usage_of(survey, group_by)
    figures = figures_of(survey)
    page = page_of(survey, figures, usage, title)
    return Report(page, [*figures, *(usage.figures() if usage else ())])
