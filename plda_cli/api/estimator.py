"""What every class can do. A method makes a corpus of its arguments, and calls what the command calls."""

import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from plda_cli.api.calls import Result, interruptibly, messages, progress
from plda_cli.api.columns import is_several
from plda_cli.api.fitted import Fitted
from plda_cli.api.inputs import Given
from plda_cli.api.parameters import Parameters, label_reading_of, threads_of
from plda_cli.core.arrays import Floats, row_of_each
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import UsageError
from plda_cli.core.kinds import KINDS
from plda_cli.core.model import Model
from plda_cli.core.names import numbered, numbers_of
from plda_cli.core.rules import OneOf, Whole
from plda_cli.core.threads import Threads, available_cores
from plda_cli.formats.model import write_model
from plda_cli.formats.streams import open_output
from plda_cli.infer.question import Question
from plda_cli.infer.rows import answer_table
from plda_cli.infer.shares import all_shares
from plda_cli.infer.stream import Inference
from plda_cli.infer.topics import RANKINGS

Path = str | os.PathLike[str]
Rows = list[dict[str, Any]]

QUICK_SIZE = 20_000  # characters or tokens; for fewer, starting a thread would take longer than the answer


class TopicModel(Parameters):
    """X is texts, lists of tokens, or a matrix of counts. y has a label or a list for each document."""

    _state: Fitted
    label_audit_: Rows | None = None

    def fit(
        self, X: Any, y: Any = None, *, ids: Any = None, vocabulary: Any = None, audit: bool = False
    ) -> Self:
        """`vocabulary` names the columns of a count matrix.

        With `audit`, `label_audit_` gets the rows of `plda train --output-label-audit`.
        """
        from plda_cli.api.fitting import model_for

        start = self.input_model._model if isinstance(self.input_model, TopicModel) else self.input_model
        with messages(self.verbose):
            model, doubts = interruptibly(
                lambda: model_for(self, Given.of(X, ids), y, vocabulary, start, audit)
            )
            self._state = Fitted(model)
            self.label_audit_ = None if doubts is None else [doubt._asdict() for doubt in doubts]
        return self

    def transform(self, X: Any, y: Any = None) -> Floats:
        """Documents by topics. With y, a document uses only its own labels' topics and the latent ones.

        A row sums to 1, or is all 0 if the model knows no word of the document.
        """
        question = Question(by="topic", labels="all" if y is None else "given")
        return self._answer(Given.of(X), y, question, all_shares).dense()

    def fit_transform(self, X: Any, y: Any = None, **more: Any) -> Floats:
        """The shares do not use y, so that they cannot give it away to a later step of a pipeline."""
        X = list(X) if isinstance(X, Iterator) else X
        return self.fit(X, y, **more).transform(X)

    def topics(
        self,
        num_top_words: int = 10,
        *,
        label: Any = None,
        rank_by: str = RANKINGS[0],
        names: Mapping[str, str] | None = None,
    ) -> Rows:
        """The rows of `plda topics`. `label` is one or a list; `names` has your own names for topics."""
        from plda_cli.present.topic_tables import topic_rows

        return topic_rows(
            self._model,
            num_top_words=Whole(1).checked("num_top_words", num_top_words),
            rank_by=OneOf(RANKINGS).checked("rank_by", rank_by),
            labels=[] if label is None else list(map(str, label if is_several(label) else [label])),
            names=names,
        )

    def infer(self, X: Any, y: Any = None, *, ids: Any = None, columns: Any = None, **options: Any) -> Rows:
        """The rows of `plda infer` with these options, such as `top=3` or `trend="year"`.

        `columns` is a table or a dict of the columns that `group_by` and `trend` may name.
        """
        question = Question(**options)
        return self._answer(
            Given.of(X, ids, columns), y, question, lambda *asked: answer_table(*asked).dicts()
        )

    def credit(self, X: Any, y: Any = None, *, ids: Any = None) -> Rows:
        """A row for each word: its place in the text, its topic and its label, one of y's if y is given."""
        return self.infer(X, y, ids=ids, by="word", labels="all" if y is None else "given")

    def evaluate(
        self,
        X: Any,
        y: Any = None,
        *,
        metric: str | Sequence[str] = (),
        details: str | None = None,
        random_state: int = 1,
        **options: Any,
    ) -> Rows:
        """The rows of `plda evaluate`, with its other options such as `label`."""
        from plda_cli.evaluate.scores import ScoreOptions, metrics_for
        from plda_cli.evaluate.scoring import evaluate

        metrics = metrics_for([metric] if isinstance(metric, str) else metric, details)
        asked = ScoreOptions(random_seed=random_state, **options)
        (scores,) = self._with_corpus(
            Given.of(X), y, lambda corpus, threads: evaluate([self._model], corpus, metrics, asked, threads)
        )
        if details is not None:
            return scores.rows(details)
        return [{"metric": name, "value": value} for name, value in scores.values.items()]

    def perplexity(self, X: Any, y: Any = None) -> float:
        """How well half of each document predicts its other half. Lower is better."""
        return self._measure(X, y, "perplexity", "perplexity")

    def score(self, X: Any, y: Any = None) -> float:
        """With labels, R-precision, which for one label each is accuracy; else minus log perplexity."""
        if y is None or not self._model.layout.labels:
            return -math.log(self.perplexity(X))
        return self._measure(X, y, "labels", "r_precision")

    def report(
        self,
        X: Any,
        y: Any = None,
        path: Path | None = None,
        *,
        ids: Any = None,
        columns: Any = None,
        title: str | None = None,
        group_by: str | None = None,
        names: Mapping[str, str] | None = None,
        labels: str = "given",
        random_state: int = 1,
    ) -> str:
        """The page of `plda report`, which is also written to `path`."""
        from plda_cli.evaluate.scores import ScoreOptions
        from plda_cli.report.build import report_of

        asked, given = ScoreOptions(labels=labels, random_seed=random_state), Given.of(X, ids, columns)
        given.require_column(group_by)

        def page(corpus: Corpus, threads: Threads) -> str:
            return report_of(
                self._model,
                corpus,
                title=title,
                group_by=group_by,
                names=names,
                given=asked.labels == "given",
                seed=asked.random_seed,
                threads=threads,
            ).page

        text = self._with_corpus(given, y, page, keep_text=True)
        if path is not None:
            with open_output(os.fspath(path)) as stream:
                stream.write(text.encode())
        return text

    def save(self, path: Path) -> None:
        """Writes the file that `plda train` would. `load` and every command open it."""
        write_model(self._model, os.fspath(path))

    @property
    def components_(self) -> Floats:
        """Topics by `vocabulary_`: the probability of each word in each topic."""
        model, words = self._model, self._fitted.words
        places, counts = numbers_of(model.shown_words, numbered(words)), model.topics.counts
        scale, floor = model.topics.smoothing
        components = np.zeros((counts.width, len(words)))
        components[:, places] = floor[:, None]
        components[counts.columns, places[row_of_each(counts.offsets)]] += (
            counts.values * scale[counts.columns]
        )
        return components

    @property
    def vocabulary_(self) -> NDArray[np.object_]:
        """The words. After a fit to a count matrix they are its columns."""
        return np.array(self._fitted.words, object)

    @property
    def n_features_in_(self) -> int:
        return len(self._fitted.words)

    @property
    def n_iter_(self) -> int:
        return len(self._model.curve)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The topics, as in `garden/0`: the columns of `transform` and the rows of `components_`."""
        return np.array(self._model.layout.topic_names, object)

    def __sklearn_is_fitted__(self) -> bool:
        return "_state" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        # Counts are whole numbers, which scikit-learn's word for is categorical.
        takes = InputTags(sparse=True, categorical=True, positive_only=True)
        return Tags(None, TargetTags(KINDS[self.kind].needs_labels), TransformerTags(), input_tags=takes)

    @property
    def _fitted(self) -> Fitted:
        if self.__sklearn_is_fitted__():
            return self._state
        error = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", NotFittedError)
        raise error(f"this {type(self).__name__} is not fitted yet; call fit, or open a model with load")

    @property
    def _model(self) -> Model:
        return self._fitted.model

    def _with_corpus(
        self,
        given: Given,
        y: Any,
        work: Callable[[Corpus, Threads], Result],
        keep_text: bool = False,
        is_quick: bool = False,
    ) -> Result:
        fitted, options = self._fitted, label_reading_of(self)
        threads = Threads(1 if is_quick else threads_of(self) or available_cores())

        def run() -> Result:
            return work(fitted.corpus(given, y, options, threads.count, keep_text), threads)

        with messages(self.verbose):
            return run() if is_quick else interruptibly(run)

    def _answer(
        self,
        given: Given,
        y: Any,
        question: Question,
        ask: Callable[[Inference, list[Corpus], Question], Result],
    ) -> Result:
        question = question.settled(self._model)
        given.require_column(question.column)

        def answer(corpus: Corpus, threads: Threads) -> Result:
            with progress("documents", len(corpus)) as advance:
                inference = self._fitted.inference(question, threads, advance)
                result = ask(inference, [corpus] if len(corpus) else [], question)
            inference.coverage.report(labels_matter=question.uses_labels)
            return result

        return self._with_corpus(given, y, answer, question.by == "word", given.size < QUICK_SIZE)

    def _measure(self, X: Any, y: Any, metric: str, name: str) -> float:
        return float(
            next(row["value"] for row in self.evaluate(X, y, metric=metric) if row["metric"] == name)
        )


class NotFittedError(UsageError, AttributeError):
    """scikit-learn's own error of this name is raised instead if that library is in use."""
