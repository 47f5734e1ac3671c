"""Training from end to end."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from plda_cli.core.arrays import Bools, Int64s, offsets_of
from plda_cli.core.cluster import Cluster
from plda_cli.core.corpus import Corpus
from plda_cli.core.log import counted, log
from plda_cli.core.model import Model, Topics
from plda_cli.core.sparse import SparseRows
from plda_cli.core.suggester import Doubt
from plda_cli.core.threads import Threads
from plda_cli.train.chains import fit_topics
from plda_cli.train.describe import described
from plda_cli.train.loop import Watch
from plda_cli.train.methods import sampler_for
from plda_cli.train.prepare import Prepared, prepare
from plda_cli.train.sampler import Sampler
from plda_cli.train.settings import Settings
from plda_cli.train.shares import share_batches
from plda_cli.train.update import starting_from

if TYPE_CHECKING:
    from plda_cli.train.checkpoint import Checkpoint


@dataclass(frozen=True)
class Trained:
    model: Model
    sampler: Sampler
    audit: list[Doubt] | None = None  # on request

    def document_shares(self) -> Iterator[tuple[list[str], Int64s, SparseRows]]:
        """The ids, tokens and topic shares of this rank's training documents, in batches."""
        corpus = self.sampler.problem.corpus
        for start, stop, shares in share_batches(self.sampler, self.model.topics):
            tokens = np.diff(corpus.word_offsets[start : stop + 1])
            yield corpus.ids[start:stop], tokens, _only_rows(shares, tokens > 0)


def _only_rows(shares: SparseRows, kept: Bools) -> SparseRows:
    """A document with no token gets no shares: the prior's would be a guess."""
    lengths = np.diff(shares.offsets)
    entries = np.repeat(kept, lengths)
    return SparseRows(
        offsets_of(lengths * kept), shares.columns[entries], shares.values[entries], shares.width
    )


def begin(
    corpus: Corpus,
    settings: Settings,
    threads: int | None = None,
    cluster: Cluster | None = None,
    input_model: Model | None = None,
    audit: bool = False,
) -> tuple[Prepared, Sampler]:
    """All that comes before a sampler's start. The problem's settings name the chosen method."""
    cluster = cluster or Cluster()
    prepared = prepare(corpus, settings, Threads(threads or cluster.cores()), cluster, audit)
    sampler = sampler_for(
        starting_from(input_model, prepared.problem) if input_model else prepared.problem, threads
    )
    problem = replace(prepared.problem, settings=sampler.problem.settings)
    workers = counted(sampler.problem.threads.count, "thread")
    workers += f" in each of {cluster.size} ranks" * (cluster.size > 1)
    log.info(
        f"training {settings.kind} by {problem.settings.method} on {workers}:"
        f" {counted(problem.documents, 'document')},"
        f" {counted(problem.tokens, 'token')}, {counted(problem.vocabulary_size, 'word')},"
        f" {counted(len(sampler.layout.labels), 'label')}, {counted(sampler.layout.num_topics, 'topic')}"
    )
    return replace(prepared, problem=problem), sampler


def train(
    corpus: Corpus,
    settings: Settings,
    *,
    threads: int | None = None,
    cluster: Cluster | None = None,
    checkpoint: "Checkpoint | None" = None,
    watch: Watch = lambda run: None,
    input_model: Model | None = None,
    audit: bool = False,
) -> Trained:
    """With an `input_model`, the corpus must have been read for it, and its topics keep their numbers."""
    if checkpoint:
        checkpoint.is_live = True
    prepared, sampler = begin(corpus, settings, threads, cluster, input_model, audit)
    unstemmed = corpus if settings.stem else None  # phrases are shown as they were written
    del corpus  # pruning may have made a copy
    sampler, run, fitted = fit_topics(sampler, threads, checkpoint, watch)
    model = model_of(prepared, fitted, run.curve)
    if settings.num_iterations is None:
        model = replace(model, converged=not run.capped)
    model = described(model, sampler.problem, prepared.corpus, unstemmed)
    if run.curve:
        log.info(
            f"{counted(len(run.curve), 'sweep')}: log likelihood {run.curve[-1]:.4f} per token,"
            f" mean alpha {model.topics.alpha.mean():.3g}, beta {model.topics.beta:.3g}"
        )
    return Trained(model, sampler, prepared.labelling.audit)


def model_of(prepared: Prepared, chains: list[Topics], curve: list[float]) -> Model:
    problem, settings = prepared.problem, prepared.problem.settings
    topics, *more_chains = chains
    return Model(
        kind=settings.kind,
        topics=topics,
        vocabulary=problem.corpus.vocabulary,
        shown_words=prepared.shown_words,
        word_counts=problem.frequencies.tokens,
        word_documents=problem.frequencies.documents,
        label_words=prepared.label_words,
        label_documents=prepared.label_documents,
        documents=problem.documents,
        tokenizer=problem.corpus.tokenizer,
        stemmer=settings.stem,
        settings=asdict(settings),
        curve=curve,
        fingerprint=prepared.fingerprint,
        trained=prepared.trained,
        more_chains=tuple(more_chains),
        reading=problem.corpus.reading,
        suggester=prepared.labelling.suggester,
    )
