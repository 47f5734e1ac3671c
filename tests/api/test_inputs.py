"""The forms in which documents and labels may be given, and what becomes of bad ones."""

import contextlib
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import MultiLabelBinarizer

from plda_cli import LDA, PLDA, PLDP, ConditionalLDA, LabeledLDA, PldaWarning, load

TEXTS = ["salt boats waves", "boats waves harbour", "bread butter flour", "flour bread oven"] * 5


@pytest.mark.parametrize(
    "column",
    [
        list,
        tuple,
        iter,
        np.array,
        pl.Series,
        pd.DataFrame,
        pl.DataFrame,
        lambda cells: pd.Series(cells, range(len(cells), 0, -1)),
    ],
)
def test_every_kind_of_column_gives_the_same_model(column, training, fitted):
    assert PLDA().fit(column(list(training.text)), column(list(training.labels))).topics() == fitted.topics()


def test_labels_as_lists_sets_and_matrices(training, fitted):
    marker = MultiLabelBinarizer()
    marks = marker.fit_transform(training.lists)
    for labels in (
        pl.Series(list(training.lists)),
        list(map(set, training.lists)),
        pd.DataFrame(marks, columns=marker.classes_),
    ):
        assert PLDA().fit(training.text, labels).topics() == fitted.topics()
    model = PLDA().fit(training.text, sparse.csr_array(marks))
    assert np.array_equal(model.predict(training.text), marker.transform(fitted.predict(training.text)))


def test_labels_keep_their_types_and_order_through_a_file(tmp_path):
    labels = [10, 10, 2, 2] * 5
    PLDA().fit(TEXTS, labels).save(tmp_path / "model")
    model = load(tmp_path / "model")
    assert model.classes_.tolist() == [2, 10] and model.predict(TEXTS).tolist() == labels
    assert model.predict_proba(["bread flour"]).argmax() == 0


def test_missing_cells_are_empty_documents_and_no_labels():
    model = PLDA().fit(pd.Series([*TEXTS, None, "oven"], dtype="string"), [1, 1, 2, 2] * 5 + [1, np.nan])
    assert model.classes_.tolist() == [1, 2]
    with pytest.warns(PldaWarning, match="2 documents with no word") as caught:
        assert model.transform([None, "zebra", "salt boats"]).sum(axis=1).round(6).tolist() == [0, 0, 1]
    assert caught[0].filename == __file__


def test_tokens_are_taken_as_they_are():
    tokens = [["New York", "the", "a1"], ["Boston", "the"]] * 3
    model = LDA(num_topics=2).fit(tokens)
    assert model.vocabulary_.tolist() == ["New York", "the", "a1", "Boston"]
    assert np.allclose(model.transform(tokens).sum(axis=1), 1)
    with pytest.raises(ValueError, match="stopwords is for texts"):
        LDA(stopwords="english").fit(tokens)


def test_a_model_of_plain_tokens_reads_raw_text():
    model = LabeledLDA().fit([text.split() for text in TEXTS], list("ssbb") * 5)
    assert model.predict(["Boats, waves!", "(Flour)"]).tolist() == ["s", "b"]


def test_components_follow_the_columns_of_a_matrix(tmp_path):
    counter = CountVectorizer(vocabulary=["unused", *dict.fromkeys(" ".join(TEXTS).split())])
    counts = counter.fit_transform(TEXTS)
    LabeledLDA().fit(counts, list("ssbb") * 5, vocabulary=counter.vocabulary_).save(tmp_path / "model")
    model = load(tmp_path / "model")
    words = counter.get_feature_names_out()
    assert model.components_.shape == (2, len(words)) and not model.components_[:, 0].any()
    assert set(words[model.components_[0].argsort()[-2:]]) == {"bread", "flour"}
    shuffled = pd.DataFrame(counts.toarray(), columns=words).iloc[:, ::-1]
    for same in counts.toarray(), counts.tocoo(), counts.toarray().tolist(), shuffled:
        assert np.allclose(model.transform(same), model.transform(counts), atol=1e-3)
    assert model.predict(["the harbour"]).tolist() == ["s"]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ("one text", ["a"], "must be a list or a column"),
        (TEXTS, ["a"], "y has 1 items, for 20 documents"),
        (TEXTS, None, "requires y"),
        ([b"bytes"], ["a"], "must hold texts"),
        (["text", ["token"]], ["a", "b"], "only texts or only lists"),
        ([["token", 3]], ["a"], "must be a string"),
        (TEXTS[:2], [0.5, 1.5], "continuous"),
        (TEXTS[:2], np.array([[0, 2], [1, 0]]), "0 and 1"),
        (TEXTS[:2], ["(latent)", "a"], "no label may be called"),
        (TfidfVectorizer().fit_transform(TEXTS), ["a"] * 20, "tf-idf"),
        (np.array([[1e18]]), ["a"], "count over"),
        ([], [], "no documents"),
    ],
)
def test_bad_input_is_refused_by_name(X, y, message):
    with pytest.raises(ValueError, match=message):
        PLDA().fit(X, y)


@pytest.mark.parametrize(
    "parameters",
    [
        {"alpha": 0},
        {"beta": float("nan")},
        {"topics_per_label": 2.5},
        {"topics_per_label": True},
        {"method": "typo"},
        {"stem": "klingon"},
        {"keep_labels": "garden"},
        {"label_topics": {"a": 0}},
        {"random_state": "seed"},
        {"n_jobs": 0},
        {"token_regex": "("},
    ],
)
def test_a_bad_parameter_is_named_as_python_spells_it(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))) as error:
        PLDA(**parameters).fit(TEXTS, ["a"] * 20)
    assert "--" not in str(error.value)


