"""Each case in tests/exports gives the result that is stated beside it."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner

from plda_cli.cli.main import plda
from tests.formats.reading import read_rows
from tests.support import ROOT

EXPORTS = ROOT / "tests" / "exports"
CASES = [json.loads(line) for line in (EXPORTS / "expected.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_export(case, tmp_path):
    output = tmp_path / "docs.corpus"
    arguments = ["-i", str(EXPORTS / case["file"]), "-o", str(output), *shlex.split(case.get("options", ""))]
    result = CliRunner().invoke(plda, ["import", *arguments], catch_exceptions=False)
    if result.exit_code:
        assert "or_refused" in case, result.stderr
        assert re.search(case["or_refused"], result.stderr, re.DOTALL) and not output.exists()
        return
    ids, labels, tokens = zip(*read_rows(output), strict=True)
    if "labels" in case:
        assert list(map(set, labels)) == list(map(set, case["labels"]))
    assert len(ids) == case.get("documents", len(ids))
    assert list(ids) == case.get("ids", list(ids))
    assert not set(ids) & set(case.get("not_ids", ()))
    words = set().union(*tokens)
    assert set(case.get("has", ())) <= words
    assert not words & set(case.get("lacks", ()))
