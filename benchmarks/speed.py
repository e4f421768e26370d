"""Time raw text to probabilities on SemEval-2015's test pairs, beside a cross-encoder.

Every system runs in this one process with the same threads, in turn, and its median is reported.
Nothing is cached between calls.
"""

import argparse
import json
import os
import platform
import statistics
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from sentence_transformers import CrossEncoder
from transformers import AutoModel, pipeline

from hf_qamatch import BGMNConfig, BGMNForSequenceClassification, Matcher
from hf_qamatch.data import load_splits
from hf_qamatch.inference.checkpoint import BUNDLED

PEER = "cross-encoder/ms-marco-MiniLM-L6-v2"
BATCH_SIZES = (2, 4, 8, 16, 32)
Pairs = list[tuple[str, str]]
System = Callable[[Pairs], Any]


def seconds(system: System, calls: list[Pairs]) -> float:
    start = time.perf_counter()
    for pairs in calls:
        system(pairs)
    return time.perf_counter() - start


def ours() -> dict[str, System]:
    matcher = Matcher.from_pretrained()
    classify = pipeline("text-classification", str(BUNDLED), trust_remote_code=True, device="cpu")
    plain = AutoModel.from_pretrained(BUNDLED, trust_remote_code=True)
    # Speed does not depend on the weights' values, so this one is not trained.
    paper_size = BGMNForSequenceClassification(BGMNConfig(num_labels=3)).eval()  # type: ignore[call-arg]

    @torch.inference_mode()
    def auto_model(pairs: Pairs) -> None:
        for start in range(0, len(pairs), 256):
            questions, answers = map(list, zip(*pairs[start : start + 256], strict=True))
            encoded = matcher.tokenizer(
                questions, answers, padding=True, truncation=True, return_tensors="pt"
            )
            plain(**encoded).logits.softmax(dim=1)

    return {
        "Matcher": matcher.predict,
        "pipeline": lambda pairs: classify([{"text": q, "text_pair": a} for q, a in pairs]),
        "AutoModel": auto_model,
        "Matcher, paper size": Matcher(paper_size, matcher.tokenizer).predict,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--output", type=Path, help="also write the figures as JSON")
    args = parser.parse_args()
    if not os.environ.get("QAMATCH_DATA"):
        parser.error("set QAMATCH_DATA to the folder that holds semeval2015/")
    warnings.filterwarnings("ignore", ".* cut to the first")

    test = load_splits(Path(os.environ["QAMATCH_DATA"]) / "semeval2015")["test"]
    pairs = test.pairs
    threads = [test.select((test.groups == group).nonzero()[0]).pairs for group in range(40)]
    workloads = {
        "all pairs": [pairs],
        "a thread a call": threads,
        "a pair a call": [[pair] for pair in pairs[::20]],
    }

    limit = 2 * Matcher.from_pretrained().model.config.max_text_length
    peer = CrossEncoder(PEER, max_length=limit, device="cpu")
    tries: dict[int, System] = {
        size: partial(peer.predict, batch_size=size) for size in BATCH_SIZES
    }
    peer.predict(pairs[:32])
    batch_size = min(tries, key=lambda size: seconds(tries[size], [pairs[::6]]))
    systems = {"CrossEncoder": tries[batch_size], **ours()}

    rates: dict[str, dict[str, float]] = {}
    for workload, calls in workloads.items():
        times: dict[str, list[float]] = {name: [] for name in systems}
        for _ in range(args.rounds):
            for name, system in systems.items():
                system(pairs[-8:])
                times[name].append(seconds(system, calls))
        count = sum(map(len, calls))
        rates[workload] = {name: count / statistics.median(t) for name, t in times.items()}
        print(f"\n{workload} ({count} pairs)")
        for name, rate in rates[workload].items():
            print(f"  {name:22}{rate:8,.0f} pairs/s {rate / rates[workload]['CrossEncoder']:7.1f}x")

    setting = {
        "peer": {"model": PEER, "max_length": limit, "batch_size": batch_size},
        "machine": platform.machine(),
        "threads": torch.get_num_threads(),
        "versions": {p: version(p) for p in ("torch", "transformers", "sentence-transformers")},
    }
    print(f"\n{setting}")
    if args.output:
        rounded = {w: {name: round(r, 1) for name, r in row.items()} for w, row in rates.items()}
        args.output.write_text(json.dumps(setting | {"pairs_per_second": rounded}, indent=2) + "\n")


if __name__ == "__main__":
    main()
