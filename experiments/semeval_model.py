"""Rebuild the bundled checkpoint, or only the model code, graphs and card that it carries."""

import argparse
import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from workspace import ROOT, corpora

from hf_qamatch import Matcher
from hf_qamatch.backends.checkpoint import BUNDLED, FILES
from hf_qamatch.backends.export import export
from hf_qamatch.data import CORPORA, Table, load_splits
from hf_qamatch.training import load_recipe, train

SEEDS = 3


def semeval() -> tuple[dict[str, Table], list[dict[str, Table]]]:
    """SemEval-2015, which gives the dev split, and the corpora that are trained on beside it."""
    extra = [load_splits(corpora() / "semeval2016")]
    # Some copies of 2016 have only loose pairs of its first training part, which are no threads.
    if (path := corpora() / "semeval2016" / "train-part1.partial.jsonl").exists():
        loose, aliases = load_splits(path)["train"], CORPORA["semeval2016"].ALIASES
        labels = [aliases.get(label, label) for label in loose.labels]
        cells = {"question": loose.questions, "answer": loose.answers, "label": labels}
        extra.append({"train": replace(loose, cells=cells)})
    return load_splits(corpora() / "semeval2015"), extra


def train_seed(seed: int) -> Path:
    """A run that has finished is not repeated."""
    splits, extra = semeval()
    folder = ROOT / "runs" / "bundled" / f"seed-{seed}"
    train(splits, folder, load_recipe("bgmn-semeval", {"seed": seed}), extra=extra)
    return folder


def dev_quality(folder: Path) -> float:
    summary = json.loads((folder / "training.json").read_text("utf-8"))
    return sum(
        summary[dev][key] for dev in ("dev", "dev_threads") for key in ("macro_f1", "accuracy")
    )


def refresh() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Matcher.from_pretrained().save_pretrained(folder)
        for old in BUNDLED.glob("*.py"):
            old.unlink()
        for new in Path(folder).glob("*.py"):
            shutil.copy(new, BUNDLED)
    export(BUNDLED)
    shutil.copy(ROOT / "model_cards" / "bgmn-semeval.md", BUNDLED / "README.md")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["train", "code"])
    if parser.parse_args().what == "train":
        best = max(map(train_seed, range(SEEDS)), key=dev_quality)
        for name in [*FILES, "training.json"]:
            shutil.copy(best / name, BUNDLED)
    refresh()
