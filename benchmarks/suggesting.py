"""Suggested labels beside a linear SVM, Omikuji and fastText, with default options.

python -m benchmarks.suggesting [PART [CORPUS...]], where the parts are those at the end of this file.
"""

import csv
import re
import sys
import time
import tracemalloc
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import dissertations, seed_words
from benchmarks import suggesting_peers as peers
from benchmarks.harness import plda, released, show, work_file
from benchmarks.suggesting_peers import NAMES, Rows, Split, kept, micro_f1, r_precision, split_of, write_rows
from plda_cli.core.cluster import Cluster
from plda_cli.core.threads import Threads
from plda_cli.formats.documents import read_corpus
from plda_cli.formats.model import read_model, write_model
from plda_cli.formats.options import ReadOptions
from plda_cli.train.settings import Settings
from plda_cli.train.unlabelled import settle_labels

LARGE = "arxiv", "goodbooks"  # these are timed
PLANTINGS = range(1, 11)  # their seeds; the constants were chosen on others
ONE_THREAD = "--num-threads", 1


def model_file(name: str) -> Path:
    return work_file(f"suggesting.{name}.model")


def table(*arguments: object, option: str = "-o") -> list[dict[str, str]]:
    plda(*arguments, *ONE_THREAD, option, work_file("suggesting.output.tsv"))
    with work_file("suggesting.output.tsv").open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def probabilities(model: Path, split: Split) -> np.ndarray:
    rows = {id_: at for at, (id_, _, _) in enumerate(split.test)}
    columns, found = (
        {label: at for at, label in enumerate(split.labels)},
        np.zeros((len(rows), len(split.labels))),
    )
    for row in table("infer", "-m", model, "-i", split.file("test"), "--top", 200):
        if row["name"]:
            found[rows[row["id"]], columns[row["name"]]] = float(row["probability"])
    return found


def predictions(model: Path, split: Split) -> np.ndarray:
    rows = table("infer", "-m", model, "-i", split.file("test"), "--predict")
    return split.matrix([(row["id"], row["labels"].split(), "") for row in rows])


def calibration_error(found: np.ndarray, truth: np.ndarray) -> float:
    """Of each document's first three suggestions, in ten bins."""
    top = np.argsort(-found, axis=1)[:, :3]
    said, right = (np.take_along_axis(each, top, axis=1).ravel() for each in (found, truth))
    said, right = said[said > 0], right[said > 0]
    return float(np.abs(np.bincount(np.minimum(said * 10, 9).astype(int), said - right)).sum() / len(said))


def accuracy(*names: str) -> None:
    """Models are trained on the first run, and kept."""
    print("corpus          ours    SVM Omikuji fastText |  F1    SVM's | calibration | size")
    leads = []
    for name in names or NAMES:
        split, model, bare = split_of(name), model_file(name), model_file("bare")
        if not model.exists():
            plda("train", "-i", split.file("train"), "-o", model)
        write_model(replace(read_model(str(model)), suggester=None), str(bare))
        truth, found, predicted = (
            split.matrix(split.test),
            probabilities(model, split),
            predictions(model, split),
        )
        theirs = [kept(peer, name) for peer in (peers.svm, peers.omikuji, peers.fasttext)]
        ranks = [r_precision(found, truth), *(scores["r_precision"] for scores in theirs)]
        leads.append(ranks[0] - max(ranks[1:]))
        print(
            f"{name:<13}",
            *(f"{rank:7.3f}" for rank in ranks),
            f"| {micro_f1(predicted, truth):.3f}  {theirs[0]['micro_f1']:.3f}",
            f"| {calibration_error(found, truth):11.3f}",
            f"| {model.stat().st_size / bare.stat().st_size:.2f}",
            flush=True,
        )
        if split.unlabelled:
            whole = replace(split, name=f"{name}-whole", test=split.test + split.unlabelled)
            error = calibration_error(probabilities(model, whole), whole.matrix(whole.test))
            print(f"  calibration with the {len(split.unlabelled)} test documents of no label: {error:.3f}")
        if name == "arxiv":
            column = split.labels.index("cs.LG")
            print(f"  recall of cs.LG: {predicted[truth[:, column], column].mean():.1%}")
    print(f"mean lead over the best peer: {100 * np.mean(leads):.1f} points (target 3)")


def audit(*names: str) -> None:
    for name in names or ("se-travel", "se-robotics"):
        found = [planted_and_found(split_of(name).train, seed) for seed in PLANTINGS]
        spread = f"{min(found):.0%} to {max(found):.0%}"
        print(f"{name}, planted tags in twice as many rows: {np.mean(found):.0%}, {spread} (target 70%)")


