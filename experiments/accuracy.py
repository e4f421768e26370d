"""Train and test the models of docs/accuracy.md. Each run is a file in results/accuracy/.

python scripts/accuracy.py [RUN ...]    # by default, every run that has no file yet
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import own_data
from bundle import SEEDS, semeval, train_seed
from numpy.typing import NDArray
from transformers import set_seed
from workspace import ROOT, corpora

from hf_qamatch import Matcher
from hf_qamatch.data import Table, load_splits
from hf_qamatch.evaluation.report import Predictions, report
from hf_qamatch.evaluation.runs import Run, comparable, read_predictions
from hf_qamatch.evaluation.significance import paired_bootstrap
from hf_qamatch.inference.matcher import softmax
from hf_qamatch.inference.tables import score_tables
from hf_qamatch.training import Recipe, load_recipe, train
from hf_qamatch.training.fit.offsets import fit_offsets, fit_sharpness
from hf_qamatch.training.prepare.stage import prepare
from hf_qamatch.training.report.baselines import logistic
from hf_qamatch.training.teach.cross_encoder import CrossEncoder

RESULTS = ROOT / "results" / "accuracy"
PEERS = {  # with their epochs and learning rate
    "minilm": ("cross-encoder/ms-marco-MiniLM-L6-v2", 2, 5e-5),
    "tinybert": ("cross-encoder/ms-marco-TinyBERT-L2-v2", 3, 2e-4),
}
PUBLISHED = {"2015": ["cnn-lstm-crf-1-test", "cnn-lstm-crf-2-test"], "2016": ["Kelp"]}


def measure(table: Table, probabilities: NDArray[Any], labels: list[str], good: Any) -> Any:
    return report(table, Predictions.from_probabilities(probabilities, labels, good))


def test(folder: Path, tables: dict[str, Table]) -> dict[str, Any]:
    """A checkpoint's results on each table: each pair alone, and as threads if it reads them."""
    matcher = Matcher.from_pretrained(folder)
    results = {"training": json.loads((folder / "training.json").read_text("utf-8"))}
    del results["training"]["seconds"]  # Runs share the machine, so their times say little.
    for name, table in tables.items():
        for threads in {False, bool(matcher.model.config.thread_size)}:
            found = score_tables(matcher, [table], threads)
            key = f"{name} threads" if threads else name
            results[key] = measure(table, found, matcher.labels, matcher.positive_label)
    return results


def semeval_tests() -> dict[str, Table]:
    return {year: load_splits(corpora() / f"semeval{year}")["test"] for year in PUBLISHED}


def bundled(seed: int) -> dict[str, Any]:
    tests, folder = semeval_tests(), train_seed(seed)
    results, matcher = test(folder, tests), Matcher.from_pretrained(folder)
    for year, table in tests.items():
        found = score_tables(matcher, [table], threads=True)
        for name in PUBLISHED[year]:
            run = read_predictions(corpora() / f"semeval{year}/scored_runs/{name}.txt", table)
            labels = [matcher.labels[i] for i in found.argmax(axis=1)]
            ours = Run(labels, {}, found[:, matcher.labels.index("Good")].astype(np.float64))
            truth, (first, second) = comparable(table, [ours, run])
            results[f"against {name}"] = paired_bootstrap(truth, first, second)
    return results


def peer(name: str, fine_tuned: bool) -> dict[str, Any]:
    """A cross-encoder, with the bundled model's training pairs, offsets and calibration."""
    splits, extra = semeval()
    data, (model, epochs, rate) = prepare(splits, Recipe(), extra), PEERS[name]
    labels, true, tests = data.labels, data.dev.label_ids(data.labels), semeval_tests()
    if not fine_tuned:  # It has one score, and a classifier on that score is fitted on dev.
        stock = CrossEncoder(model)
        scores = {id(table): stock.logits(table.pairs) for table in (data.dev, *tests.values())}
        classify = logistic(lambda table: scores[id(table)], data.dev, data.dev, labels)
        return {
            year: report(t, Predictions(labels, "Good", classify(t).argmax(1), scores[id(t)][:, 0]))
            for year, t in tests.items()
        }

    folders = [ROOT / "runs" / "peers" / f"{name}-{epoch + 1}" for epoch in range(epochs)]
    if not folders[-1].exists():
        set_seed(0)
        encoder = CrossEncoder(model, labels)
        for epoch in encoder.fine_tune(
            data.train.pairs, data.train.label_ids(labels), epochs, rate
        ):
            encoder.model.save_pretrained(folders[epoch - 1])
            encoder.tokenizer.save_pretrained(folders[epoch - 1])
    trials = []
    for epoch, folder in enumerate(folders, start=1):
        logits = CrossEncoder(str(folder)).logits(data.dev.pairs)
        offsets = fit_offsets(logits, true)
        sharpness = fit_sharpness(logits + offsets, true, labels.index("Good"))
        dev = measure(data.dev, softmax(sharpness * (logits + offsets)), labels, "Good")
        trials.append((dev["macro_f1"] + dev["accuracy"], epoch, offsets, sharpness, dev))
    _, epoch, offsets, sharpness, dev = max(trials, key=lambda trial: trial[0])
    encoder = CrossEncoder(str(folders[epoch - 1]))
    return {"epoch": epoch, "dev": dev} | {
        year: measure(t, softmax(sharpness * (encoder.logits(t.pairs) + offsets)), labels, "Good")
        for year, t in tests.items()
    }


def on_corpus(corpus: str, recipe: str, seed: int) -> dict[str, Any]:
    splits, folder = load_splits(corpora() / corpus), ROOT / "runs" / corpus / f"{recipe}-{seed}"
    train(splits, folder, load_recipe(recipe, {"seed": seed}))
    known, table = set(splits["train"].questions), splits["test"]
    unseen = table.select(np.flatnonzero([question not in known for question in table.questions]))
    return test(folder, {"test": table, "unseen": unseen})


RUNS: dict[str, Callable[[], dict[str, Any]]] = {
    **{f"bundled-{seed}": partial(bundled, seed) for seed in range(SEEDS)},
    **{name: partial(peer, name, True) for name in PEERS},
    **{f"{name}-stock": partial(peer, name, False) for name in PEERS},
    **{
        f"beike-{seed}": partial(on_corpus, "beike", "omm-beike-best", seed)
        for seed in range(SEEDS)
    },
    "snli-0": partial(on_corpus, "snli", "bgmn-snli-best", 0),
    **own_data.RUNS,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=", ".join(RUNS))
    missing = [run for run in RUNS if not (RESULTS / f"{run}.json").exists()]
    RESULTS.mkdir(parents=True, exist_ok=True)
    for run in parser.parse_args().runs or missing:
        text = json.dumps(RUNS[run](), separators=(",", ":"))
        (RESULTS / f"{run}.json").write_text(text + "\n", "utf-8")
