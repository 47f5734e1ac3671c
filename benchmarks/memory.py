"""The memory that `train` says it needs, beside what the fit then takes. Linux only; no suggester."""

import json
import re
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import same_tokens
from plda_cli.formats.documents import ReadOptions, read_corpus
from plda_cli.train.chains import fit_topics
from plda_cli.train.fit import begin
from plda_cli.train.settings import Settings

TOLERANCE = 0.25
CASES = [
    ("arxiv", {"topics_per_label": 8, "latent_topics": 8, "num_iterations": 2, "suggester": False}),
    ("20ng", {"kind": "lda", "num_topics": 1000, "num_iterations": 4}),
    ("20ng", {"kind": "pldp", "suggester": False}),
    ("reuters21578", {"kind": "pldp", "suggester": False}),
    ("reuters21578", {"kind": "pldp", "method": "gibbs", "suggester": False}),
    ("20ng", {"kind": "lda", "method": "gibbs", "num_topics": 5000, "num_iterations": 24}),
    ("20ng", {"kind": "lda", "method": "gibbs", "num_topics": 5000, "num_iterations": 96}),
    ("reuters21578", {"kind": "lda", "num_topics": 5000, "alpha": 0.1, "num_iterations": 96}),
]


def resident(measure: str) -> int:
    return 1024 * int(re.search(rf"{measure}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(name: str, options: dict) -> None:
    _, sampler = begin(read_corpus([same_tokens(name)[0]], ReadOptions()), Settings(**options), 1)
    estimate, before = sampler.bytes_needed(), resident("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    fit_topics(sampler, 1, None, lambda run: None)
    taken = resident("VmHWM") - before
    verdict = "met" if abs(estimate / taken - 1) <= TOLERANCE else "MISSED"
    print(f"{name} {options}: {estimate / 1e6:.0f} MB estimated, {taken / 1e6:.0f} taken: {verdict}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(*json.loads(sys.argv[1]))
    else:
        for case in CASES:
            subprocess.run([sys.executable, "-m", "benchmarks.memory", json.dumps(case)], check=True)
