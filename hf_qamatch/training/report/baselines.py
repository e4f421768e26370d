"""What a model must beat to be worth its training. Each returns a function to score with."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...data.table import Table
from ...evaluation.classification import classification_metrics
from ...inference.matcher import softmax
from ...models.encoding import HAN
from ..fit.offsets import fit_offsets

Scorer = Callable[[Table], NDArray[Any]]  # gives probabilities [pairs, labels]

WORD = rf"[{HAN}]|[^\W{HAN}]+|[?!？]"
MAX_PAIRS = 30_000
STRENGTHS = (1.0, 10.0)


def majority(train: Table, labels: Sequence[str]) -> Scorer:
    shares = np.bincount(train.label_ids(labels), minlength=len(labels)) / len(train)
    return lambda table: np.tile(shares, (len(table), 1))


def tfidf(train: Table, dev: Table, labels: Sequence[str]) -> Scorer:
    """Logistic regression on each text's words and word pairs, the shared ones, and the cosine."""
    from scipy.sparse import hstack
    from sklearn.feature_extraction.text import TfidfVectorizer

    train = train.select(np.random.default_rng(0).permutation(len(train))[:MAX_PAIRS])
    vectors = TfidfVectorizer(
        token_pattern=WORD, ngram_range=(1, 2), sublinear_tf=True, max_features=20_000
    ).fit(["?", *{*train.questions, *train.answers}])

    def features(table: Table) -> Any:
        questions, answers = vectors.transform(table.questions), vectors.transform(table.answers)
        shared = questions.multiply(answers)
        return hstack([questions, answers, shared, shared.sum(axis=1)], format="csr")

    return logistic(features, train, dev, labels)


def logistic(
    features: Callable[[Table], Any], train: Table, dev: Table, labels: Sequence[str]
) -> Scorer:
    """Its regularisation and class offsets are chosen on dev, as our own models' are."""
    from sklearn.linear_model import LogisticRegression

    known, true = train.label_ids(labels), dev.label_ids(labels)
    if len(set(known)) < 2:
        return majority(train, labels)
    inputs, dev_inputs = features(train), features(dev)

    def logits(model: Any, rows: Any) -> NDArray[Any]:
        found = np.full((rows.shape[0], len(labels)), -30.0)
        found[:, model.classes_] = np.log(model.predict_proba(rows) + 1e-12)
        return found

    trials = []
    for strength in STRENGTHS:
        with warnings.catch_warnings(action="ignore"):  # It need not converge to the last digit.
            model = LogisticRegression(C=strength).fit(inputs, known)
        offsets = fit_offsets(on_dev := logits(model, dev_inputs), true)
        metrics = classification_metrics((on_dev + offsets).argmax(axis=1), true, labels)
        trials.append((metrics["macro_f1"], model, offsets))
    _, best, shift = max(trials, key=lambda trial: trial[0])
    return lambda table: softmax(logits(best, features(table)) + shift)
