"""The tables of docs/speed.md, from the benchmark's result file."""

import json
from typing import Any

from hf_qamatch.evaluation.tables import markdown_table

from .workspace import ROOT

SAMPLE, FASTEST = "A twelfth of them", "TinyBERT int8"
Rates = dict[str, dict[str, float]]  # pairs a second, by workload and system


def speed() -> dict[str, Any]:
    return json.loads((ROOT / "benchmarks" / "results" / "speed.json").read_text("utf-8"))


def _cell(found: dict[str, float], system: str) -> str:
    if system not in found:
        return ""
    ratio = "" if system == FASTEST else f" ({found[system] / found[FASTEST]:.2f}x)"
    return f"{found[system]:,.0f}{ratio}"


def _by_system(rates: Rates) -> str:
    systems = dict.fromkeys(system for found in rates.values() for system in found)
    return markdown_table(
        ["", *rates], ([s, *(_cell(found, s) for found in rates.values())] for s in systems)
    )


def speed_tables() -> dict[str, str]:
    found = speed()
    rates: Rates = found["pairs_per_second"]
    english = {title: own for title, own in rates.items() if "Matcher" in own}
    starts = found["cold_start_seconds"].items()
    return {
        "targets": markdown_table(
            ["", "Aim", "Measured", ""],
            (
                [title, aim, measured, "met" if is_met else "**missed**"]
                for title, (aim, measured, is_met) in found["targets"].items()
            ),
        ),
        "english": markdown_table(
            ["", "Pairs", FASTEST, "Matcher"],
            (
                [title, f"{found['pairs'][title]:,}", _cell(own, FASTEST), _cell(own, "Matcher")]
                for title, own in english.items()
            ),
        ),
        "interfaces": _by_system({title: own for title, own in english.items() if len(own) > 2}),
        "chinese": _by_system({title: own for title, own in rates.items() if title not in english}),
        "cores": markdown_table(
            ["", "Forum threads in bulk"],
            ([title, f"{value:,}"] for title, value in found["cores"].items()),
        ),
        "int8": markdown_table(
            ["", "Rank correlation with the original"],
            ([name, f"{value:.3f}"] for name, value in found["peer_agreement"].items()),
        ),
        "cold": markdown_table(
            ["", "Seconds", "Peak MB"],
            ([name, f"{value:.2f}", str(found["cold_start_mb"][name])] for name, value in starts),
        ),
        "growth": markdown_table(
            ["Rows", "Seconds", "Peak MB"],
            ([f"{int(n):,}", str(g["seconds"]), str(g["mb"])] for n, g in found["growth"].items()),
        ),
        "peak": markdown_table(
            ["", f"Share of {found['peak_gmac']} billion multiply-adds a second"],
            ([name, f"{share:.0%}"] for name, share in found["share_of_peak"].items()),
        ),
        "training": markdown_table(
            ["", "Pairs a second"], ([name, f"{r:,.0f}"] for name, r in found["training"].items())
        ),
    }
