"""Whether fine-tuning on about 200 labelled replies harms the base, on the six sites' dev files.

python -m experiments.few_labels    # needs QAMATCH_DATA

Each split trains on whole questions, up to 200 replies and two thirds of the file, and compares the
base with the result on the other questions. No test file is read.
"""

import json
import tempfile
import warnings

import numpy as np

from hf_qamatch import Matcher, TruncationWarning
from hf_qamatch.data import Table, load_splits
from hf_qamatch.evaluation.report import Predictions, report
from hf_qamatch.training import Recipe, load_recipe, train

from .general.community import SITES
from .workspace import RESULTS, corpora

ROWS = 200
SPLITS = 3


def split(table: Table, seed: int) -> tuple[Table, Table]:
    questions = np.random.default_rng(seed).permutation(np.unique(table.groups))
    rows_so_far = np.bincount(table.groups)[questions].cumsum()
    is_labelled = np.isin(table.groups, questions[rows_so_far <= min(ROWS, 2 * len(table) // 3)])
    return table.select(np.flatnonzero(is_labelled)), table.select(np.flatnonzero(~is_labelled))


def measured(matcher: Matcher, table: Table) -> dict[str, float]:
    probabilities = matcher.predict(table.pairs, check_language=False)
    predictions = Predictions.from_probabilities(probabilities, matcher.labels, "Good")
    metrics = report(table, predictions)
    return {"auc": metrics["auc"], "f1": metrics["per_class"]["Good"]["f1"]}


def run(site: str, seed: int, recipe: Recipe) -> dict[str, float]:
    folder = corpora() / "community" / "bench" / site
    labelled, held_out = split(
        load_splits(folder / "dev.jsonl.gz", skip_bad_rows=True)["train"], seed
    )
    with tempfile.TemporaryDirectory() as output:
        summary = train(labelled, output, recipe.changed({"seed": seed}))
        after = measured(Matcher.from_pretrained(output), held_out)
    before = measured(Matcher.from_pretrained(), held_out)
    return {
        "rows": len(labelled),
        "held_out_rows": len(held_out),
        **{f"base_{name}": value for name, value in before.items()},
        **{f"result_{name}": value for name, value in after.items()},
        "kept_the_base": summary["best_step"] == 0,
        "expected_auc_gain": summary["against_base"]["gain"]["auc"]["value"],
        "useful": summary["useful"],
        "seconds": summary["seconds"],
    }


def main() -> None:
    warnings.simplefilter("ignore", TruncationWarning)
    results = {}
    for site in SITES:
        runs = [run(site, seed, load_recipe("bgmn")) for seed in range(SPLITS)]
        means = {key: round(float(np.mean([each[key] for each in runs])), 4) for key in runs[0]}
        results[site] = {"splits": SPLITS} | means
    (RESULTS / "few-labels.json").write_text(json.dumps(results, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
