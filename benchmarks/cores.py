"""What a second core adds, what it could add on this machine, and the share that stays serial.

Each figure comes from a new process, which is held to its cores and has the default `Matcher`.
"""

import json
import os
import statistics
import subprocess
import sys
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from unittest.mock import patch

from hf_qamatch import Matcher
from hf_qamatch.backends.onnx_backend import runtime

Pairs = list[tuple[str, str]]


def scaling(pairs: Pairs, rounds: int) -> dict[str, float]:
    def on(*cores: int) -> dict[str, float]:
        environment = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
        command = [sys.executable, "-m", "benchmarks.cores"]
        job = json.dumps([cores, pairs, rounds])
        return json.loads(subprocess.check_output(command, input=job, text=True, env=environment))

    first, second, *_ = sorted(os.sched_getaffinity(0))
    one, two = on(first), on(first, second)
    with ThreadPoolExecutor(2) as pool:
        apart = list(pool.map(on, (first, second)))
    # A busy neighbour can slow a core, so the serial time is set against work that had one too.
    work = statistics.mean(each["cpu_seconds"] for each in apart)
    return {
        "One core, pairs a second": round(len(pairs) / one["seconds"]),
        "Two cores, pairs a second": round(len(pairs) / two["seconds"]),
        "Two cores against one": round(one["seconds"] / two["seconds"], 2),
        "Two separate one-core processes against one": round(
            sum(one["seconds"] / each["seconds"] for each in apart), 2
        ),
        "Serial share, %": round(100 * two["serial_seconds"] / work, 1),
    }


def _timed(matcher: Matcher, pairs: Pairs) -> dict[str, float]:
    """All that this process does outside ONNX Runtime counts as serial, even in other threads."""
    session, in_graphs = runtime().InferenceSession, []
    plain_run = session.run

    def run(*arguments: Any) -> Any:
        start = time.thread_time()
        outputs = plain_run(*arguments)
        in_graphs.append(time.thread_time() - start)
        return outputs

    with patch.object(session, "run", run):
        start, cpu_start = time.perf_counter(), time.process_time()
        matcher.predict(pairs)
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    return {"seconds": seconds, "cpu_seconds": cpu, "serial_seconds": cpu - sum(in_graphs)}


def _main() -> None:
    cores, pairs, rounds = json.load(sys.stdin)
    os.sched_setaffinity(0, cores)
    warnings.filterwarnings("ignore", ".* cut to the first")
    matcher = Matcher.from_pretrained()
    runs = [_timed(matcher, pairs) for _ in range(rounds)]
    print(json.dumps({key: statistics.median(run[key] for run in runs) for key in runs[0]}))


if __name__ == "__main__":
    _main()
