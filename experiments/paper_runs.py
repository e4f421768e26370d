"""Train and test the rows of `papers.toml`. Each finished seed is one result file."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from hf_qamatch import Matcher
from hf_qamatch.data import Table, load_splits
from hf_qamatch.evaluation.report import Predictions, Report, report
from hf_qamatch.labels import distinct_labels
from hf_qamatch.models.probabilities import softmax
from hf_qamatch.training import Recipe, load_recipe
from hf_qamatch.training.fit.model_settings import for_architecture, new_config
from hf_qamatch.training.fit.offsets import Floats
from hf_qamatch.training.fit.vocabularies import new_vocabulary
from hf_qamatch.training.run import train
from hf_qamatch.vocabulary import Vocabulary


class Queue:
    """One experiment's rows. Several processes can work on it at once, each on its own row."""

    def __init__(
        self, experiment: dict[str, Any], corpora: Path, results: Path, runs: Path
    ) -> None:
        self.experiment, self.corpora, self.results, self.runs = experiment, corpora, results, runs
        self.splits = load_splits(corpora / experiment["data"])
        self.test = self.splits.pop("test")  # Training and tuning never see it.
        self.vocabularies: dict[tuple[str, bool], Vocabulary] = {}

    def run(self, rows: Iterable[dict[str, Any]]) -> None:
        for folder in (self.results, self.runs):
            folder.mkdir(parents=True, exist_ok=True)
        for row in rows:
            try:
                with FileLock(self.runs / f"{row['id']}.lock", blocking=False):
                    for seed in range(row.get("seeds", self.experiment["seeds"])):
                        if not self._result(row, seed).exists():
                            self._run_seed(row, seed)
            except Timeout:
                continue

    def _result(self, row: dict[str, Any], seed: int) -> Path:
        return self.results / f"{row['id']}-{seed}.json"

    def _recipe(self, row: dict[str, Any], seed: int) -> Recipe:
        recipe = load_recipe(self.experiment["recipe"], {"seed": seed, **row.get("changes", {})})
        recipe = for_architecture(recipe, row.get("arch", recipe.arch))
        if "vectors" in row:
            recipe = recipe.changed({"vocabulary": str(self.corpora / row["vectors"])})
        grid = row.get("grid", self.experiment.get("grid", {}))
        if seed == 0 or not grid:
            return recipe.changed({"search": grid})
        trials = json.loads(self._result(row, 0).read_text("utf-8"))["trials"]
        chosen = max(trials, key=lambda trial: trial["quality"])
        return recipe.changed({"search": {}, **chosen["settings"]})

    def _run_seed(self, row: dict[str, Any], seed: int) -> None:
        recipe, folder = self._recipe(row, seed), self.runs / f"{row['id']}-{seed}"
        config = new_config(recipe, distinct_labels(self.splits["train"].labels))
        key = recipe.vocabulary, hasattr(config, "boundary_token_id")
        if key not in self.vocabularies:
            tables = [self.splits[name] for name in ("train", "unlabelled") if name in self.splits]
            texts = (text for table in tables for text in table.questions + table.answers)
            self.vocabularies[key] = new_vocabulary(recipe.vocabulary, config, texts)
        shutil.rmtree(folder, ignore_errors=True)  # What an interrupted run left.
        summary = train(
            self.splits,
            folder,
            recipe,
            search=bool(recipe.search),
            vocabulary=self.vocabularies[key],
        )
        del summary["seconds"]  # Queued runs share the machine, so their times say little.
        summary |= self._test(Matcher.from_pretrained(folder), summary["offsets"])
        partial = folder / "result.json"
        partial.write_text(json.dumps(summary, separators=(",", ":")) + "\n", "utf-8")
        shutil.move(partial, self._result(row, seed))

    def _test(self, matcher: Matcher, offsets: dict[str, float]) -> dict[str, Report]:
        logits = np.log(matcher.predict(self.test.pairs, check_language=False).clip(min=1e-30))
        known = set(self.splits["train"].questions)
        unseen = np.flatnonzero([question not in known for question in self.test.questions])

        def score(table: Table, logits: Floats) -> Report:
            labels = matcher.labels, matcher.positive_label
            return report(table, Predictions.from_probabilities(softmax(logits), *labels))

        return {
            "test": score(self.test, logits),
            "test_without_offsets": score(self.test, logits - [*offsets.values()]),
            "test_unseen_questions": score(self.test.select(unseen), logits[unseen]),
        }
