"""`plda import` of arxiv beside MALLET's import-file, and other layouts and scripts beside our own TSV.

The HTML, Cyrillic, Chinese, Japanese and Thai files are synthetic.
"""

import csv
import html
import json
import random
import string
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TextIO

import click

from benchmarks.harness import ROOT, mallet_java, plda, raw_rows, released, show, timed, work_file

Rows = Iterable[list[str]]


def write_tsv(file: TextIO, rows: Rows) -> None:
    file.writelines("\t".join(row) + "\n" for row in rows)


def write_csv(file: TextIO, rows: Rows) -> None:
    csv.writer(file).writerows([["id", "labels", "text"], *rows])


def write_jsonl(file: TextIO, rows: Rows) -> None:
    for id_, labels, text in rows:
        file.write(json.dumps({"id": id_, "labels": labels.split(), "text": text}) + "\n")


def arxiv() -> Rows:
    return raw_rows("arxiv")


def cyrillic() -> Rows:
    """arxiv letter for letter, so that the vocabulary is as large as a real one."""
    letters = "абцдефгхийклмнопчрстувшжыз"
    table = str.maketrans(string.ascii_letters, letters + letters.upper())
    return ([id_, labels, text.translate(table)] for id_, labels, text in arxiv())


def drawn(sentences: list[str], size: int) -> Iterator[list[str]]:
    """About `size` bytes, in documents as long as arxiv's."""
    rng = random.Random(1)
    per_document = round(1400 * len(sentences) / len("".join(sentences).encode()))
    for number in range(size // 1400):
        yield [f"d{number}", "all", " ".join(rng.choices(sentences, k=per_document))]


def hindi() -> Rows:
    return drawn([text for _, _, text in raw_rows("sib200-hi")], 100_000_000)


def japanese() -> Rows:
    lines = (ROOT / "tests" / "inputs" / "japanese.tsv").read_text(encoding="utf-8").splitlines()
    return drawn(["".join(line.split("\t")[2].split()) for line in lines], 30_000_000)


def chinese() -> Rows:
    sentences = """春天的时候，我们在院子里种了西红柿和黄瓜。
        天文学家用望远镜观察遥远的星系，希望了解宇宙的起源。
        这家面包店每天早上六点开门，顾客常常排队等候。
        市政府计划明年修建两条新的地铁线路，以缓解交通压力。"""
    return drawn(sentences.split(), 30_000_000)


def thai() -> Rows:
    sentences = """ชาวสวนปลูกมะเขือเทศและรดน้ำทุกเช้าก่อนแดดจะแรง นักดาราศาสตร์ใช้กล้องโทรทรรศน์ศึกษาดวงดาวที่อยู่ห่างไกล
        ร้านขนมปังเปิดตอนหกโมงและมีลูกค้ามารอซื้อเสมอ รัฐบาลวางแผนสร้างรถไฟฟ้าสายใหม่เพื่อลดปัญหาการจราจร"""
    return drawn(sentences.split(), 30_000_000)


def web_pages() -> Rows:
    """arxiv as a forum would serve it: a paragraph for each sentence, with links, styles and entities."""
    for id_, labels, text in raw_rows("arxiv")[:30_000]:
        parts = []
        for number, sentence in enumerate(html.escape(text).split(". ")):
            first, _, rest = sentence.partition(" ")
            link = f'<a href="https://example.org/{id_}?part={number}&amp;v=1" rel="nofollow">{first}</a>'
            parts.append(f'<li class="item"><p>{link}&nbsp;<em>{rest}</em>&hellip;<br/></p></li>')
        head = "<head><style>p { margin: 0 }</style><script>var shown = 1 < 2;</script></head>"
        yield [id_, labels, f"<!DOCTYPE html><html>{head}<body><ul>{''.join(parts)}</ul></body></html>"]


FILES: dict[str, tuple[Callable[[TextIO, Rows], None], Callable[[], Rows]]] = {
    "arxiv.tsv": (write_tsv, arxiv),
    "arxiv.csv": (write_csv, arxiv),
    "arxiv.jsonl": (write_jsonl, arxiv),
    "hindi.tsv": (write_tsv, hindi),
    "cyrillic.tsv": (write_tsv, cyrillic),
    "html.tsv": (write_tsv, web_pages),
    "chinese.tsv": (write_tsv, chinese),
    "japanese.tsv": (write_tsv, japanese),
    "thai.tsv": (write_tsv, thai),
}
UNSPACED = "chinese.tsv", "japanese.tsv", "thai.tsv"


def prepared(name: str) -> Path:
    path = work_file(f"import.{name}")
    if not path.exists():
        write, rows = FILES[name]
        with (partial := work_file("import.partial")).open("w", encoding="utf-8", newline="") as file:
            write(file, rows())
        partial.replace(path)
    return path


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(["mallet", *list(FILES)[1:]]), multiple=True, help="Run a part.")
@click.option("--repeats", default=2, show_default=True, help="Runs of each command; the fastest counts.")
def main(only: tuple[str, ...], repeats: int) -> None:
    output = work_file("import.out")

    def per_100_mb(path: Path, seconds: float) -> float:
        return seconds / path.stat().st_size * 1e8

    tsv = prepared("arxiv.tsv")
    ours = plda("import", "-i", tsv, "-o", output, repeats=repeats)
    if not only or "mallet" in only:
        importer = mallet_java("cc.mallet.classify.tui.Csv2Vectors")
        options = "--input", tsv, "--output", output, "--keep-sequence", "--remove-stopwords"
        peer = timed(*importer, *options, repeats=repeats)
        show("import arxiv, against MALLET", ours.seconds, peer.seconds, "s", 5)
        show("import arxiv, peak memory", ours.peak_bytes / 1e6, peer.peak_bytes / 1e6, "MB")
    for name in list(FILES)[1:]:
        if not only or name in only:
            path = prepared(name)
            seconds = plda("import", "-i", path, "-o", output, repeats=repeats).seconds
            costs = per_100_mb(path, seconds), per_100_mb(tsv, ours.seconds)
            target = None if name in UNSPACED else 1 / 3 if name == "html.tsv" else 1 / 2.5
            show(f"import {name}, against our TSV", *costs, "s/100 MB", target)
            if name in UNSPACED:
                before = released("import", "-i", path, "-o", output, repeats=repeats).seconds
                show(f"import {name}, against 1.0.0", seconds, before, "s", 2)
    output.unlink()


if __name__ == "__main__":
    main()
