"""A model with what answering needs, made once, since that costs far more than one short document."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from plda_cli.api.inputs import CountMatrix, Given
from plda_cli.api.targets import Classes, Targets
from plda_cli.core.corpus import Corpus
from plda_cli.core.errors import PldaError, UsageError
from plda_cli.core.model import Model
from plda_cli.core.threads import Threads
from plda_cli.formats.options import ReadOptions
from plda_cli.formats.sections import all_of
from plda_cli.infer.question import Question
from plda_cli.infer.stream import Inference
from plda_cli.text.tokenize import Tokenizer


class Fitted:
    def __init__(self, model: Model) -> None:
        columns, classes = model.arrays.get("columns", []), model.arrays.get("classes", [])
        if not (all_of(columns, {str}) and all_of(classes, {str, int, bool})):
            raise PldaError("the model is damaged or was altered (bad #arrays); copy or train it again")
        self.model, self.classes = model, Classes(model)
        self.words: list[str] = columns or model.shown_words
        self._labels = frozenset(model.layout.labels)
        self._inferences: dict[tuple[bool, int], Inference] = {}

    def __reduce__(self) -> tuple[type, tuple[Model]]:
        return Fitted, (self.model,)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self.model.tokenizer)

    def corpus(self, given: Given, y: Any, options: ReadOptions, threads: int, keep_text: bool) -> Corpus:
        counts = given.documents
        if isinstance(counts, CountMatrix) and not counts.columns and counts.rows.width != len(self.words):
            raise UsageError(
                f"X has {counts.rows.width} features, but {self.model.abilities.class_name} is expecting"
                f" {len(self.words)} features as input: a column for each word of vocabulary_"
            )
        labels = None
        if y is not None and self.model.abilities.uses_labels:
            given.refuse_labels_in_text(y)
            options = options.for_model(self.model.reading, self._labels)
            labels = Targets.of(y, len(given), options, self.classes).rows
        reading = {"tokenizer": self._tokenizer, "known_labels": self._labels, "keep_text": keep_text}
        return given.corpus(labels, options, self.words, threads=threads, **reading)

    def inference(self, question: Question, threads: Threads, advance: Callable[[int], Any]) -> Inference:
        key = question.given, question.top or 0
        if (inference := self._inferences.get(key)) is None:
            inference = Inference.asked(self.model, question)
            others = {other: each for other, each in self._inferences.items() if other[0] != key[0]}
            self._inferences = others | {key: inference}
        return inference.afresh(threads, advance)