def test_an_unknown_parameter_gets_a_suggestion():
    with pytest.raises(ValueError, match="no parameter 'random_seed'; the closest are random_state"):
        PLDA(random_seed=1)


@st.composite
def tampered_matrices(draw):
    matrix = sparse.csr_array(np.arange(12).reshape(4, 3) % 4).asformat(
        draw(st.sampled_from(["csr", "csc", "coo", "bsr"]))
    )
    part = draw(
        st.sampled_from(["data", "row", "col"] if matrix.format == "coo" else ["data", "indices", "indptr"])
    )
    values = getattr(matrix, part)
    values[draw(st.integers(0, len(values) - 1))] = draw(
        st.sampled_from([-(2**31), -1, 0, 2, 3, 9, 2**31 - 1])
    )
    if draw(st.booleans()):
        setattr(matrix, part, values[:-1])
    return matrix


SHAPES = arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4)
CELLS = st.recursive(
    st.none()
    | st.integers(-2, 300)
    | st.floats(-1, 3)
    | st.text(st.characters(), max_size=6)
    | st.sampled_from(TEXTS),
    lambda inner: st.lists(inner, max_size=4),
    max_leaves=12,
)
ANYTHING = (
    arrays.arrays(st.sampled_from(["?", "i1", "u1", "f2", "c8", "U3", "S2", "M8[s]"]), SHAPES)
    | arrays.arrays(">i8", (4, 3), elements=st.sampled_from([0, 1, 2, 7, 2**40]))
    | tampered_matrices()
    | st.lists(CELLS, min_size=4, max_size=4)
    | CELLS
)


@pytest.fixture(scope="module")
def counted():
    return PLDA().fit(np.arange(12).reshape(4, 3) % 4, list("abab"))


@settings(max_examples=300)
@given(
    st.sampled_from([PLDA, PLDP, ConditionalLDA, LabeledLDA, LDA]), ANYTHING, ANYTHING | st.just(list("abab"))
)
def test_any_input_gives_an_answer_or_a_value_error(counted, kind, X, y):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with contextlib.suppress(ValueError):
            assert np.allclose(kind(num_iterations=2).fit(X, y).components_.sum(axis=1), 1)
        with contextlib.suppress(ValueError):
            assert set(counted.transform(X).sum(axis=1).round(4)) <= {0, 1}
        with contextlib.suppress(ValueError):
            assert 0 <= counted.predict_proba(X).max(initial=0) <= 1


def test_stop_words_as_lists():
    texts = ["the salt and the boats"]
    assert LDA(stopwords={"Salt", "the"}).fit(texts).vocabulary_.tolist() == ["and", "boats"]
    assert LDA(extra_stopwords=["salt"]).fit(texts).vocabulary_.tolist() == ["boats"]
    assert len(LDA(stopwords=[]).fit(texts).vocabulary_) == 4


MARKS = pd.DataFrame({"sea": [1, 1, 0, 0] * 5, "food": [0, 0, 1, 1] * 5})


@pytest.mark.parametrize(
    "y",
    [
        MARKS.astype("Int64"),
        MARKS.astype("boolean"),
        MARKS.astype({"sea": bool}),
        MARKS.replace(0, np.nan),
        MARKS.astype("Int64").replace(0, pd.NA),
        MARKS.to_numpy().tolist(),
    ],
)
def test_marks_of_any_type_are_a_matrix(y):
    model = PLDA().fit(TEXTS, y)
    assert model.classes_.tolist() == ([0, 1] if isinstance(y, list) else ["sea", "food"])
    assert model.predict(TEXTS).tolist() == MARKS.to_numpy().tolist()
    assert model.score(TEXTS[:1] + ["flour oven"] * 19, [[1, 0]] + [[0, 1]] * 19) == 1


def test_lists_of_0_and_1_stay_labels_for_a_model_of_such_labels():
    model = PLDA().fit(TEXTS, [[0], [0, 1], [1], [2]] * 5)
    assert {row["label"] for row in model.credit(["boats bread oven"], [[0, 1]])} <= {"0", "1", "(latent)"}


def test_each_column_of_labels_is_split():
    y = pd.DataFrame({"tags": ["sea;salt", "sea", "food;salt", "food"] * 5, "place": ["out", "in"] * 10})
    assert PLDA().fit(TEXTS, y).classes_.tolist() == ["food", "in", "out", "salt", "sea"]


def test_labels_are_not_read_as_text():
    table = pd.DataFrame({"text": TEXTS, "tag": ["sea", "sea", "food", "food"] * 5})
    model = PLDA().fit(table[["text"]], table.tag)
    for method in PLDA().fit, model.score:
        with pytest.raises(ValueError, match="X has y's column 'tag'"):
            method(table, table.tag)


def test_refusals_speak_of_what_python_has():
    with pytest.raises(ValueError, match="the closest are num_topics"):
        LDA(n_components=5)
    with pytest.raises(TypeError, match=r"^LDA\.__init__"):
        LDA(5)
    model = LDA(num_topics=2).fit(TEXTS)
    assert model.topics(label=None) == model.topics()
    for method in model.infer, model.report:
        with pytest.raises(ValueError, match=r"columns=\{'year'"):
            method(TEXTS, group_by="year")


def test_the_order_of_a_matrixs_columns_does_not_move_suggestions():
    model = PLDA().fit(TEXTS, ["sea", "sea", "food", "food"] * 5)
    counts = pd.DataFrame({"salt": [1], "boats": [1], "bread": [1], "flour": [1]})
    backwards = counts[counts.columns[::-1]]
    assert model.predict_proba(counts) == pytest.approx(model.predict_proba(backwards), abs=1e-5)
