"""Teachers, generated pairs and the losses."""

import numpy as np
import pytest
import torch
from helpers import learnable_rows, small_settings, table_of_rows
from transformers import AutoTokenizer, BertForSequenceClassification

from hf_qamatch.training import Recipe, train
from hf_qamatch.training.fit.loss import UNLABELLED, Loss, Targets
from hf_qamatch.training.generation import generate
from hf_qamatch.training.prepare.stage import prepare
from hf_qamatch.training.teach.cross_encoder import CrossEncoder
from hf_qamatch.training.teach.stage import teach

TABLE = table_of_rows(learnable_rows())


def classifier(encoder, folder, labels):
    model = BertForSequenceClassification.from_pretrained(encoder, id2label=dict(enumerate(labels)))
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(encoder).save_pretrained(folder)
    return str(folder)


def test_a_student_learns_from_its_teacher_alone(encoder, tmp_path, monkeypatch):
    seen, forward = set(), CrossEncoder._forward
    monkeypatch.setattr(
        CrossEncoder,
        "_forward",
        lambda self, pairs, rows: seen.update(pairs) or forward(self, pairs, rows),
    )
    model = small_settings("bgmn") | {"embedding_size": 12, "dropout": 0.0}
    teacher = {"teacher": encoder, "teacher_epochs": 25, "teacher_learning_rate": 0.01}
    recipe = Recipe(vocabulary=encoder, model=model, learning_rate=0.02, label_weight=0, **teacher)
    recipe = recipe.changed({"teacher_crossed": 0.0, "batch_size": 12})
    splits = {"train": TABLE, "unlabelled": table_of_rows([{"question": "car", "answer": "is"}])}
    summary = train(splits, tmp_path / "first", recipe)
    assert summary["dev"]["accuracy"] >= 0.9
    assert summary["taught_pairs"] == 5 * (summary["training_pairs"] + 1) and ("car", "is") in seen
    assert not {question for question, _ in seen} & set(prepare(splits, recipe).dev.questions)
    assert "fine-tuned on those pairs" in (tmp_path / "first/README.md").read_text()

    seen.clear()
    train(splits, tmp_path / "second", recipe.changed({"seed": 1, "max_steps": 1}))
    assert not seen, "The soft labels are cached."


def test_a_teacher_with_our_labels_is_taken_as_it_is(encoder, tmp_path):
    name = classifier(encoder, tmp_path, ["good", "BAD"])
    data = prepare({"train": TABLE}, recipe := Recipe(teacher=name, generated_rounds=0))
    lessons = teach(recipe, data)
    assert (data.labels, lessons.fine_tuned) == (["Bad", "Good"], False)
    np.testing.assert_array_equal(lessons.logits, CrossEncoder(name).logits(lessons.pairs)[:, ::-1])


def test_a_reranker_s_one_score_is_the_positive_label_s(encoder, tmp_path):
    name = classifier(encoder, tmp_path, ["relevance"])
    recipe = Recipe(teacher=name, teacher_epochs=0, generated_rounds=0)
    lessons = teach(recipe, prepare({"train": TABLE}, recipe))
    assert not lessons.logits[:, 0].any()
    np.testing.assert_array_equal(lessons.logits[:, 1:], CrossEncoder(name).logits(lessons.pairs))


def test_generated_pairs_are_new_and_repeatable():
    pairs = [*TABLE.pairs, ("可以吗", "好的可以"), ("", "")]
    copies = list(generate(pairs, 2))
    assert copies[:4] == list(generate(pairs, 1)) and copies[:4] != copies[4:]
    assert all(len(copy) == len(pairs) and set(copy) - set(pairs) for copy in copies)


def loss_of(recipe, logits, labels, replies, soft=None):
    targets = Targets(np.array(replies), soft, soft_weight=0.5)
    loss = Loss(recipe, torch.ones(2), positive=1)
    return loss({"logits": torch.tensor(logits)}, torch.tensor(labels), targets=targets).item()


def test_ranking_compares_only_a_question_s_own_replies():
    batch = [[0.0, 1.0], [0.0, 3.0], [0.0, 9.0]], [1, 0, 0], [2, 1]
    added = loss_of(Recipe(ranking=1.0), *batch) - loss_of(Recipe(), *batch)
    assert added == pytest.approx(np.log1p(np.exp(2)) / 3, abs=1e-5)


def test_soft_labels_ignore_a_shift_of_all_logits():
    soft = np.array([[5, 6], [0, 2]], np.float32)
    batch = [[0.0, 1.0], [0.0, 0.0]], [1, UNLABELLED], [1]
    assert loss_of(Recipe(label_weight=0), *batch, soft) == pytest.approx(0.5)
