"""A run that is cut off goes on to the same weights, and a failure loses nothing."""

import shutil
from pathlib import Path

import pytest
from helpers import learnable_rows, small_settings, table_of_rows

from hf_qamatch.training import Recipe, train
from hf_qamatch.training.fit import trainer as trainer_module
from hf_qamatch.training.fit.trainer import MatchTrainer

ROWS = [row | {"question_id": row["question"]} for row in learnable_rows()]
TABLE = table_of_rows(ROWS)


class KilledError(BaseException):
    pass


@pytest.fixture(scope="module")
def recipe(encoder):
    settings = {
        "averaging": 1.0,
        "adversarial": 0.1,
        "threads": True,
        "optimizer": "muon",
        "teacher": encoder,
    }
    model = small_settings("bgmn") | {"embedding_size": 12, "word_overlap": True}
    return Recipe(vocabulary=encoder, model=model, epochs=3, learning_rate=0.005, **settings)


@pytest.fixture(scope="module")
def unbroken(recipe, tmp_path_factory):
    summary = train(TABLE, folder := tmp_path_factory.mktemp("unbroken"), recipe)
    return folder, summary


def kill_at(patch, owner, name, call):
    original, calls = getattr(owner, name), iter(range(1, call))

    def dying(*args, **kwargs):
        if next(calls, None) is None:
            raise KilledError
        return original(*args, **kwargs)

    patch.setattr(owner, name, dying)


@pytest.mark.parametrize(
    "moment",
    [
        (MatchTrainer, "training_step", 2),
        (MatchTrainer, "training_step", 8),
        (MatchTrainer, "complete_checkpoint", 2),
        (trainer_module.shutil, "rmtree", 2),
        (Path, "replace", 9),
    ],
    ids=lambda moment: f"{moment[1]} {moment[2]}",
)
def test_a_killed_run_resumes_to_the_same_weights(recipe, unbroken, tmp_path, monkeypatch, moment):
    with monkeypatch.context() as patch, pytest.raises(KilledError):
        kill_at(patch, *moment)
        train(TABLE, tmp_path, recipe)
    assert not (tmp_path / "config.json").exists()
    summary, (folder, expected) = train(TABLE, tmp_path, recipe), unbroken
    assert summary | {"seconds": 0} == expected | {"seconds": 0}
    weights = [(each / "model.safetensors").read_bytes() for each in (tmp_path, folder)]
    assert weights[0] == weights[1]
    assert {p.name for p in tmp_path.iterdir()} == {p.name for p in folder.iterdir()}


def test_another_run_s_folder_is_left_alone(recipe, unbroken, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KilledError):
        kill_at(patch, MatchTrainer, "training_step", 8)
        train(TABLE, tmp_path / "cut", recipe)
    with pytest.raises(FileExistsError, match="unfinished run"):
        train(table_of_rows(ROWS[3:]), tmp_path / "cut", recipe)
    shutil.copytree(unbroken[0], tmp_path / "done")
    assert train(TABLE, tmp_path / "done", recipe) == unbroken[1]
    with pytest.raises(FileExistsError, match="not empty"):
        train(TABLE, tmp_path / "done", recipe.changed({"seed": 1}))


def test_the_report(unbroken):
    folder, summary = unbroken
    report = (folder / "report.md").read_text("utf-8")
    assert summary["baselines"]["Majority"]["accuracy"] == pytest.approx(2 / 3)
    assert summary["baselines"]["TF-IDF + logistic regression"]["accuracy"] == 1
    recalls = [row["recall"] for row in summary["thresholds"]]
    assert len(recalls) == 5 and recalls == sorted(recalls, reverse=True)
    assert f"| This model | {summary['dev']['macro_f1']:.4f} |" in report
    assert (folder / "learning_curves.png").read_bytes().startswith(b"\x89PNG")
