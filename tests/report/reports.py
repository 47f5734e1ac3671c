"""Trains and reports in this process."""

import json
import re

import numpy as np
from click.testing import CliRunner

from plda_cli.cli.main import plda as main
from tests.support import INPUTS, SAMPLE

TRAIN, TEST = SAMPLE / "train.tsv", SAMPLE / "test.tsv"
TYPES = ["plda", "pldp", "conditional", "lda", "labeled-lda"]

MONTHS = [f"2024-{month:02}" for month in range(1, 13) for _ in range(20)]
SCRIPT = "</script><script>document.title='ran'</script><!--"
ODD_LABELS = ["</script>", "__proto__", "constructor", "{{7*7}}", "');x('", "a\ufffe\x01b", "😀" * 40]


def run(*arguments, status=0, stdin=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def records(*arguments):
    return list(map(json.loads, run(*arguments, "--format", "jsonl").stdout.splitlines()))


def trained(folder, kind="plda", documents=TRAIN, *options):
    """A conditional model takes only the documents with one label."""
    if kind == "conditional":
        lines = documents.read_text("utf-8").splitlines(True)
        documents = folder / "classes.tsv"
        documents.write_text(
            "".join(line for line in lines if len(line.split("\t")[1].split()) == 1), "utf-8"
        )
    if kind == "plda" and not options:
        options = "--topics-per-label", 3, "--latent-topics", 2
    run("train", "-i", documents, "--type", kind, "-o", folder / f"{kind}.model", *options)
    return folder / f"{kind}.model"


def report(model, documents, *options):
    return run("report", "-m", model, "-i", documents, *options).stdout


def content_in(page):
    return json.loads(re.search('type="application/json">(.*?)</script>', page, re.S)[1])


def words_in(content, example):
    """Each credited word's text, topic, and percentage for its label."""
    codes, words, end = [ord(code) - content["firstCode"] for code in example["credit"]], [], 0
    for gap, length, place, of_label, _ in zip(*[iter(codes)] * 5, strict=True):
        end += gap + length
        words.append((example["text"][end - length : end], example["topics"][place], of_label))
    return words


def dated_documents(folder, dates):
    """Within `garden`, notes turn from soil to roses as the dates go by. `place` has no order."""
    rng, path = np.random.default_rng(0), folder / "dated.csv"
    themes = [
        "soil compost mulch worms",
        "roses petals thorns blooms",
        "dough flour yeast oven",
        "soup stock onion broth",
    ]
    lines = ["labels,date,place,text"]
    for at, date in enumerate(dates):
        for label, theme in ("garden", int(rng.random() < at / len(dates))), ("cooking", 2 + at % 2):
            text = " ".join(rng.choice(themes[theme].split(), 12))
            lines.append(f"{label},{date},{'north' if theme % 2 else 'south'},{text}")
    path.write_text("\n".join(lines))
    return path, trained(folder, "plda", path, "--topics-per-label", 2, "--latent-topics", 0)


def charts_in(page):
    return re.findall('<figure id="chart-([a-z-]+)"', page)


def markup_documents(folder):
    path = folder / "markup.tsv"
    more = [f"{SCRIPT}{at}\t{label}\tsoil {SCRIPT} onion 😀 train\n" for at, label in enumerate(ODD_LABELS)]
    path.write_text((INPUTS / "markup_and_formulas.tsv").read_text("utf-8") + "".join(more), "utf-8")
    return path
