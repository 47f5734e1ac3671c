"""The options of `plda train` that decide the model, and their checks."""

from typing import Any

import click

from plda_cli.cli import train_conditional, train_pldp
from plda_cli.cli.options import Number, combined
from plda_cli.core.errors import UsageError
from plda_cli.core.kinds import KINDS
from plda_cli.formats.label_lists import read_label_topics, read_labels
from plda_cli.text.stem import stems_of
from plda_cli.train import settings as limits
from plda_cli.train.settings import Settings

_TOPICS = click.IntRange(1, limits.MAX_GROUP_TOPICS)
_PRIOR = Number(limits.SMALLEST_PRIOR, limits.LARGEST_PRIOR)
_AT_LEAST_ONE = click.IntRange(1, 2**31)

# Options that only some types take.
TYPES_TAKING = {
    "topics_per_label": ("plda", "pldp", "conditional"),
    "label_topics": ("plda",),
    "latent_topics": ("plda", "pldp"),
    "num_topics": ("lda",),
    "min_label_freq": ("plda", "pldp", "conditional", "labeled-lda"),
    "keep_labels": ("plda", "pldp", "conditional", "labeled-lda"),
    "cvb0_start": ("plda", "lda", "labeled-lda"),
    "unlabeled": ("plda", "pldp", "labeled-lda"),
    **dict.fromkeys(train_pldp.NAMES, ("pldp",)),
    **dict.fromkeys(train_conditional.NAMES + train_conditional.OUTPUTS, ("conditional",)),
}

model_options = combined(
    click.option(
        "--type",
        "kind",
        type=click.Choice(list(KINDS)),
        default="plda",
        show_default=True,
        help="The model. lda ignores labels; labeled-lda has one topic per label and none latent.",
    ),
    click.option(
        "--topics-per-label",
        type=_TOPICS,
        metavar="N",
        help="Topics of each label; for pldp, how many to start from."
        f"  [default: {limits.DEFAULT_TOPICS_PER_LABEL}; conditional: {limits.DEFAULT_CONDITIONAL_TOPICS}]",
    ),
    click.option(
        "--label-topics", metavar="FILE", help="Lines `label<TAB>K` that set single labels' topics."
    ),
    click.option(
        "--latent-topics",
        type=click.IntRange(0, limits.MAX_GROUP_TOPICS),
        metavar="N",
        help=f"Topics that every document shares.  [default: {limits.DEFAULT_LATENT_TOPICS}]",
    ),
    click.option(
        "--num-topics",
        type=_TOPICS,
        metavar="N",
        help=f"Topics for lda.  [default: {limits.DEFAULT_LDA_TOPICS}]",
    ),
    click.option(
        "--method",
        type=click.Choice(limits.METHODS),
        help="The sampler.  [default: cvb0, or gibbs where documents have hundreds of topics]",
    ),
    click.option(
        "--cvb0-start",
        type=_AT_LEAST_ONE,
        metavar="N",
        help="With --method gibbs: start from N sweeps of cvb0, such as 80. That takes cvb0's memory.",
    ),
    click.option(
        "--num-iterations",
        type=click.IntRange(0, 2**31),
        metavar="N",
        help="Exactly N sweeps.  [default: until converged]",
    ),
    click.option(
        "--alpha", type=_PRIOR, metavar="X", help="Prior of each topic in a document.  [default: fitted]"
    ),
    click.option(
        "--beta", type=_PRIOR, metavar="X", help="Prior of each word in a topic.  [default: fitted]"
    ),
    click.option(
        "--optimize-interval",
        type=click.IntRange(0, 2**31),
        metavar="N",
        help="Refit both priors, even given ones, every N sweeps; 0 keeps them fixed.",
    ),
    click.option("--stem", metavar="LANGUAGE", help="Merge words by stem, such as english or porter."),
    click.option(
        "--min-doc-freq", type=_AT_LEAST_ONE, metavar="N", help="Drop words in fewer than N documents."
    ),
    click.option(
        "--max-doc-share",
        type=Number(0, 1, min_open=True),
        metavar="X",
        help="Drop words in more than this share of the documents.",
    ),
    click.option(
        "--min-label-freq", type=_AT_LEAST_ONE, metavar="N", help="Drop labels on fewer than N documents."
    ),
    click.option("--keep-labels", metavar="FILE", help="Drop all labels but these, one to a line."),
    click.option(
        "--unlabeled",
        type=click.Choice(["latent", "all"]),
        help="A document with no label uses the latent topics, or may use every label.  [default: latent]",
    ),
    train_pldp.options,
    train_conditional.options,
)


def settings_from(options: dict[str, Any]) -> Settings:
    given = {name: value for name, value in options.items() if value is not None}
    for name, kinds in TYPES_TAKING.items():
        if name in given and given["kind"] not in kinds:
            option = next(
                each.opts[0] for each in click.get_current_context().command.params if each.name == name
            )
            raise UsageError(f"{option} is for --type {' or '.join(kinds)}, not {given['kind']}")
    if "cvb0_start" in given and given.get("method") != "gibbs":
        raise UsageError("--cvb0-start is for --method gibbs")
    for name in train_conditional.OUTPUTS:
        given.pop(name, None)
    if "num_topics" in given:
        given["latent_topics"] = given.pop("num_topics")
    if "label_topics" in given:
        given["label_topics"] = read_label_topics(given["label_topics"], limits.MAX_GROUP_TOPICS)
    if "keep_labels" in given:
        given["keep_labels"] = read_labels(given["keep_labels"])
    if "stem" in given:
        given["stem"] = given["stem"].lower()
        stems_of([], given["stem"])  # refuses an unknown language before the corpus is read
    return Settings(**given)
