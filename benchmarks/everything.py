"""Every command, model type, method and input format as a whole process, on varied inputs.

    python -m benchmarks.everything [start] [formats] [training] [commands]

Rows come worst first: by their distance from our own best cost in the same table. The quick ones also run on
ten times the documents, and `growth` is how many times as long that took.
"""

import csv
import gzip
import json
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from benchmarks.harness import ROOT, plda, raw_rows, show, timed, work_file
from benchmarks.stopwatch import training
from plda_cli.formats.documents import ReadOptions, read_corpus

SWEEPS = 10
PEER_TABLE_LIMIT = 10**8  # tomotopy keeps every word's count in every topic
TRAININGS = {
    "sample": ["--topics-per-label 3"],
    "sib200-hi": ["--topics-per-label 5", "--type pldp", "--type conditional", "--type lda"],
    "delicious-mil": [*(f"--topics-per-label {size}" for size in (1, 3, 5, 20, 50)), "--type labeled-lda"],
    "goodbooks": ["--type labeled-lda", "--topics-per-label 3"],
    "long": ["--topics-per-label 5"],
}
TEMPLATES = {
    "fasttext": "__label__{1} {2}\n",
    "ris": "TY  - JOUR\nID  - {0}\nKW  - {1}\nAB  - {2}\nER  - \n",
    "bib": "@misc{{{0}, keywords = {{{1}}}, abstract = {{{2}}}}}\n",
}


@dataclass(frozen=True)
class Row:
    name: str
    seconds: float
    peak_bytes: int
    cost: float  # on the larger input, per unit of work
    growth: float | None
    note: str = ""


def print_ranked(unit: str, rows: list[Row]) -> None:
    best = min(row.cost for row in rows)
    print(f"{'':<56}{'s':>7}{'MiB':>7}{unit:>16}{'x best':>8}{'growth':>8}")
    for row in sorted(rows, key=lambda row: -row.cost):
        growth = "" if row.growth is None else f"{row.growth:.1f}"
        print(
            f"{row.name:<56}{row.seconds:7.2f}{row.peak_bytes / 2**20:7.0f}{row.cost:16.2f}"
            f"{row.cost / best:8.1f}{growth:>8}  {row.note}",
            flush=True,
        )


@cache
def rows_of(name: str, times: int) -> list[list[str]]:
    if name == "sample":
        rows = [line.split("\t") for line in (ROOT / "sample_data/train.tsv").read_text().splitlines()[1:]]
    elif name == "long":  # the posts of each newsgroup, 200 to a document
        posts = sorted(raw_rows("20ng.train")[:4000], key=lambda post: post[1])
        parts = (posts[start : start + 200] for start in range(0, len(posts), 200))
        rows = [[part[0][0], part[100][1], " ".join(post[2] for post in part)] for part in parts]
    else:
        rows = raw_rows(name)
    return [[f"{id_}.{copy}", labels, text] for copy in range(times) for id_, labels, text in rows]


def saved(name: str, times: int, form: str = "tsv") -> Path:
    path = work_file(f"everything.{name}.{times}.{form}")
    if path.exists():
        return path
    if form == "corpus":
        plda("import", "-i", saved(name, times), "-o", path)
        return path
    rows = rows_of(name, times)
    if form == "folder":
        for id_, labels, text in rows:
            (path / labels).mkdir(parents=True, exist_ok=True)
            (path / labels / f"{id_}.txt").write_text(text, encoding="utf-8")
        return path
    if form in ("xlsx", "parquet"):
        _save_binary(path, form, rows)
        return path
    with (gzip.open if form.endswith(".gz") else open)(path, "wt", encoding="utf-8", newline="") as file:
        if form == "csv":
            csv.writer(file).writerows([["id", "labels", "text"], *rows])
        elif form == "json":
            json.dump([dict(zip(["id", "label", "text"], row, strict=True)) for row in rows], file)
        elif form in TEMPLATES:
            plain = str.maketrans("{}@\\", "    ")
            file.writelines(TEMPLATES[form].format(*row[:2], row[2].translate(plain)) for row in rows)
        elif form == "jsonl":
            file.writelines(
                json.dumps(dict(zip(["id", "label", "text"], row, strict=True))) + "\n" for row in rows
            )
        else:
            file.writelines(
                (" " if form == "mallet" else "\t").join(row[2 * (form == "lines") :]) + "\n" for row in rows
            )
    return path


def _save_binary(path: Path, form: str, rows: list[list[str]]) -> None:
    import pandas as pd

    frame = pd.DataFrame(rows, columns=["id", "label", "text"])
    (frame.to_excel if form == "xlsx" else frame.to_parquet)(path, index=False)


