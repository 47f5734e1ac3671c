"""The `plda` command: finds the subcommand, and turns failures into messages and exit codes."""

import gc
import os
import sys
from importlib import import_module

import click

from plda_cli import __version__
from plda_cli.cli.failures import as_click_error
from plda_cli.cli.inputs import names_path, refuse_dropped_values
from plda_cli.cli.standard_streams import guard_standard_streams
from plda_cli.core.parameters import spelled_as_options

# Name: (module with a `command`, summary). Listing them here lets --help import none of them.
OWN_COMMANDS = {
    "import": ("import_", "Tokenise documents into a corpus."),
    "train": ("train", "Fit a topic model."),
    "topics": ("topics", "Show a model's topics."),
    "infer": ("infer", "Find the labels and topics of documents."),
    "evaluate": ("evaluate", "Score models on documents."),
    "report": ("report", "Write a model's report as one HTML page."),
    "convert": ("convert", "Read a MALLET state file, or export for pyLDAvis."),
}
MALLET_COMMANDS = {
    "import-file": ("mallet.import_file", "Import one document per line."),
    "import-dir": ("mallet.import_dir", "Import one document per file."),
    "import-svmlight": ("mallet.import_svmlight", "Import word counts in SVMlight's format."),
    "info": ("mallet.info", "Print a corpus's labels, words and counts."),
    "split": ("mallet.split", "Divide a corpus for training, testing and validation."),
    "prune": ("mallet.prune", "Drop rare or common words from a corpus."),
    "train-topics": ("mallet.train_topics", "Fit LDA."),
    "infer-topics": ("mallet.infer_topics", "Find the topics of new documents."),
    "evaluate-topics": ("mallet.evaluate_topics", "Estimate held-out likelihoods."),
    "run": ("mallet.run", "Fit Labeled LDA, as cc.mallet.topics.LabeledLDA."),
}
COMMANDS = OWN_COMMANDS | MALLET_COMMANDS

# MALLET's other commands, each with what does that job here.
MALLET_ONLY = {
    "train-classifier": "`plda train` fits a model that suggests labels",
    **dict.fromkeys(
        ["classify-file", "classify-dir", "classify-svmlight"], "`plda infer --top 3` suggests labels"
    ),
    "bulk-load": "use `plda import-file`, which streams, and then `plda prune`",
    "hlda": "`plda train --type pldp` finds the number of topics, though not a tree of them",
}


def _complete_paths(command: click.Command) -> None:
    """A shell offers file names only for click's type of path. The commands do their own checks."""
    for option in command.params:
        if option.type is click.STRING and names_path(option):
            option.type = click.Path(readable=False)
    if isinstance(command, click.Group):
        for inner in command.commands.values():
            _complete_paths(inner)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"plda_cli.cli.{COMMANDS[cmd_name][0]}").command
        _complete_paths(command)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in MALLET_ONLY and not ctx.resilient_parsing:
            ctx.fail(f"plda does not have MALLET's {args[0]}; {MALLET_ONLY[args[0]]}.")
        name, command, rest = super().resolve_command(ctx, args)
        if command and name in OWN_COMMANDS and not ctx.resilient_parsing:  # MALLET's check themselves
            refuse_dropped_values(command, rest)
        return name, command, rest

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in ("Commands", OWN_COMMANDS), ("MALLET's commands", MALLET_COMMANDS):
            with formatter.section(title):
                formatter.write_dl([(name, summary) for name, (_, summary) in commands.items()])

    def invoke(self, ctx: click.Context) -> None:
        try:
            with spelled_as_options():
                super().invoke(ctx)
        except BrokenPipeError:
            # The reader of the only output has had enough. Python would complain again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except click.UsageError as error:
            if "unexpected extra argument" in error.message:
                cure = "Every file goes after its own option, such as --input."
                raise click.UsageError(f"{error.message}. {cure}", error.ctx) from None
            raise
        except Exception as error:
            raise (as_click_error(error) or error) from None


@click.group(
    cls=LazyGroup,
    commands=[click.Command(name) for name in COMMANDS],  # the names that click suggests for a typing error
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="plda")
def plda() -> None:
    """Topic models that use the labels you already have.

    \b
      plda import -i docs.csv | plda train -o docs.model
      plda topics -m docs.model
      plda infer -m docs.model -i new.csv --top 3
    """


def main() -> None:
    # Our own threads do the work; BLAS's would only slow NumPy's start and reorder its sums.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    guard_standard_streams()
    # A command makes few cycles, so the collector's passes, also those at exit, would be wasted.
    gc.set_threshold(100_000)
    try:
        plda(prog_name="plda")
    finally:
        gc.freeze()
