"""What `plda train` writes besides the model."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import click

from plda_cli.cli.options import combined
from plda_cli.core.kinds import KINDS, Abilities
from plda_cli.core.parameters import option_of
from plda_cli.core.suggester import Doubt
from plda_cli.formats.shares import ShareTable
from plda_cli.formats.streams import open_output
from plda_cli.formats.tables import table_chunks, table_format
from plda_cli.train.fit import Trained
from plda_cli.train.settings import refuse_unless


def _write_table(path: str, header: list[str], rows: Iterable[Sequence[Any]]) -> None:
    with open_output(path) as stream:
        stream.writelines(table_chunks(header, rows, table_format(None, path)))


def _doc_topics(trained: Trained, path: str) -> None:
    cluster = trained.sampler.problem.cluster
    table = ShareTable(trained.model.layout.topic_names, table_format(None, path))
    chunks = cluster.collect(chunk for batch in trained.document_shares() for chunk in table.chunks(*batch))
    with open_output(os.devnull if cluster.rank else path) as stream:
        stream.writelines(table.whole(chunks))


def _label_audit(trained: Trained, path: str) -> None:
    if trained.sampler.problem.cluster.rank == 0:
        _write_table(path, list(Doubt._fields), trained.audit or ())


def _state(trained: Trained, path: str) -> None:
    from plda_cli.train.states import write_trained_state

    write_trained_state(trained, path)


def _lambda_grid(trained: Trained, path: str) -> None:
    from plda_cli.train.conditional.surface import surface_table

    _write_table(path, *surface_table(trained.model))


class Output(NamedTuple):
    help: str
    write: Callable[[Trained, str], None]  # every rank calls it
    suits: Callable[[Abilities], bool] = lambda can: True


OUTPUTS = {
    "output_doc_topics": Output("Also write the training documents' topic shares.", _doc_topics),
    "output_label_audit": Output(
        "Also write the labels that are probably wrong or missing, the most doubtful first.",
        _label_audit,
        lambda can: can.suggests,
    ),
    "output_state": Output("Also write each token's topic, as MALLET's state file.", _state),
    "output_lambda_grid": Output(
        "Conditional: write the conditional log likelihood over the grid as a table.",
        _lambda_grid,
        lambda can: can.classifies,
    ),
}

output_options = combined(
    *(click.option(option_of(name), metavar="FILE", help=output.help) for name, output in OUTPUTS.items())
)


def refuse_unsuited(kind: str, names: Iterable[str]) -> None:
    for name in names:
        refuse_unless(kind, name, (other for other, can in KINDS.items() if OUTPUTS[name].suits(can)))
