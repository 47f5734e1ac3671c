"""`plda infer` and `plda evaluate`: speed beside tomotopy, scaling, memory, and sums and scores on arXiv."""

import argparse
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import CORPORA, plda, raw_rows, same_tokens, show, work_file
from plda_cli.formats.documents import ReadOptions, read_corpus

DOCUMENTS = 30_000
ONE_THREAD = ("--num-threads", 1)
SUMS = [
    "--trend month --within cs.CL",
    "--trend month --by topic",
    "--group-by month --intervals --by topic",
    "--group-by labels --borrowed",
    "--group-by month --by topic",
]


def trained(corpus: Path, per_label: int, latent: int) -> Path:
    model = work_file(f"{corpus.name}.{per_label}+{latent}.model")
    plda("train", "-i", corpus, "--topics-per-label", per_label, "--latent-topics", latent, "-o", model)
    return model


def repeated(corpus: Path, documents: int) -> Path:
    """The corpus's plain twin, over and over."""
    path = work_file(f"{corpus.name}.{documents}.tsv")
    lines = Path(f"{corpus}.tsv").read_text(encoding="utf-8").splitlines(keepends=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{number}-{line}" for number, line in enumerate(islice(cycle(lines), documents)))
    return path


def speed() -> None:
    from benchmarks.peers import documents_of, time_sweeps, tomotopy_plda

    train, test = same_tokens("reuters21578")
    documents = repeated(test, DOCUMENTS)
    ours = plda("infer", "-m", trained(train, 4, 8), "-i", documents, "--top", 3, *ONE_THREAD, repeats=3)
    peer = tomotopy_plda(read_corpus([train], ReadOptions()), 4, 8)
    time_sweeps(peer, 10)
    sample = [peer.make_doc(words) for words, _ in documents_of(read_corpus([test], ReadOptions()))[::10]]
    start = time.perf_counter()
    peer.infer(sample, workers=1)
    theirs = (time.perf_counter() - start) / len(sample)
    measure = "infer --top 3, whole command, against tomotopy's infer()"
    show(measure, 1e6 * ours.seconds / DOCUMENTS, 1e6 * theirs, "us/doc", 50)


def scaling() -> None:
    train, test = same_tokens("reuters21578")
    arguments = "-i", repeated(test, DOCUMENTS), "--top", 3, *ONE_THREAD
    few, many = (plda("infer", "-m", trained(train, 4 * k, 8 * k), *arguments, repeats=2) for k in (1, 10))
    show("infer with 3,680 topics, against its time with 368", many.seconds, few.seconds, "s", 1 / 3)


def memory() -> None:
    train, test = same_tokens("reuters21578")
    model, peaks = trained(train, 4, 8), []
    for documents in 100_000, 1_000_000:
        path = repeated(test, documents)
        peaks.append(plda("infer", "-m", model, "-i", path, "--top", 3).peak_bytes / 2**20)
        path.unlink()
    show("infer's memory on a million documents, against 100,000", peaks[1], peaks[0], "MiB", 0.9)


def sums() -> None:
    dated, corpus, model = (work_file(f"arxiv.dated.{end}") for end in ("tsv", "corpus", "model"))
    lines = ("\t".join([*row, f"20{row[0][2:4]}-{row[0][4:6]}\n"]) for row in raw_rows("arxiv"))
    dated.write_text("id\tlabels\ttext\tmonth\n" + "".join(lines), encoding="utf-8")
    plda("import", "-i", dated, "--keep-column", "month", "-o", corpus)
    plda("train", "-i", corpus, "-o", model)
    plain = plda("infer", "-m", model, "-i", corpus).seconds
    for options in SUMS:
        run = plda("infer", "-m", model, "-i", corpus, *options.split())
        show(f"{options}, against plain infer", run.seconds, plain, "s", 1 / 2)


def measures() -> None:
    corpus, model, modelled = (work_file(f"arxiv.answers.{end}") for end in ("corpus", "model", "labels"))
    plda("import", "-i", CORPORA / "arxiv.tsv.gz", "-o", corpus)
    training = plda("train", "-i", corpus, "--topics-per-label", 8, "--latent-topics", 8, "-o", model)
    # The model has every label, so half of them stand in for held-out tags.
    modelled.write_text("\n".join(sorted(read_corpus([corpus], ReadOptions()).label_names)[::2]))
    for metric in "perplexity", "labels", "coherence", "htjs":
        run = plda("evaluate", "-m", model, "-i", corpus, "--metric", metric, "--modelled-labels", modelled)
        show(f"evaluate --metric {metric} on arxiv, against training", run.seconds, training.seconds, "s", 1)


PARTS = {part.__name__: part for part in (speed, scaling, memory, sums, measures)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="run only this; repeatable")
    for name in parser.parse_args().part or PARTS:
        PARTS[name]()