def planted_and_found(questions: Rows, seed: int) -> float:
    """Plants a wrong tag of 10 to 50 questions on one question in twenty."""
    rows, rng = list(questions), np.random.default_rng(seed)
    uses = Counter(label for _, labels, _ in rows for label in labels)
    middling, planted = sorted(label for label, count in uses.items() if 10 <= count <= 50), set()
    for at in rng.choice(len(rows), len(rows) // 20, replace=False):
        id_, labels, text = rows[at]
        wrong = str(rng.choice([label for label in middling if label not in labels]))
        rows[at] = id_, [*labels, wrong], text
        planted.add((id_, wrong))
    path = write_rows(rows, work_file("suggesting.planted.tsv"))
    training = "train", "-i", path, "-o", model_file("planted"), "--num-iterations", 1  # it uses no topics
    listed = table(*training, option="--output-label-audit")
    first = [(row["id"], row["label"]) for row in listed if row["label"] in middling][: 2 * len(planted)]
    return len(planted & set(first)) / len(planted)


def trained_on(rows: Rows, *options: object) -> Path:
    plda(
        "train",
        "-i",
        write_rows(rows, work_file("suggesting.partly.tsv")),
        "-o",
        model_file("partly"),
        *options,
    )
    return model_file("partly")


def partly() -> None:
    """One training row in twenty keeps its labels."""
    for split in map(split_of, ("20ng", "reuters21578", "goemotions")):
        truth = split.matrix(split.test)
        alone = r_precision(probabilities(trained_on(split.train[::20]), split), truth)
        model = trained_on(
            [(id_, [] if at % 20 else labels, text) for at, (id_, labels, text) in enumerate(split.train)]
        )
        topics = read_model(str(model)).topics
        share = topics.tokens[: topics.layout.offsets[-2]].sum() / topics.tokens.sum()
        found = probabilities(model, split)
        print(
            f"{split.name:<13} R-precision {r_precision(found, truth):.3f}, labelled rows alone {alone:.3f};"
            f" calibration {calibration_error(found, truth):.3f}; labels keep {share:.0%} of the tokens",
            flush=True,
        )


def seeds() -> None:
    """Accuracy on test documents of one seeded label. Matching guesses the commonest where no seed occurs."""
    for name, words in ("20ng", seed_words.NEWSGROUPS), ("goemotions", seed_words.EMOTIONS):
        whole = split_of(name)
        test = [row for row in whole.test if len(row[1]) == 1 and row[1][0] in words]
        split, path = (
            Split(f"{name}-seeded", whole.train, test, list(words), []),
            work_file("suggesting.seeds.tsv"),
        )
        path.write_text("".join(f"{label}\t{own}\n" for label, own in words.items()))
        model, truth = (
            trained_on([(id_, [], text) for id_, _, text in whole.train], "--seed-words", path),
            split.matrix(test),
        )
        tokens = [Counter(re.findall(r"\w+", text.lower())) for _, _, text in test]
        hits = np.array(
            [[sum(own[word] for word in each.split()) for each in words.values()] for own in tokens]
        )
        ours, plain = (
            r_precision(probabilities(model, split), truth),
            r_precision(hits + truth.mean(axis=0), truth),
        )
        print(f"{name:<13} accuracy {ours:.3f}, by matching {plain:.3f} (target 5 points more)", flush=True)


def cost(*names: str) -> None:
    """Whole commands on one thread, from raw text."""
    for name in names or LARGE:
        split, theirs = split_of(name), kept(peers.omikuji, name, again=True)
        ours = plda("train", "-i", split.file("train"), "-o", model_file(name), *ONE_THREAD).seconds
        show(f"train, {name}, against Omikuji", ours, theirs["train"], "s", 2 if name == "arxiv" else 1)
        asking = "infer", "-m", model_file(name), "-i", split.file("test"), "--top", 3, *ONE_THREAD
        show(
            f"infer --top 3, {name}, against Omikuji",
            plda(*asking, repeats=2).seconds,
            theirs["predict"],
            "s",
            2,
        )


def against_released(*names: str) -> None:
    """Models are trained on the first run, and kept. With all of goodbooks' tags they get 20 sweeps."""
    for name in names or ("arxiv", "goodbooks-all"):
        split, old = split_of(name), model_file(f"{name}.released")
        for run, model in (released, old), (plda, model_file(name)):
            if not model.exists():
                sweeps = ("--num-iterations", 20) if name == "goodbooks-all" else ()
                run("train", "-i", split.file("train"), "-o", model, *sweeps)
        asking = "infer", "-i", split.file("test"), "--top", 3, *ONE_THREAD, "-m"
        ours, theirs = plda(*asking, model_file(name), repeats=2), released(*asking, old, repeats=2)
        show(
            f"infer --top 3, {name}, against 1.0.0",
            ours.seconds,
            theirs.seconds,
            "s",
            1 / 1.3 if name == "arxiv" else 5,
        )


def million() -> None:
    """The suggester alone, on two threads; benchmarks.scale times the topics."""
    corpus = read_corpus([str(dissertations.imported(1_023_084, released))], ReadOptions(), threads=2)
    tracemalloc.start()
    start = time.perf_counter()
    settle_labels(corpus, Settings(), Threads(2), Cluster())
    seconds, (_, peak) = time.perf_counter() - start, tracemalloc.get_traced_memory()
    print(f"the synthetic million: {seconds:.1f} s, and at most {peak / 2**30:.2f} GiB beside the corpus")


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (accuracy, audit, partly, seeds, cost, against_released, million)
    }
    for part in [parts[sys.argv[1]]] if sys.argv[1:] else parts.values():
        part(*sys.argv[2:])
