"""What a user gets from a plain CSV and the default settings, beside simple baselines."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from workspace import corpora

from hf_qamatch import Matcher
from hf_qamatch.data import Table, load_splits
from hf_qamatch.data.formats.writing import write_blocks
from hf_qamatch.evaluation.report import Predictions, report
from hf_qamatch.training import Recipe
from hf_qamatch.training.prepare.stage import prepare
from hf_qamatch.training.report.baselines import WORD, logistic, tfidf

SIZES = (200, 1000, "all")


def first_questions(table: Table, size: Any) -> Table:
    """That many questions, drawn at random. A smaller draw is part of a larger one."""
    drawn = np.random.default_rng(0).permutation(table.groups.max() + 1)
    kept = drawn if size == "all" else drawn[:size]
    return table.select(np.flatnonzero(np.isin(table.groups, kept)))


def overlap(train: Table) -> Any:
    """A function from a table to [pairs, 1]: the summed IDF of the words that both texts have."""
    from sklearn.feature_extraction.text import CountVectorizer

    def scores(table: Table) -> Any:
        texts = [*{*train.answers, *table.answers}]  # IDF needs no labels.
        words = CountVectorizer(token_pattern=WORD, binary=True).fit(texts)
        idf = np.log(len(texts) / np.asarray(words.transform(texts).sum(axis=0)))
        shared = words.transform(table.questions).multiply(words.transform(table.answers))
        return shared @ idf.T

    return scores


def run(corpus: str, size: Any) -> dict[str, Any]:
    splits = load_splits(corpora() / corpus)
    table, test = first_questions(splits["train"], size), splits["test"]
    results: dict[str, Any] = {"pairs": len(table)}
    with tempfile.TemporaryDirectory() as name:
        file = Path(name) / "replies.csv"
        cells = {"question": table.questions, "answer": table.answers, "label": table.labels}
        write_blocks(lambda: [cells], file)
        systems: dict[str, list[str]] = {"ours": []}
        systems |= {"scratch": ["--from-scratch"]} if corpus == "wikiqa" else {}
        for system, flags in systems.items():
            folder, start = Path(name) / system, time.perf_counter()
            command: list[Any] = [
                sys.executable,
                "-m",
                "hf_qamatch",
                "train",
                file,
                "--output",
                folder,
                *flags,
            ]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            seconds, matcher = time.perf_counter() - start, Matcher.from_pretrained(folder)
            labels, good = matcher.labels, matcher.positive_label
            found = Predictions.from_probabilities(matcher.predict(test.pairs), labels, good)
            results[system] = report(test, found) | {"seconds": round(seconds, 1)}
        data = prepare(load_splits(file), Recipe())  # The same pairs to train on, and the same dev.

    probabilities = tfidf(data.train, data.dev, labels)(test)
    results["tfidf"] = report(test, Predictions.from_probabilities(probabilities, labels, good))
    shared = overlap(data.train)
    predicted = logistic(shared, data.train, data.dev, labels)(test).argmax(axis=1)
    results["overlap"] = report(test, Predictions(labels, good, predicted, shared(test)[:, 0]))
    in_order = report(test, Predictions(labels, good, predicted, -np.arange(len(test))))
    return results | {
        "row order": {key: in_order[key] for key in ("map_answerable", "mrr_answerable")}
    }


RUNS = {
    f"own-{corpus}-{size}": partial(run, corpus, size)
    for corpus in ("wikiqa", "beike")
    for size in SIZES
}
