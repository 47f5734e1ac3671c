"""What the page's search knows of the model's words."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from plda_cli.core.arrays import offsets_of
from plda_cli.core.model import COUNT_UNIT
from plda_cli.core.ranking import highest, rows_of
from plda_cli.report.survey import Survey
from plda_cli.text.stem import stems_of

INDEXED_WORDS = 30_000  # the commonest; about 1 MB of the page
TOPICS_OF_A_WORD, LEAST_SHARE = 8, 0.02  # of its tokens
ENDINGS = 300  # the commonest; Snowball's English has fewer


def search_index(survey: Survey) -> dict[str, Any]:
    """`words` have pairs of topic and percentage of the word's tokens after them, kept flat.

    A stemmed model also gives each word's stem and its other forms in these documents. For forms that they
    lack, it gives the endings by which forms differ from their stems, the commonest first.
    """
    model = survey.model
    words = np.argsort(-model.word_counts, kind="stable")[:INDEXED_WORDS]
    counts = rows_of(model.topics.counts, words)
    totals = np.diff(offsets_of(counts.values)[counts.offsets]).tolist()
    tops = highest(replace(counts, values=counts.values * ~survey.empty[counts.columns]), TOPICS_OF_A_WORD)
    entries = []
    for word, total, top in zip(words.tolist(), totals, tops, strict=True):
        entry: list[Any] = [model.shown_words[word]]
        least = max(LEAST_SHARE * total, COUNT_UNIT / 2)
        for topic, count in top:
            if count and (len(entry) == 1 or count >= least):
                entry += topic, round(100 * count / total)
        entries.append(entry)
    index = {
        "words": entries,
        "stopwords": model.tokenizer.get("stopwords") or [],
        "forms": [],
        "endings": [],
    }
    return index | (_forms(survey, words.tolist()) if model.stemmer else {})


def _forms(survey: Survey, words: list[int]) -> dict[str, Any]:
    model = survey.model
    forms = list(dict.fromkeys([*model.shown_words, *survey.corpus.vocabulary]))
    of_stem = {model.vocabulary[word]: [model.vocabulary[word]] for word in words}
    endings: Counter[tuple[str, str]] = Counter()  # `studies` and `studi` give ("es", ""), `study` ("y", "i")
    for at, (form, stem) in enumerate(zip(forms, stems_of(forms, model.stemmer), strict=True)):
        shared = next(size for size in range(len(stem), -1, -1) if form.startswith(stem[:size]))
        endings[form[shared:], stem[shared:]] += 1
        if at >= len(model.shown_words) and stem in of_stem:
            of_stem[stem].append(form)
    return {
        "forms": list(of_stem.values()),
        "endings": [ending for ending, _ in endings.most_common(ENDINGS)],
    }
