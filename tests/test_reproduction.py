"""The experiment queue, and the documents that are generated from its results."""

import json
import tomllib
from pathlib import Path

import pytest
from helpers import learnable_rows, write_csv

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def scripts(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")


def test_the_tables_and_cards_follow_the_result_files():
    import product_report
    from experiment_report import documents

    experiments = tomllib.loads((ROOT / "scripts/experiments.toml").read_text("utf-8"))
    pages = documents(experiments, ROOT / "results", ROOT) | product_report.documents()
    for path, text in pages.items():
        assert path.read_text("utf-8") == text, "run `python scripts/reproduce.py report`"


def test_the_queue_tunes_once_and_resumes(tmp_path, encoder):
    from experiment_queue import Queue

    rows = learnable_rows()
    (tmp_path / "data").mkdir()
    for split, part in {"train": rows[:90], "dev": rows[90:105], "test": rows[105:]}.items():
        write_csv(tmp_path / "data" / f"{split}.csv", part)
    changes = {"vocabulary": encoder, "max_steps": 3, "model.embedding_size": 8}
    grid = {"learning_rate": [1e-9, 0.05]}
    experiment = {"data": "data", "recipe": "bgmn", "seeds": 2, "grid": grid}

    def run():
        queue = Queue(experiment, tmp_path, tmp_path / "results", tmp_path / "runs")
        queue.run([{"id": "row", "arch": "scnn", "changes": changes}])
        return sorted((tmp_path / "results").iterdir())

    paths = run()
    first, second = (json.loads(path.read_text()) for path in paths)
    assert (len(first["trials"]), len(second["trials"]), second["test"]["pairs"]) == (2, 0, 15)
    assert second["recipe"]["learning_rate"] == first["recipe"]["learning_rate"]

    written = paths[0].stat().st_mtime_ns
    paths[1].unlink()
    assert json.loads(run()[1].read_text()) == second
    assert paths[0].stat().st_mtime_ns == written
