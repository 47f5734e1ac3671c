"""Each option and each Python method on 1,500 and on 15,000 arXiv abstracts, the slowest first.

    python -m benchmarks.options [commands] [methods]

`growth` is how many times as long the larger input took. Where version 1.0.0 has the same call, the last
column is its time over ours on the larger input. Each version answers with a model that it trained itself.
"""

import csv
import pickle
import sys
import time
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

from benchmarks.harness import Timing, plda, raw_rows, released, work_file
from plda_cli import LDA, PLDA, load

SIZES = 1_500, 15_000
SEEDS = "vision\timage images video\nlanguage\tlanguage text translation\nrobots\trobot robots\n"

# FILE and the other capitals stand for files. The second item is 1.0.0's call, with "" for the same one.
CALLS = [
    ("import -i FILE", ""),
    ("import -i FILE --no-clean --language english", "import -i FILE"),
    ("import -i FILE --chunk-size 30", None),
    ("train -i FILE", ""),
    ("train -i FILE --no-suggester", "train -i FILE"),
    ("train -i FILE --no-suggester --type pldp", "train -i FILE --type pldp"),
    ("train -i FILE --no-suggester --type labeled-lda", "train -i FILE --type labeled-lda"),
    ("train -i FILE --type lda", ""),
    ("train -i FILE --output-label-audit /dev/null", None),
    ("train -i FILE --chains 4", None),
    ("train -i FILE --input-model MODEL", None),
    ("train -i FILE --label-column none --seed-words SEEDS", None),
    ("topics -m MODEL", ""),
    ("topics -m MODEL -i FILE", ""),
    ("topics -m MODEL -m MODEL", None),
    ("topics -m MODEL --similar-labels 20", None),
    ("infer -m MODEL -i FILE", ""),
    ("infer -m MODEL -i FILE --top 3", ""),
    ("infer -m MODEL -i FILE --predict", None),
    ("infer -m MODEL -i FILE --by word", ""),
    ("infer -m MODEL -i FILE --group-by labels --borrowed", ""),
    ("infer -m MODEL -i FILE --group-by month --intervals", None),
    ("infer -m MODEL -i FILE --trend month --within cs.CL", None),
    ("evaluate -m MODEL -i FILE", ""),
    ("evaluate -m MODEL -i FILE --label cs.CL", None),
    ("report -m MODEL -i FILE", ""),
    ("report -m MODEL -i FILE --group-by month", ""),
]


@cache
def papers(size: int) -> list[tuple[str, str, str, str]]:
    """Evenly spread over the months, which are in the ids."""
    rows = raw_rows("arxiv")
    chosen = rows[:: len(rows) // size][:size]
    return [(id_, labels, text, f"20{id_[-10:-8]}-{id_[-8:-6]}") for id_, labels, text in chosen]


@cache
def files_for(size: int, run: Callable[..., Timing]) -> dict[str, Path]:
    files = {name: work_file(f"options.{size}.{run.__name__}.{name.lower()}") for name in ("MODEL", "SEEDS")}
    files["FILE"] = work_file(f"options.{size}.csv")
    files["SEEDS"].write_text(SEEDS)
    with files["FILE"].open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "labels", "text", "month"), *papers(size)])
    run("train", "-i", files["FILE"], "-o", files["MODEL"])
    return files


def seconds_of(call: str, size: int, run: Callable[..., Timing] = plda) -> float:
    return run(*(files_for(size, run).get(word, word) for word in call.split())).seconds


def print_rows(rows: list[tuple[str, float, float, float | None]]) -> None:
    print(f"{'':<58}{'small, s':>9}{'large, s':>9}{'growth':>8}{'1.0.0 / ours':>14}")
    for name, small, large, before in sorted(rows, key=lambda row: -row[2]):
        ratio = "" if before is None else f"{before / large:.2f}"
        print(f"{name:<58}{small:9.3f}{large:9.3f}{large / small:8.1f}{ratio:>14}", flush=True)


def commands() -> None:
    rows = []
    for call, earlier in CALLS:
        small, large = (seconds_of(call, size) for size in SIZES)
        before = None if earlier is None else seconds_of(earlier or call, SIZES[1], released)
        rows.append((call, small, large, before))
    print_rows(rows)


def method_seconds(size: int) -> dict[str, float]:
    from sklearn.feature_extraction.text import CountVectorizer

    _, cells, texts, months = zip(*papers(size), strict=True)
    labels, tokens = [cell.split() for cell in cells], [text.lower().split() for text in texts]
    counts, model = CountVectorizer(stop_words="english").fit_transform(texts), PLDA()
    path = work_file("options.python.model")
    calls: dict[str, Callable[[], object]] = {
        "PLDA.fit on texts": lambda: model.fit(texts, labels),
        "PLDA.fit on counts": lambda: PLDA().fit(counts, labels),
        "LDA.fit on token lists": lambda: LDA().fit(tokens),
        "transform": lambda: model.transform(texts),
        "predict_proba": lambda: model.predict_proba(texts),
        "predict": lambda: model.predict(texts),
        "credit": lambda: model.credit(texts),
        "infer(trend=...)": lambda: model.infer(texts, labels, columns={"month": months}, trend="month"),
        "evaluate": lambda: model.evaluate(texts, labels),
        "report": lambda: model.report(texts, labels),
        "topics": model.topics,
        "components_": lambda: model.components_,
        "save and load": lambda: (model.save(path), load(path)),
        "pickle": lambda: pickle.loads(pickle.dumps(model)),
    }
    found = {}
    for name, call in calls.items():
        start = time.perf_counter()
        call()
        found[name] = time.perf_counter() - start
    return found


def methods() -> None:
    warnings.simplefilter("ignore")
    small, large = map(method_seconds, SIZES)
    print_rows([(name, small[name], large[name], None) for name in small])


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ["commands", "methods"]:
        {"commands": commands, "methods": methods}[chosen]()
