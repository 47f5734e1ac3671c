"""`plda convert`."""

from dataclasses import replace

import click

from plda_cli.cli.answering import check_paths, labels_option
from plda_cli.cli.options import output_option, quiet_option
from plda_cli.cli.reading import reading_options
from plda_cli.core.log import counted, log
from plda_cli.formats.options import ReadOptions


@click.command("convert")
@click.option(
    "-m", "--model", metavar="FILE", help="Export this model, with the documents of -i, for pyLDAvis."
)
@output_option("the model, or the export")
@labels_option("given")
@click.option("--use-pipe-from", metavar="CORPUS", help="For a state: tokenise new text as for this corpus.")
@quiet_option
@reading_options(tokenizer=True)
def command(
    inputs: tuple[str, ...],
    reading: ReadOptions,
    model: str | None,
    output: str,
    labels: str,
    use_pipe_from: str | None,
) -> None:
    """Turn a MALLET state file into a model, or export a model for pyLDAvis.

    A state does not say how its text was tokenised. The model takes MALLET's default token pattern, unless
    --use-pipe-from, or --token-regex (in Java's syntax) and --preserve-case, say otherwise.

    \b
      plda convert -i state.gz -o lda.model
      plda convert -m docs.model -i docs.csv -o vis.json
    """
    check_paths([*inputs, model, use_pipe_from], reading, output)
    if model is None:
        _convert_state(inputs, reading, use_pipe_from, output)
        return
    if use_pipe_from:
        raise click.UsageError("--use-pipe-from is for a state file; with -m the model's tokeniser is used.")
    from plda_cli.formats.documents import read_corpus
    from plda_cli.formats.model import read_model
    from plda_cli.present.ldavis import write_ldavis

    loaded = read_model(model)
    write_ldavis(loaded, read_corpus(inputs, reading, loaded), labels == "given", output)


def _convert_state(inputs: tuple[str, ...], reading: ReadOptions, pipe: str | None, output: str) -> None:
    from plda_cli.formats.mallet.corpora import tokenizer_of
    from plda_cli.formats.mallet.state import read_state, tokenizer_for
    from plda_cli.formats.model import write_model
    from plda_cli.train.states import lda_model_of

    allowed = (
        ReadOptions()
        if pipe
        else ReadOptions(token_regex=reading.token_regex, preserve_case=reading.preserve_case)
    )
    if len(inputs) > 1 or reading != allowed:
        raise click.UsageError(
            "give one state file, with either --use-pipe-from or --token-regex and --preserve-case;"
            " the options for documents need -m."
        )
    state = read_state(inputs[0])
    words = state.corpus.vocabulary
    tokenizer = (
        tokenizer_of(pipe) if pipe else tokenizer_for(words, reading.token_regex, reading.preserve_case)
    )
    write_model(replace(lda_model_of(state), tokenizer=tokenizer), output)
    log.info(
        f"Converted {counted(len(state.alpha), 'topic')}, {counted(len(words), 'word')},"
        f" {counted(len(state.topics), 'token')}."
    )
