"""Whether fine-tuning on about 200 labelled replies harms the base, on the six sites' dev files.

python -m experiments.few_labels [SITE ...] [--splits 3] [--set KEY=VALUE]    # needs QAMATCH_DATA

Each split trains on whole questions, up to 200 replies and two thirds of the file, and compares the
base with the result on the other questions. No test file is read.
"""

import argparse
import json
import os
import tempfile
import tomllib
import warnings
from pathlib import Path

import numpy as np

from hf_qamatch import Matcher, TruncationWarning
from hf_qamatch.data import Table, load_splits
from hf_qamatch.evaluation.report import Predictions, report
from hf_qamatch.training import Recipe, load_recipe, train

SITES = ["amazon_qa_games", "discourse_slicer", "discourse_urho3d"]
SITES += ["github_issues", "slack_dev", "vendor_forums"]
ROWS = 200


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
    folder = Path(os.environ["QAMATCH_DATA"], "community/bench", site)
    labelled, held_out = split(load_splits(folder / "dev.jsonl.gz")["train"], seed)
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="*", default=SITES)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    args = parser.parse_args()
    recipe = load_recipe("bgmn", tomllib.loads("\n".join(args.set)))
    warnings.simplefilter("ignore", TruncationWarning)
    for site in args.sites:
        runs = [run(site, seed, recipe) for seed in range(args.splits)]
        means = {key: round(float(np.mean([each[key] for each in runs])), 4) for key in runs[0]}
        print(json.dumps({"site": site, "splits": args.splits} | means), flush=True)


if __name__ == "__main__":
    main()
