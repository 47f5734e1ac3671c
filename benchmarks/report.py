"""`plda report` against the training of its model: on arxiv by month, and with goodbooks' 32,616 tags."""

from benchmarks.harness import CORPORA, plda, raw_rows, show, work_file

LARGEST_PAGE = 10  # MB


def compare(name: str, documents: object, *options: str) -> float:
    """Returns the page's megabytes."""
    model, page = work_file("report.model"), work_file("report.html")
    training = plda("train", "-i", documents, "-o", model)
    report = plda("report", "-m", model, "-i", documents, "-o", page, *options)
    show(f"report on {name}, against training", report.seconds, training.seconds, "s", 1)
    return page.stat().st_size / 1e6


def arxiv() -> None:
    documents = work_file("arxiv.months.tsv")
    if not documents.exists():
        rows = (
            f"{id_}\t{labels}\t20{id_[2:4]}-{id_[4:6]}\t{text}\n" for id_, labels, text in raw_rows("arxiv")
        )
        documents.write_text("id\tlabels\tmonth\ttext\n" + "".join(rows), encoding="utf-8")
    size = compare("arxiv by month", documents, "--group-by", "month")
    show("its size, against the limit", size, LARGEST_PAGE, "MB", 1)


if __name__ == "__main__":
    arxiv()
    compare("goodbooks", CORPORA / "goodbooks.tsv.gz")
