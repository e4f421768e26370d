"""Time every interface from raw text, beside cross-encoders in int8, and write the figures.

All systems take turns in one run, on the same pairs and CPU threads.
Nothing is cached between calls.
"""

import argparse
import gc
import json
import platform
import statistics
import tempfile
import time
import warnings
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from experiments.workspace import corpora
from hf_qamatch.data import load_splits

from . import commands, systems, training
from .peers import MINILM, TINYBERT, Peer
from .workloads import BULK, SAMPLE, THREAD, Calls, System, thinned, threads_of, workloads

TUNING_PAIRS = {"TinyBERT int8": 500, "MiniLM int8": 40}
HTTP_THREADS = 1000
Measure = Callable[[], float]


def medians(title: str, measures: Mapping[str, Measure], rounds: int) -> dict[str, float]:
    found: dict[str, list[float]] = {name: [] for name in measures}
    for _ in range(rounds):
        for name, measure in measures.items():
            gc.collect()
            time.sleep(0.1)  # The last system's threads stop spinning.
            found[name].append(measure())
    result = {name: round(statistics.median(values), 3) for name, values in found.items()}
    print(
        title,
        *(f"  {name:28}{value:12,.2f}" for name, value in result.items()),
        sep="\n",
        flush=True,
    )
    return result


def rate(system: System, calls: Calls) -> float:
    """Pairs a second."""
    system(calls[0][:2])
    start = time.perf_counter()
    for pairs in calls:
        system(pairs)
    return sum(map(len, calls)) / (time.perf_counter() - start)


def other_processes(bulk: Calls) -> dict[str, Measure]:
    """Measures for the bulk workload that run outside this process."""
    (pairs,) = bulk

    def predict() -> float:
        with (
            commands.predict_command(pairs, 1) as one,
            commands.predict_command(pairs, 2 * len(pairs)) as many,
        ):
            return 2 * len(pairs) / (commands.run(many)[0] - commands.run(one)[0])

    tens = [thread for thread in threads_of(pairs) if len(thread) == 10][:HTTP_THREADS]

    def http(backend: str) -> float:
        with commands.server(backend) as port:
            commands.load(port, threads_of(pairs)[:50])
            start = time.perf_counter()
            commands.load(port, tens)
            return 10 * len(tens) / (time.perf_counter() - start)

    return {
        "qamatch predict": predict,
        "HTTP": partial(http, "torch"),
        "HTTP, ONNX": partial(http, "onnx"),
    }


def scoring(work: dict[str, Calls], rounds: int) -> dict[str, Any]:
    threads, english = torch.get_num_threads(), systems.english()
    with tempfile.TemporaryDirectory() as scratch:
        chinese = systems.chinese(Path(scratch))
    peers = {"TinyBERT int8": Peer(TINYBERT, threads), "MiniLM int8": Peer(MINILM, threads)}
    gc.freeze()
    rates: dict[str, Any] = {}
    settings: dict[str, Any] = {}
    for title, calls in work.items():
        every, settings[title] = {}, {}
        share = 8 if title == "Long texts" else 1 if len(calls) == 1 else 4
        for name in peers if title == SAMPLE else ["TinyBERT int8"]:
            some = thinned(calls, TUNING_PAIRS[name] // share)
            every[name], settings[title][name] = peers[name].tuned(some)
        if title == SAMPLE:
            every["Matcher"] = english["Matcher"]
        else:
            every |= chinese if "Chinese" in title else english
        measures: dict[str, Measure] = {
            name: partial(rate, system, calls) for name, system in every.items()
        }
        measures |= other_processes(calls) if title == BULK else {}
        rates[title] = medians(f"{title}, pairs a second", measures, rounds)
    peak, sample = systems.peak_multiplies(), thinned(work[BULK], 3000)[0]
    shares = {
        name: round(systems.multiplies(english[name], sample) * rates[BULK][name] / peak, 3)
        for name in ("Matcher", "BGMN, paper size", "OMM")
    }
    checked = thinned(work[BULK], 300)[0]
    agreement = {name: peer.agreement(checked) for name, peer in peers.items()}
    figures = {"pairs_per_second": rates, "peer_settings": settings, "peer_agreement": agreement}
    return figures | {"peak_gmac": round(peak / 1e9), "share_of_peak": shares}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rows", type=int, default=100_000, help="and ten times it, for memory")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "results/speed.json")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", ".* cut to the first")

    work = workloads(corpora())
    results = {
        "machine": platform.machine(),
        "threads": torch.get_num_threads(),
        "versions": {name: version(name) for name in ("torch", "transformers", "onnxruntime")},
        "pairs": {title: sum(map(len, calls)) for title, calls in work.items()},
    }
    results |= scoring(work, args.rounds)
    starts, peaks = commands.cold_starts(work[THREAD][0]), {}

    def cold(name: str) -> float:
        seconds, peaks[name] = commands.run(starts[name])
        return seconds

    measures = {name: partial(cold, name) for name in starts}
    results["cold_start_seconds"] = medians("Cold start, seconds", measures, args.rounds)
    results["cold_start_mb"] = {name: round(peak) for name, peak in peaks.items()}
    table = load_splits(corpora() / "semeval2015")["train"]
    results["training"] = medians("Training, pairs a second", training.epochs(table), args.rounds)
    growth = {}
    for rows in (args.rows, 10 * args.rows):
        with commands.predict_command(work[BULK][0], rows) as command:
            seconds, peak = commands.run(command)
        growth[rows] = {"seconds": round(seconds, 1), "mb": round(peak)}
    print("qamatch predict, by rows:", growth)
    args.output.write_text(json.dumps(results | {"growth": growth}, indent=2) + "\n")


if __name__ == "__main__":
    main()
