"""Rebuild the bundled checkpoint, or only the copy of the model code that it carries."""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from hf_qamatch import Matcher
from hf_qamatch.data import load_splits
from hf_qamatch.inference.checkpoint import BUNDLED
from hf_qamatch.training import load_recipe
from hf_qamatch.training.run import train

ROOT = Path(__file__).resolve().parents[1]
SEEDS = 3


def train_best(corpora: Path, runs: Path) -> None:
    """Train each seed that `runs` lacks, and bundle the one that is best on dev."""
    splits = load_splits(corpora / "semeval2015")
    quality = {}
    for seed in range(SEEDS):
        if not (summary := runs / f"seed-{seed}" / "training.json").exists():
            train(splits, summary.parent, load_recipe("bgmn-semeval", {"seed": seed}))
        dev = json.loads(summary.read_text("utf-8"))["dev"]
        quality[summary.parent] = dev["macro_f1"] + dev["accuracy"]
    shutil.copytree(max(quality, key=quality.__getitem__), BUNDLED, dirs_exist_ok=True)


def refresh_code() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Matcher.from_pretrained().save_pretrained(folder)
        for old in BUNDLED.glob("*.py"):
            old.unlink()
        for new in Path(folder).glob("*.py"):
            shutil.copy(new, BUNDLED)
    shutil.copy(ROOT / "model_cards" / "bgmn-semeval.md", BUNDLED / "README.md")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["train", "code"])
    if parser.parse_args().what == "train":
        if not os.environ.get("QAMATCH_DATA"):
            parser.error("set QAMATCH_DATA to the folder that holds semeval2015/")
        train_best(Path(os.environ["QAMATCH_DATA"]), ROOT / "runs" / "bundled")
    refresh_code()