def start() -> None:
    click_alone = timed(sys.executable, "-c", "import click", repeats=15).seconds
    ours = timed(Path(sys.executable).with_name("plda"), "--help", repeats=15).seconds
    show("plda --help; the peer is importing click", ours * 1e3, click_alone * 1e3, "ms", 1 / 1.5)


def formats() -> None:
    rows = []
    forms = [
        "tsv",
        "tsv.gz",
        "csv",
        "json",
        "jsonl",
        "xlsx",
        "parquet",
        *TEMPLATES,
        "mallet",
        "lines",
        "folder",
    ]
    for name, form in [
        *(("20ng.test", form) for form in forms),
        *((name, "tsv") for name in [*TRAININGS][2:]),
    ]:
        layout = ["--input-format", form] if form in ("mallet", "lines") else []
        small, large = (plda("import", "-i", saved(name, times, form), *layout) for times in (1, 10))
        cost = large.seconds / saved(name, 10).stat().st_size * 1e9
        rows.append(
            Row(f"import {name}.{form}", small.seconds, small.peak_bytes, cost, large.seconds / small.seconds)
        )
    print_ranked("ns/byte", rows)


def peer_sweep(name: str, options: list[str]) -> float | None:
    """tomotopy's ns per token and sweep, for PLDA and Labeled LDA where its table fits."""
    from benchmarks.peers import time_sweeps, tomotopy_plda

    if options[0] == "--type" and options[1] != "labeled-lda":
        return None
    corpus = read_corpus([saved(name, 1, "corpus")], ReadOptions())
    per_label, latent = (1, 0) if options[0] == "--type" else (int(options[1]), 8)
    if len(corpus.vocabulary) * len(corpus.label_names) * per_label > PEER_TABLE_LIMIT:
        return None
    if not latent:  # it never returns from a document with no open topic
        corpus = corpus.select(corpus.label_counts.nonzero()[0])
    return time_sweeps(tomotopy_plda(corpus, per_label, latent), 2) / 2 / len(corpus.words) * 1e9


def training_rows() -> None:
    rows = []
    for name, choices in TRAININGS.items():
        for choice in choices:
            peer = peer_sweep(name, choice.split())
            for method in "cvb0", "gibbs":
                options = *choice.split(), "--method", method, "--num-iterations", SWEEPS, "--num-threads", 1
                small = large = training("-i", saved(name, 1, "corpus"), *options)
                if small.seconds < 0.7:
                    large = training("-i", saved(name, 10, "corpus"), *options)
                growth = None if large is small else large.seconds / small.seconds
                note = f"{large.nanoseconds:.0f} ns/token" + (
                    f"; {peer / small.nanoseconds:.1f}x tomotopy" if peer else ""
                )
                cost = large.nanoseconds / large.lines
                rows.append(
                    Row(
                        f"train {name} {choice} {method}", small.seconds, small.peak_bytes, cost, growth, note
                    )
                )
    print_ranked("ns/8 topics", rows)


def commands() -> None:
    rows = []
    models = [("delicious-mil", "plda"), ("goodbooks", "labeled-lda"), ("long", "lda"), ("sib200-hi", "pldp")]
    for name, kind in [*models, ("sib200-hi", "conditional")]:
        model = work_file(f"everything.{name}.{kind}.model")
        plda("train", "-i", saved(name, 1), "--type", kind, "--num-iterations", 3 * SWEEPS, "-o", model)
        tokens = len(read_corpus([saved(name, 1, "corpus")], ReadOptions()).words)
        ranking = "infer --top 3" + " --by topic" * (kind == "lda")
        for command in "topics", ranking, "infer --by word", "evaluate", "report":
            sizes = [1] if command == "topics" else [1, 10]
            runs = []
            for times in sizes:
                if not runs or runs[0].seconds < 1:
                    documents = [] if command == "topics" else ["-i", saved(name, times)]
                    runs.append(
                        plda(
                            *command.split(), "-m", model, *documents, *["--num-threads", 1] * bool(documents)
                        )
                    )
            cost = runs[-1].seconds / (tokens * sizes[len(runs) - 1]) * 1e6
            growth = runs[1].seconds / runs[0].seconds if runs[1:] else None
            rows.append(Row(f"{command}: {name}, {kind}", runs[0].seconds, runs[0].peak_bytes, cost, growth))
    print_ranked("us/token", rows)


if __name__ == "__main__":
    PARTS = {"start": start, "formats": formats, "training": training_rows, "commands": commands}
    for chosen in sys.argv[1:] or PARTS:
        PARTS[chosen]()
