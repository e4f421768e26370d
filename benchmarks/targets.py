"""What the project aims at, with default settings, and what a run measured."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .workloads import BULK, CHINESE, PAIR, SAMPLE, THREAD

FASTEST = "TinyBERT int8"
# The workload, the system, and its least ratio to the fastest peer.
RATIOS = {
    BULK: (BULK, "Matcher", 6.0),
    "Ten replies": (THREAD, "Matcher", 3.0),
    PAIR: (PAIR, "Matcher", 1.2),
    "`qamatch predict`, from file to file": (BULK, "qamatch predict", 5.0),
    "`qamatch triage`, from file to file": (BULK, "qamatch triage", 5.0),
    "HTTP with 16 clients, against the peer in bulk": (BULK, "HTTP", 3.0),
    "OMM in Chinese": (CHINESE, "OMM", 2.5),
    "BGMN at the paper's size": (SAMPLE, "BGMN, paper size", 1.2),
}


class Target(NamedTuple):
    aim: str
    measured: str
    is_met: bool


def targets(results: Mapping[str, Any]) -> dict[str, Target]:
    def at_least(aim: float, ratio: float) -> Target:
        return Target(f"≥ {aim:g}x", f"{ratio:.2f}x", ratio >= aim)

    rates, cores, cold = (results[k] for k in ("pairs_per_second", "cores", "cold_start_seconds"))
    found = {
        title: at_least(aim, rates[work][system] / rates[work][FASTEST])
        for title, (work, system, aim) in RATIOS.items()
    }
    worst = min(each["Matcher"] / each[FASTEST] for each in rates.values() if "Matcher" in each)
    start, serial = cold["CrossEncoder, TinyBERT"] / cold["qamatch rank"], cores["Serial share, %"]
    return found | {
        "The workload with our smallest lead": at_least(1, worst),
        "A cold `qamatch rank`, against `CrossEncoder`": at_least(10, start),
        "Two cores against one": at_least(1.85, cores["Two cores against one"]),
        "The serial share": Target("< 5%", f"{serial}%", serial < 5),
    }
