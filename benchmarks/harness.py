"""What the benchmarks share: corpora, timed processes, MALLET, and rows of results."""

import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
CORPORA = Path(os.environ.get("PLDA_CORPORA", ROOT.parent / "shared" / "corpora"))
WORK = Path(os.environ.get("PLDA_BENCH_WORK", ROOT / "build" / "bench"))  # for files kept between runs
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
PLDA = [sys.executable, "-m", "plda_cli"]


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int
    messages: str


def timed(*command: object, repeats: int = 1) -> Timing:
    """The fastest of some runs of a whole process. Its standard output is thrown away."""
    runs = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as peak:
            # A child of this process would inherit its peak memory; GNU time's child does not.
            measured = ["time", "-f", "%M", "-o", peak.name, *map(str, command)]
            start = time.perf_counter()
            done = subprocess.run(measured, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            seconds = time.perf_counter() - start
            if done.returncode:
                raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
            runs.append(Timing(seconds, 1024 * int(peak.read()), done.stderr))
    return min(runs, key=lambda run: run.seconds)


def plda(*arguments: object, repeats: int = 1) -> Timing:
    return timed(*PLDA, *arguments, repeats=repeats)


def released(*arguments: object, repeats: int = 1) -> Timing:
    """The same for version 1.0.0, which reads only corpora that it imported itself."""
    if not os.environ.get("PLDA_RELEASED"):
        raise SystemExit("this benchmark needs PLDA_RELEASED, the path of version 1.0.0's `plda` command")
    return timed(os.environ["PLDA_RELEASED"], *arguments, repeats=repeats)


def mallet_java(main_class: str) -> list[str]:
    """Calls Java directly, since MALLET's launcher turns assertions on and caps the heap."""
    launcher = shutil.which("mallet")
    home = os.environ.get("MALLET_HOME") or (launcher and Path(launcher).resolve().parent.parent)
    if not home:
        raise SystemExit("this benchmark needs MALLET 2.0.8 (conda-forge: mallet) on PATH or in MALLET_HOME")
    return [
        "java",
        "-Xmx8g",
        "-Dfile.encoding=UTF-8",
        "-cp",
        f"{home}/class:{home}/lib/mallet-deps.jar",
        main_class,
    ]


def work_file(name: str) -> Path:
    WORK.mkdir(parents=True, exist_ok=True)
    return WORK / name


def same_tokens(name: str, min_documents: int = 5) -> tuple[Path, Path]:
    """Training and test corpora on which every tool is compared. Each has a plain twin, named with `.tsv`.

    Tokens are lower-cased runs of two or more letters, without scikit-learn's English stop words and
    without words in fewer than `min_documents` training documents. A corpus with no test file of its own
    holds out every tenth document.
    """
    paths = work_file(f"{name}.{min_documents}.train"), work_file(f"{name}.{min_documents}.test")
    if all(path.exists() for path in paths):
        return paths
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def tokenised(file: str) -> list[tuple[str, str, list[str]]]:
        letters = re.compile(r"[^\W\d_]{2,}")
        return [(id_, labels, letters.findall(text.lower())) for id_, labels, text in raw_rows(file)]

    if (CORPORA / f"{name}.test.tsv.gz").exists():
        parts = tokenised(f"{name}.train"), tokenised(f"{name}.test")
    else:
        rows = tokenised(name)
        parts = [row for number, row in enumerate(rows) if number % 10], rows[::10]
    frequency = Counter(word for _, _, words in parts[0] for word in set(words))
    kept = {word for word, count in frequency.items() if count >= min_documents} - ENGLISH_STOP_WORDS
    for path, part in zip(paths, parts, strict=True):
        plain = path.with_name(f"{path.name}.tsv")
        lines = (
            f"{id_}\t{labels}\t{' '.join(filter(kept.__contains__, words))}\n" for id_, labels, words in part
        )
        plain.write_text("".join(lines), encoding="utf-8")
        plda("import", "-i", plain, "--token-regex", r"\S+", "--stopwords", "none", "-o", path)
    return paths


def raw_rows(name: str) -> list[list[str]]:
    """The rows (id, labels, text) of a file in the folder of corpora, such as `20ng.train`."""
    path = CORPORA / f"{name}.tsv.gz"
    if not path.exists():
        raise SystemExit(f"{path} is missing; set PLDA_CORPORA (see docs/benchmarks.md)")
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        return [line.rstrip("\n").split("\t") for line in lines]


def show(measure: str, ours: float, peer: float, unit: str, target: float | None = None) -> None:
    """Prints a row. The ratio is the peer's cost over ours, and `target` is its least."""
    ratio = peer / ours
    verdict = "" if target is None else f"  target {target:.4g}x: {'met' if ratio >= target else 'MISSED'}"
    print(f"{measure:<62} ours {ours:9.4g}  peer {peer:9.4g} {unit:<9} {ratio:7.2f}x{verdict}", flush=True)
