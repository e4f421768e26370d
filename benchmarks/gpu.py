"""Time the bundled model on many cores and on a GPU, beside cross-encoders in fp16.

    python -m benchmarks.gpu
    python -m benchmarks.gpu --device cpu --pairs 20 --rounds 1 --threads 1 --output trial.json

The second only shows that it works. Every timed call returns its results to the host, so the
device has finished when the clock stops.
"""

import argparse
import json
import os
import platform
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch

from experiments.workspace import corpora
from hf_qamatch import Matcher
from hf_qamatch.data import load_splits
from hf_qamatch.models.encoding import encode_pairs
from hf_qamatch.models.integrity import WEIGHTS_FILE
from hf_qamatch.training import load_recipe, train
from hf_qamatch.training.hardware import choose_device

from .gpu_peers import PIECES, GpuPeer
from .peers import MINILM, TINYBERT
from .speed import Measure, medians
from .workloads import BULK, THREAD, Calls, Pairs, System, thinned, workloads

PEERS = {"TinyBERT": TINYBERT, "MiniLM": MINILM}
TRAINING_ROWS, DEV_ROWS = 8000, 60
COMPARED_PAIRS, LONE_PAIRS = 3000, 100
Call = Callable[[], object]
Figures = dict[str, float]

warnings.filterwarnings("ignore", ".* cut to the first")


def seconds(call: Call) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def rate_of_best(calls: Sequence[Call], pairs: int) -> Measure:
    """Pairs a second, for the fastest of some ways to score them. Choosing also warms it up."""
    best = min(calls, key=lambda call: min(seconds(call), seconds(call)))
    return lambda: pairs / seconds(best)


def on_cpu(pairs: Pairs, threads: int, rounds: int) -> Figures:
    measure = rate_of_best([partial(Matcher.from_pretrained().predict, pairs)], len(pairs))
    return medians("The default Matcher, pairs a second", {f"{threads} threads": measure}, rounds)


def by_threads(pairs: Pairs, counts: Sequence[int], rounds: int) -> Figures:
    """Each in a new process, because libraries read their number of threads once."""
    rates: Figures = {}
    for threads in counts:
        variables = dict.fromkeys(["OMP_NUM_THREADS", "RAYON_NUM_THREADS"], str(threads))
        with patch.dict(os.environ, variables), ProcessPoolExecutor(1, get_context("spawn")) as new:
            rates |= new.submit(on_cpu, pairs, threads, rounds).result()
    return rates


def from_raw_text(ours: Matcher, peers: dict[str, GpuPeer], pairs: Pairs, rounds: int) -> Figures:
    ways: dict[str, list[Call]] = {"Ours": [partial(ours.predict, pairs)]}
    for name, peer in peers.items():
        ways[name] = [partial(peer.predict, pairs, *each) for each in product(peer.sizes, PIECES)]
    measures = {name: rate_of_best(calls, len(pairs)) for name, calls in ways.items()}
    return medians("From raw text, pairs a second", measures, rounds)


def model_alone(ours: Matcher, peers: dict[str, GpuPeer], pairs: Pairs, rounds: int) -> Figures:
    """From tokens on the host. Our planning is timed; the peers' sorting and padding are not."""
    batch = encode_pairs(pairs, ours.backend_tokenizer, ours.settings)
    ways: dict[str, list[Call]] = {"Ours": [partial(ours.torch_model.infer, batch)]}
    for name, peer in peers.items():
        ways[name] = [partial(peer.logits, peer.batches(pairs, size)) for size in peer.sizes]
    measures = {name: rate_of_best(calls, len(pairs)) for name, calls in ways.items()}
    return medians("Model alone, pairs a second", measures, rounds)


def ten_replies(systems: dict[str, System], threads: Calls, rounds: int) -> Figures:
    def milliseconds(system: System) -> float:
        system(threads[0])
        return 1000 * seconds(lambda: [*map(system, threads)]) / len(threads)

    measures = {name: partial(milliseconds, system) for name, system in systems.items()}
    return medians("Ten replies, milliseconds", measures, rounds)


def agreement(ours: Matcher, pairs: Pairs) -> Figures:
    """The largest gaps between probabilities."""
    batched, on_the_cpu = ours.predict(pairs), Matcher.from_pretrained().predict(pairs)
    alone = np.concatenate([ours.predict([pair]) for pair in pairs[:LONE_PAIRS]])
    return {
        "with the CPU": float(np.abs(batched - on_the_cpu).max()),
        "alone and batched": float(np.abs(batched[:LONE_PAIRS] - alone).max()),
    }


def training(device: torch.device, rows: int, rounds: int) -> tuple[Figures, bool]:
    """An epoch of the default recipe; and whether every run on the device gave the same weights."""
    table = load_splits(corpora() / "semeval2015")["train"]
    splits = {
        "train": table.select(np.arange(2 * DEV_ROWS, 2 * DEV_ROWS + rows)),
        "validation": table.select(np.arange(DEV_ROWS)),
    }
    recipe = load_recipe("bgmn", {"epochs": 1, "cross_validate": False})

    weights: set[bytes] = set()

    def epoch() -> float:
        with tempfile.TemporaryDirectory() as folder:
            summary = train(splits, folder, recipe, device=device)
            weights.add(Path(folder, WEIGHTS_FILE).read_bytes())
        return summary["training_pairs"] / summary["seconds"]

    epoch()  # It loads the device's kernels.
    return medians("Training, pairs a second", {"Ours": epoch}, rounds), len(weights) == 1


def machine(device: torch.device) -> dict[str, object]:
    command = ["git", "describe", "--always", "--dirty", "--exclude=*"]
    described = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    return {
        "commit": described.stdout.strip() or None,  # A copy of the files has none.
        "card": torch.cuda.get_device_name(device) if device.type == "cuda" else str(device),
        "machine": platform.machine(),
        "cores": os.cpu_count(),
        "versions": {name: version(name) for name in ("torch", "transformers", "onnxruntime")},
        "cudnn": torch.backends.cudnn.version(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--pairs", type=int, default=30_000, help="about, and at most all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, nargs="*", default=[1, 2, 4, 8, 16])
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "results/gpu.json")
    args = parser.parse_args()

    device, rounds, work = choose_device(args.device), args.rounds, workloads(corpora())
    (pairs,), threads = thinned(work[BULK], args.pairs), work[THREAD][: args.pairs // 10]
    results = machine(device) | {"pairs": len(pairs)}

    def record(name: str, figures: object) -> None:
        """At once, so that a run that is cut short leaves what it has measured."""
        results[name] = figures
        args.output.write_text(json.dumps(results, indent=2) + "\n")

    default = Matcher.from_pretrained(device=device)
    in_torch = Matcher.from_pretrained(device=device, backend="torch")
    peers = {name: GpuPeer(model, device) for name, model in PEERS.items()}
    record("agreement", agreement(in_torch, pairs[:COMPARED_PAIRS]))
    record("from_raw_text", from_raw_text(default, peers, pairs, rounds))
    record("model_alone", model_alone(in_torch, peers, pairs, rounds))
    systems: dict[str, System] = {
        "Ours": default.predict,
        "Ours, all in torch": in_torch.predict,
        "Ours, on the CPU": Matcher.from_pretrained().predict,
    } | {name: peer.predict for name, peer in peers.items()}
    record("ten_replies_ms", ten_replies(systems, threads, rounds))
    rates, is_repeatable = training(device, min(TRAINING_ROWS, args.pairs), rounds)
    record("training", rates | {"repeats_exactly": is_repeatable})
    record("cpu_threads", by_threads(pairs, args.threads, rounds))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
