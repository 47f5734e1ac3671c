"""Writes a synthetic corpus in the shape of the PLDA paper's dissertation abstracts.

    python -m benchmarks.dissertations DOCUMENTS FILE

179 tokens a document; 260 labels, the commonest 43 times the rarest, about two a document; 100,000 words
whose frequencies follow Zipf's law; 8 planted topics for each label and 8 latent. A smaller corpus is the
start of a larger one.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.harness import plda, work_file

WORDS, LABELS, TOPICS, MEAN_TOKENS = 100_000, 260, 8, 179
LABEL_COUNT_SHARES = [0.27, 0.46, 0.21, 0.06]  # of documents with 1, 2, 3 and 4 labels
ZIPF_SHARE = 0.4  # of a topic's tokens that follow the plain law; the rest are its own words
OWN_WORDS = 2000
BLOCK = 10_000
MILLION = 1_023_084  # the paper's


def blocks_of_text(documents: int, seed: int = 1, unseen: bool = False) -> Iterator[str]:
    """`unseen` documents have the same topics, and are in no corpus."""
    rng = np.random.default_rng(seed)
    words = np.array([f"w{word}" for word in range(WORDS)], object)
    zipf = np.cumsum(1 / np.arange(1, WORDS + 1))

    def common_words(size: int | tuple[int, int]) -> np.ndarray:
        return np.searchsorted(zipf, rng.random(size) * zipf[-1])

    # A topic's own words are a sample of the law, used unevenly, so the corpus as a whole still follows it.
    own_words = common_words(((LABELS + 1) * TOPICS, OWN_WORDS))
    label_weights = 43.0 ** -(np.arange(LABELS) / (LABELS - 1))
    rng = np.random.default_rng([seed, 1]) if unseen else rng
    most = len(LABEL_COUNT_SHARES)
    for start in range(0, documents, BLOCK):
        label_counts = rng.choice(most, BLOCK, p=LABEL_COUNT_SHARES) + 1
        labels = np.argsort(rng.exponential(size=(BLOCK, LABELS)) / label_weights)[:, :most]
        groups = np.column_stack([np.full(BLOCK, LABELS), labels])
        is_open = np.repeat(np.arange(most + 1) <= label_counts[:, None], TOPICS, axis=1)
        shares = rng.gamma(0.1, size=is_open.shape) * is_open
        lengths = np.maximum(1, rng.gamma(6, MEAN_TOKENS / 6, BLOCK).round().astype(int))
        # The last column takes what rounding leaves, so it must be an open topic.
        counts = rng.multinomial(lengths, (shares / shares.sum(1)[:, None])[:, ::-1])
        open_topics = (groups[:, :, None] * TOPICS + np.arange(TOPICS)).reshape(BLOCK, -1)
        topics = np.repeat(open_topics[:, ::-1].ravel(), counts.ravel())
        topics = topics[np.argsort(np.repeat(np.arange(BLOCK), lengths) + rng.random(len(topics)))]
        own = own_words[topics, (rng.random(len(topics)) ** 2 * OWN_WORDS).astype(int)]
        tokens = words[
            np.where(rng.random(len(topics)) < ZIPF_SHARE, common_words(len(topics)), own)
        ].tolist()
        ends = np.cumsum(lengths).tolist()
        names = [
            " ".join(map("field{}".format, own[:n]))
            for own, n in zip(labels.tolist(), label_counts, strict=True)
        ]
        yield "".join(
            f"d{start + row}\t{names[row]}\t{' '.join(tokens[ends[row] - lengths[row] : ends[row]])}\n"
            for row in range(min(BLOCK, documents - start))
        )


def write(documents: int, path: Path) -> None:
    with path.open("w") as file:
        file.writelines(blocks_of_text(documents))


def imported(documents: int, by: Callable[..., object] = plda) -> Path:
    """The corpus, made once and kept."""
    path = work_file(f"dissertations.{documents}.{by.__name__}.corpus")
    if not path.exists():
        write(documents, plain := path.with_suffix(".tsv"))
        by("import", "-i", plain, "--stopwords", "none", "-o", path)
        plain.unlink()
    return path


def held_out(documents: int) -> Path:
    plain, path = work_file("dissertations.test.tsv"), work_file("dissertations.test.corpus")
    plain.write_text("".join(blocks_of_text(documents, unseen=True)))
    plda("import", "-i", plain, "--stopwords", "none", "-o", path)
    return path


if __name__ == "__main__":
    write(int(sys.argv[1]), Path(sys.argv[2]))
