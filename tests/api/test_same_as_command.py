"""Python and the command are two doors to one engine."""

import inspect
import io
import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import plda_cli
from plda_cli import PLDA, load
from plda_cli.cli.main import plda
from plda_cli.cli.train import command as train_command
from plda_cli.core.kinds import KINDS
from plda_cli.core.parameters import PYTHON_NAMES
from plda_cli.train.settings import ABOUT
from tests.support import ROOT, SAMPLE

TEST = SAMPLE / "test.tsv"


def run(*arguments):
    result = CliRunner().invoke(plda, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def table(*arguments):
    return pd.read_csv(io.StringIO(run(*arguments)), sep="\t")


@pytest.fixture
def path(fitted, tmp_path):
    fitted.save(tmp_path / "python.model")
    return tmp_path / "python.model"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.filterwarnings("ignore:left out of training")
def test_the_same_documents_and_options_give_the_same_model(kind, training, tmp_path):
    labels = training["first"].fillna("") if KINDS[kind].classifies else training.labels
    training.assign(labels=labels)[["id", "labels", "text"]].to_csv(tmp_path / "in.csv", index=False)
    run(
        "train",
        "-i",
        tmp_path / "in.csv",
        "--type",
        kind,
        "--stem",
        "english",
        "--random-seed",
        7,
        "-o",
        tmp_path / "m",
    )
    ours = getattr(plda_cli, KINDS[kind].class_name)(stem="english", random_state=7).fit(
        training.text, labels
    )
    theirs = load(tmp_path / "m")
    assert type(theirs) is type(ours) and (theirs.stem, theirs.random_state) == ("english", 7)
    assert theirs.topics() == ours.topics()
    assert np.array_equal(theirs.components_, ours.components_)
    assert np.array_equal(theirs.transform(training.text), ours.transform(training.text))


def test_topics_are_the_commands_rows(fitted, path):
    assert fitted.topics() == list(
        map(json.loads, run("topics", "-m", path, "--format", "jsonl").splitlines())
    )
    assert set(pd.DataFrame(fitted.topics(3, label="garden")).label) == {"garden"}


def test_arrays_are_the_commands_numbers(fitted, path, held_out):
    shares = table("infer", "-m", path, "-i", TEST, "--by", "topic")
    assert np.allclose(fitted.transform(held_out.text), shares[fitted.get_feature_names_out()], atol=1e-6)
    best = table("infer", "-m", path, "-i", TEST, "--top", 1)
    probabilities = fitted.predict_proba(held_out.text)
    assert fitted.classes_[probabilities.argmax(axis=1)].tolist() == best.name.tolist()
    assert np.allclose(probabilities.max(axis=1), best.probability, atol=1e-6)
    predicted = run("infer", "-m", path, "-i", TEST, "--predict", "--format", "jsonl").splitlines()
    assert fitted.predict(held_out.text) == [json.loads(line)["labels"] for line in predicted]


def test_scores_are_the_commands(fitted, path, held_out):
    theirs = table("evaluate", "-m", path, "-i", TEST).set_index("metric").value
    ours = pd.DataFrame(fitted.evaluate(held_out.text, held_out.lists)).set_index("metric").value
    assert ours.to_dict() == pytest.approx(theirs.to_dict(), abs=1e-6)
    assert fitted.score(held_out.text, held_out.lists) == ours["r_precision"]
    assert fitted.perplexity(held_out.text, held_out.lists) == ours["perplexity"]
    assert len(fitted.evaluate(held_out.text, held_out.lists, details="labels")) == len(fitted.classes_)


def test_credit_points_into_the_text(fitted, path, held_out):
    ours = pd.DataFrame(fitted.credit(held_out.text, ids=held_out.id))
    pd.testing.assert_frame_equal(ours, table("infer", "-m", path, "-i", TEST, "--by", "word"), atol=1e-6)
    first = ours.iloc[0]
    assert held_out.text[0][first.start : first.end].lower() == first.word


def test_groups_take_columns(fitted, held_out):
    years = {"year": 2000 + np.arange(len(held_out)) % 5}
    rows = pd.DataFrame(fitted.infer(held_out.text, columns=years, group_by="year", intervals=True))
    assert set(rows.group) == {"2000", "2001", "2002", "2003", "2004"}
    assert ((rows.low <= rows.share) & (rows.share <= rows.high)).all()


def test_the_report_is_returned_and_written(fitted, held_out, tmp_path):
    page = fitted.report(held_out.text, held_out.lists, tmp_path / "page.html", title="Hobbies")
    assert "<title>Hobbies" in page and (tmp_path / "page.html").read_bytes().decode() == page


def test_the_report_and_the_scores_take_the_commands_options(fitted, path, held_out):
    page = fitted.report(held_out.text, held_out.lists, ids=held_out.id, labels="all", random_state=3)
    assert page == run("report", "-m", path, "-i", TEST, "--labels", "all", "--random-seed", 3)
    assert fitted.evaluate(held_out.text, held_out.lists, random_state=3)
    with pytest.raises(ValueError, match="details='topics' goes with metric='coherence'"):
        fitted.evaluate(held_out.text, held_out.lists, metric="perplexity", details="topics")


@pytest.mark.parametrize("kind", KINDS)
def test_released_models_open(kind, training):
    model = load(ROOT / "tests" / "fixtures" / f"v1-{kind}.model")
    assert np.allclose(model.transform(training.text[:5]).sum(axis=1), 1)
    assert np.allclose(model.components_.sum(axis=1), 1)
    assert type(model)(**model.get_params()).fit(training.text[:30], list("ab") * 15).kind == kind


def test_shares_are_not_passed_off_as_probabilities(training):
    model = PLDA(suggester=False, num_iterations=5).fit(training.text, training.lists)
    with pytest.warns(plda_cli.PldaWarning, match="shares, not probabilities"):
        assert model.predict_proba(training.text[:3]).shape == (3, len(model.classes_))


@pytest.mark.parametrize("kind", KINDS)
def test_every_setting_of_the_command_is_a_parameter(kind):
    offered = {option.name for option in train_command.params} & ABOUT.keys() - {"kind"}
    wanted = {PYTHON_NAMES.get(name, name) for name in offered if kind in ABOUT[name].kinds}
    parameters = inspect.signature(getattr(plda_cli, KINDS[kind].class_name)).parameters
    assert "random_state" in wanted and wanted <= parameters.keys()


def test_an_update_starts_from_a_model_or_its_file(fitted, path, tmp_path):
    both = pd.concat(pd.read_csv(SAMPLE / name, sep="\t") for name in ("train.tsv", "test.tsv"))
    run("train", "-i", SAMPLE / "train.tsv", "-i", TEST, "--input-model", path, "-o", tmp_path / "updated")
    for start in fitted, path:
        assert (
            PLDA(input_model=start).fit(both.text, both.labels).topics()
            == load(tmp_path / "updated").topics()
        )
    with pytest.raises(ValueError, match="stopwords does not apply"):
        PLDA(input_model=fitted, stopwords="none").fit(both.text, both.labels)


def test_the_audit_is_the_commands(training, tmp_path):
    training = training.assign(labels=["cooking", *training.labels[1:]])
    training[["id", "labels", "text"]].to_csv(tmp_path / "in.csv", index=False)
    run("train", "-i", tmp_path / "in.csv", "--output-label-audit", tmp_path / "audit.tsv")
    ours = pd.DataFrame(PLDA().fit(training.text, training.labels, ids=training.id, audit=True).label_audit_)
    pd.testing.assert_frame_equal(ours, pd.read_csv(tmp_path / "audit.tsv", sep="\t"), atol=1e-4)
    assert training.id[0] in ours.id[:3].tolist()
