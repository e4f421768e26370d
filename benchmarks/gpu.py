"""Time scoring and training on a GPU, beside the MiniLM cross-encoder, and compare with the CPU."""

import argparse
import json
import statistics
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
import training

from hf_qamatch import Matcher
from hf_qamatch.data import load_splits
from hf_qamatch.training.cross_encoder import CrossEncoder


def rate(work: Callable[[], Any], pairs: int) -> int:
    """Pairs a second. Each call ends with its result on the CPU, and the first one warms up."""
    times = []
    for _ in range(4):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return round(pairs / statistics.median(times[1:]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="SemEval-2015, or a table of its training pairs")
    table = load_splits(parser.parse_args().data)["train"]
    warnings.filterwarnings("ignore", ".* cut to the first")
    pairs, peer = table.pairs, CrossEncoder(training.PEER)
    cpu, gpu = (Matcher.from_pretrained(device=device) for device in ("cpu", "cuda"))
    thread: dict[str, Any] = {"threads": table.groups}
    gap = np.abs(cpu.predict(pairs, **thread) - gpu.predict(pairs, **thread)).max()
    results = {
        "device": torch.cuda.get_device_name(),
        "torch": torch.__version__,
        "largest_difference": float(gap),
        "scoring": {
            "Matcher on the GPU": rate(lambda: gpu.predict(pairs), len(pairs)),
            "Matcher on that machine's CPU": rate(lambda: cpu.predict(pairs), len(pairs)),
            "MiniLM in bf16": rate(lambda: peer.logits(pairs), len(pairs)),
        },
        "training": {
            name: round(max(epoch(), epoch()))
            for name, epoch in training.epochs(table, peer_pairs=training.OUR_PAIRS // 2).items()
            if "packed" not in name  # A GPU always uses it.
        },
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
