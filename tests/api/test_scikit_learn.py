import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from plda_cli import LDA, PLDA, PLDP, ConditionalLDA, LabeledLDA

pytestmark = pytest.mark.filterwarnings("ignore::plda_cli.PldaWarning", "ignore:.*does not inherit from")


def not_applicable(estimator):
    reasons = {"check_dtype_object": "a cell that is no number gets a ValueError, as all bad input does"}
    if isinstance(estimator, ConditionalLDA):
        reasons["check_supervised_y_2d"] = "y may be a table, so a table of one column earns no warning"
    return reasons


@parametrize_with_checks(
    [kind(num_iterations=6) for kind in (PLDA, PLDP, ConditionalLDA, LabeledLDA, LDA)],
    expected_failed_checks=not_applicable,
    xfail_strict=True,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_grid_search_takes_lists_of_labels(training):
    search = GridSearchCV(PLDA(), {"topics_per_label": [1, 2]}, cv=2, error_score="raise")
    assert search.fit(training.text, training.lists).best_score_ > 0.6


@pytest.mark.parametrize("kind", [PLDA, ConditionalLDA])
def test_scorers_take_one_label_each(kind, training):
    rows = training.dropna()
    scores = cross_val_score(
        kind(), rows.text, rows["first"] == "garden", scoring="roc_auc", cv=2, error_score="raise"
    )
    assert scores.mean() > 0.8


def test_a_pipeline_from_counts_to_a_classifier(training):
    rows = training.dropna()
    steps = make_pipeline(CountVectorizer(stop_words="english"), PLDA(), LogisticRegression(C=100))
    assert steps.fit(rows.text, rows["first"]).score(rows.text, rows["first"]) > 0.7


def test_clone_and_pickle(fitted, held_out):
    before = fitted.predict_proba(held_out.text)
    assert np.array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(held_out.text), before)
    copy = clone(PLDA(label_topics={"garden": 2}, input_model=fitted))
    assert copy.input_model is fitted and not hasattr(copy, "components_")
    assert repr(PLDA(alpha=0.5)) == "PLDA(alpha=0.5)"
