"""What `infer-topics` and `evaluate-topics` share."""

import numpy as np

from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError
from plda_cli.core.log import counted, log
from plda_cli.core.model import Model
from plda_cli.core.threads import available_cores
from plda_cli.formats.mallet.corpora import read_imported
from plda_cli.formats.model import read_model
from plda_cli.formats.streams import display_name
from plda_cli.infer.factory import matcher_for
from plda_cli.infer.matching import Documents
from plda_cli.infer.sampling import FixedTopics
from plda_cli.text.settings import differences


def load(
    model_path: str, corpus_path: str, seed: int, threads: int | None
) -> tuple[Model, FixedTopics, Corpus, Documents]:
    """The model, its sampler, the corpus and its known tokens. Words are matched by spelling."""
    model = read_model(model_path)
    if model.abilities.classifies or not 0 < model.topics.alpha.sum() < 1e100:
        raise PldaError(
            "cannot be read as plain LDA; use `plda infer` or `plda evaluate`", display_name(model_path)
        )
    corpus = read_imported(corpus_path)
    if names := differences(corpus.tokenizer, model.tokenizer):
        raise PldaError(
            f"was tokenised with other settings than the model ({', '.join(names)}), so its words would not"
            " match; import the text again with --use-pipe-from and the training corpus, or give the text"
            " to `plda infer`",
            display_name(corpus_path),
        )
    documents = matcher_for(model).match(corpus)
    known, skipped = len(documents.words), len(corpus.words) - len(documents.words)
    (log.warning if skipped > known else log.info)(
        f"{counted(len(corpus), 'document')}: scored {counted(known, 'token')}, skipped {skipped:,}"
        f" of words unknown to the model; random seed: {seed}"
    )
    if wordless := int(np.count_nonzero(documents.lengths == 0)):
        log.warning(f"{counted(wordless, 'document')} with no word that the model knows")
    return model, FixedTopics(model.topics, seed, threads or available_cores()), corpus, documents
