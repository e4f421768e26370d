"""The tables of docs/accuracy.md and docs/speed.md, and the README's chart, from result files."""

import json
from pathlib import Path
from typing import Any

from hf_qamatch.backends.checkpoint import BUNDLED
from hf_qamatch.evaluation.tables import markdown_table

from .pages import filled, spread
from .workspace import ROOT

PEERS = {
    "minilm": "MiniLM-L6, fine-tuned",
    "tinybert": "TinyBERT-L2, fine-tuned",
    "minilm-stock": "MiniLM-L6 as it comes",
    "tinybert-stock": "TinyBERT-L2 as it comes",
}
SEMEVAL = [("2015", "macro_f1"), ("2015", "accuracy"), ("2015", "map"), ("2016", "map")]
BULK, FASTEST = "Forum threads in bulk", "TinyBERT int8"


def results(pattern: str) -> list[dict[str, Any]]:
    paths = sorted((ROOT / "results" / "accuracy").glob(f"{pattern}.json"))
    return [json.loads(path.read_text("utf-8")) for path in paths]


def speed() -> dict[str, Any]:
    return json.loads((ROOT / "benchmarks" / "results" / "speed.json").read_text("utf-8"))


def bundled() -> dict[str, Any]:
    run = json.loads((BUNDLED / "training.json").read_text("utf-8"))["run"]
    return next(found for found in results("bundled-?") if found["training"]["run"] == run)


def percent(runs: list[dict[str, Any]], split: str, metric: str) -> str:
    return spread([100 * run[split][metric] for run in runs], 1) if metric in runs[0][split] else ""


def semeval_table() -> str:
    rows = []
    for title, runs in {"Bundled": [bundled()], "Its recipe": results("bundled-?")}.items():
        for mode, suffix in {"each pair alone": "", "as threads": " threads"}.items():
            columns = [*SEMEVAL, ("2015", "calibration_error")]
            rows.append([f"{title}, {mode}", *(percent(runs, y + suffix, m) for y, m in columns)])
    for name, title in PEERS.items():
        rows.append([title, *(percent(results(name), *column) for column in columns)])
    header = [
        "",
        "2015 macro-F1",
        "2015 accuracy",
        "2015 MAP",
        "2016 MAP",
        "2015 calibration error",
    ]
    return markdown_table(header, rows)


def bootstrap_table() -> str:
    wanted = {
        "cnn-lstm-crf-1-test": {"macro_f1": "2015 macro-F1", "accuracy": "2015 accuracy"},
        "cnn-lstm-crf-2-test": {"macro_f1": "2015 macro-F1", "accuracy": "2015 accuracy"},
        "Kelp": {"map": "2016 MAP"},
    }
    rows = []
    for run, metrics in wanted.items():
        for key, title in metrics.items():
            found = {k: 100 * value for k, value in bundled()[f"against {run}"][key].items()}
            figures = f"{found['second']:.2f}", f"{found['difference']:+.2f}"
            interval = f"{found['low']:+.2f} to {found['high']:+.2f}"
            rows.append([run.removesuffix("-test"), title, *figures, interval])
    return markdown_table(
        ["Published run", "Metric", "Its figure", "Ours minus it", "95% interval"], rows
    )


def corpora_table() -> str:
    beike, snli = results("beike-?"), results("snli-?")
    rows = [
        ("Beike, each pair alone", beike, "test"),
        ("Beike, as threads", beike, "test threads"),
        ("Beike, questions that train lacks, each pair alone", beike, "unseen"),
        ("Beike, questions that train lacks, as threads", beike, "unseen threads"),
        ("SNLI", snli, "test"),
    ]
    return markdown_table(
        ["", "Macro-F1", "Accuracy", "Seeds"],
        (
            [title, percent(runs, key, "macro_f1"), percent(runs, key, "accuracy"), str(len(runs))]
            for title, runs, key in rows
        ),
    )


def own_data_table(corpus: str, metrics: list[str], systems: dict[str, str]) -> str:
    runs = {size: results(f"own-{corpus}-{size}") for size in ("200", "1000", "all")}
    rows = [
        [title, *(" / ".join(percent(run, key, m) for m in metrics) for run in runs.values())]
        for key, title in systems.items()
    ]
    rows += [
        [f"{title}: seconds to train", *(f"{run[0][key]['seconds']:.0f}" for run in runs.values())]
        for key, title in systems.items()
        if "seconds" in runs["all"][0][key]
    ]
    header = [f"{size.capitalize()} ({run[0]['pairs']:,} pairs)" for size, run in runs.items()]
    return markdown_table(["Questions", *header], rows)


def scoring_table(workloads: list[str]) -> str:
    rates = {name: speed()["pairs_per_second"][name] for name in workloads}

    def cell(found: dict[str, float], system: str) -> str:
        if system not in found:
            return ""
        ratio = "" if system == FASTEST else f" ({found[system] / found[FASTEST]:.2f}x)"
        return f"{found[system]:,.0f}{ratio}"

    systems = dict.fromkeys(system for found in rates.values() for system in found)
    return markdown_table(
        ["", *rates], ([s, *(cell(found, s) for found in rates.values())] for s in systems)
    )


def speed_tables() -> dict[str, str]:
    found = speed()
    *english, chinese = found["pairs_per_second"]
    starts = found["cold_start_seconds"].items()
    return {
        "english": scoring_table(english),
        "chinese": scoring_table([chinese]),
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


def documents() -> dict[Path, str]:
    baselines = {"tfidf": "TF-IDF + logistic regression", "overlap": "IDF-weighted word overlap"}
    wikiqa = {
        "ours": "Default",
        "scratch": "`--from-scratch`",
        **baselines,
        "row order": "Row order",
    }
    accuracy = {
        "semeval": semeval_table(),
        "bootstrap": bootstrap_table(),
        "corpora": corpora_table(),
        "wikiqa": own_data_table("wikiqa", ["map_answerable", "mrr_answerable"], wikiqa),
        "beike": own_data_table("beike", ["macro_f1"], {"ours": "Default", **baselines}),
    }
    tables = {ROOT / "docs/accuracy.md": accuracy, ROOT / "docs/speed.md": speed_tables()}
    return {path: filled(path.read_text("utf-8"), own) for path, own in tables.items()}


def draw_chart(path: Path) -> None:
    from matplotlib.figure import Figure

    rates, ours = speed()["pairs_per_second"][BULK], bundled()
    points = {
        "hf_qamatch, as threads": (rates["Matcher, as threads"], ours["2015 threads"]),
        "hf_qamatch, pairs alone": (rates["Matcher"], ours["2015"]),
        PEERS["minilm"]: (rates["MiniLM int8"], results("minilm")[0]["2015"]),
        PEERS["tinybert"]: (rates[FASTEST], results("tinybert")[0]["2015"]),
    }
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    axes = figure.subplots()
    for name, (rate, metrics) in points.items():
        point, is_ours = (rate, 100 * metrics["accuracy"]), name.startswith("hf_")
        axes.scatter(*point, color="#2878ff" if is_ours else "grey")
        axes.annotate(name, point, (0, 7), textcoords="offset points", ha="center")
    axes.set(xscale="log", xlabel="Pairs a second on two CPU cores (cross-encoders in int8)")
    axes.set(ylabel="SemEval-2015 accuracy, %")
    axes.margins(0.22)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
