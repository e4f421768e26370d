"""Which threads `qamatch label` should show first: five strategies against random choice.

python -m experiments.label_order    # needs QAMATCH_DATA

A simulated user labels whole threads from one half of a corpus's questions, and the result is
measured on the other half. No test split is used, and the bundled model was trained on none of it.

Retraining has a cheap stand-in: a logistic regression on the last layer's input, which learns a
correction to the model's log odds. It is fitted again every 50 labels, and strategies that use
scores then use the corrected ones. Pairs are scored alone, as Good against the rest.
"""

import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit
from scipy.stats import t as student

from hf_qamatch import Matcher, TruncationWarning
from hf_qamatch.data import load_splits
from hf_qamatch.evaluation.auc import roc_auc
from hf_qamatch.models.batching import Ints
from hf_qamatch.models.encoding import distinct_texts, encode_texts
from hf_qamatch.models.planning import best_windows, plan_of

from .general.community import SITES, bench_threads
from .workspace import RESULTS, corpora

Floats = NDArray[np.float64]
Example = tuple[str, str, str, bool]  # the question's id, the question, the reply, whether Good

SEEDS = 40
ROUND, BUDGETS = 50, (100, 300)  # labels
PENALTIES = (100, 300, 1000, 3000)  # Each corpus takes the one that suits random choice best.


@dataclass(frozen=True)
class Corpus:
    vectors: Floats  # [pairs, width]: standardised, and then a constant
    odds: Floats  # [pairs]: the model's own log odds of Good
    is_good: NDArray[np.bool_]  # [pairs]
    threads: Ints  # [pairs]

    def thread_means(self, values: Floats) -> Floats:
        """[pairs] -> [threads]"""
        return np.bincount(self.threads, values) / np.bincount(self.threads)


# From the corpus, its scores [pairs] and a generator: how much each thread is wanted [threads].
Strategy = Callable[[Corpus, Floats, np.random.Generator], Floats]


def at_random(corpus: Corpus, scores: Floats, chance: np.random.Generator) -> Floats:
    return chance.random(corpus.threads.max() + 1)


def least_certain(corpus: Corpus, scores: Floats, chance: np.random.Generator) -> Floats:
    return corpus.thread_means(scores * (1 - scores))


def leaning_uncertain(corpus: Corpus, scores: Floats, chance: np.random.Generator) -> Floats:
    """At random, with chances in proportion to the uncertainty."""
    doubt = least_certain(corpus, scores, chance)
    return np.log(doubt + 1e-9) + chance.gumbel(size=len(doubt))


def largest_gradient(corpus: Corpus, scores: Floats, chance: np.random.Generator) -> Floats:
    """The replies whose labels are expected to move the last layer most."""
    return corpus.thread_means(scores * (1 - scores) * np.linalg.norm(corpus.vectors, axis=1))


def highest_scores(corpus: Corpus, scores: Floats, chance: np.random.Generator) -> Floats:
    """Looks for confident mistakes among the answers."""
    return corpus.thread_means(scores)


def shortest(corpus: Corpus, scores: Floats, chance: np.random.Generator) -> Floats:
    """The most questions for the labels."""
    return at_random(corpus, scores, chance) - np.bincount(corpus.threads)


STRATEGIES: list[Strategy] = [
    least_certain,
    leaning_uncertain,
    largest_gradient,
    highest_scores,
    shortest,
]


def community(*sites: str) -> Iterator[Example]:
    for site in sites:
        for thread in bench_threads(corpora() / "community", site, "dev"):
            for reply in thread.replies:
                if reply.label is not None:
                    yield f"{site} {thread.id}", thread.question, reply.text, reply.label == "Good"


def semeval() -> Iterator[Example]:
    table = load_splits(corpora() / "semeval2016")["validation"]
    for group, pair, label in zip(table.groups, table.pairs, table.labels, strict=True):
        yield str(group), *pair, label == "Good"


def encoded(matcher: Matcher, examples: Iterator[Example]) -> Corpus:
    ids, questions, answers, is_good = zip(*examples, strict=True)
    pairs, model = list(zip(questions, answers, strict=True)), matcher.torch_model
    parts = []
    for start in range(0, len(pairs), 256):
        texts, indices = distinct_texts(pairs[start : start + 256])
        batch = encode_texts(texts, indices, matcher.backend_tokenizer, model.settings)
        with model.scoring():
            read, _ = best_windows(model, batch)
            parts.append(model.represent(plan_of(read, model.settings))[0].numpy())
    vectors = np.concatenate(parts).astype(np.float64)
    vectors = (vectors - vectors.mean(axis=0)) / (vectors.std(axis=0) + 1e-3)
    scores = matcher.predict(pairs, check_language=False)[:, matcher.labels.index("Good")]
    return Corpus(
        vectors=np.column_stack([vectors, np.full(len(vectors), 10)]),  # The bias is nearly free.
        odds=logit(scores.astype(np.float64).clip(1e-6, 1 - 1e-6)),
        is_good=np.array(is_good),
        threads=np.unique(ids, return_inverse=True)[1],
    )


def corrected(corpus: Corpus, rows: Ints, penalty: float) -> Floats:
    """[pairs]: the scores after learning from some rows."""
    vectors, is_good = corpus.vectors[rows], corpus.is_good[rows]

    def cost_and_slope(weights: Floats) -> tuple[float, Floats]:
        odds = corpus.odds[rows] + vectors @ weights
        cost = np.logaddexp(0, odds).sum() - odds @ is_good + penalty * weights @ weights / 2
        return cost, (expit(odds) - is_good) @ vectors + penalty * weights

    found = minimize(cost_and_slope, np.zeros(vectors.shape[1]), jac=True, method="L-BFGS-B")
    return expit(corpus.odds + corpus.vectors @ found.x)


def auc_gains(corpus: Corpus, strategy: Strategy, penalty: float, seed: int) -> list[float]:
    """In points, after each budget. A seed gives every strategy the same halves."""
    chance = np.random.default_rng(seed)
    in_pool = (chance.random(corpus.threads.max() + 1) < 0.5)[corpus.threads]
    scores, labelled, gains = expit(corpus.odds), np.zeros(0, np.int64), []
    before = roc_auc(scores[~in_pool], corpus.is_good[~in_pool])
    while len(labelled) < max(BUDGETS):
        left = np.setdiff1d(np.flatnonzero(in_pool), labelled)
        wanted = strategy(corpus, scores, chance)[corpus.threads[left]]
        labelled = np.append(labelled, left[np.argsort(-wanted, kind="stable")][:ROUND])
        scores = corrected(corpus, labelled, penalty)
        if len(labelled) in BUDGETS:
            gains.append(100 * (roc_auc(scores[~in_pool], corpus.is_good[~in_pool]) - before))
    return gains


def over_seeds(corpus: Corpus, strategy: Strategy, penalty: float) -> Floats:
    """[seeds, budgets]"""
    return np.array([auc_gains(corpus, strategy, penalty, seed) for seed in range(SEEDS)])


def summary(gains: Floats) -> dict[int, list[float]]:
    """By budget: the mean over seeds, and the half-width of its 95% interval."""
    reach = student.ppf(0.975, SEEDS - 1) * gains.std(axis=0, ddof=1) / np.sqrt(SEEDS)
    figures = np.column_stack([gains.mean(axis=0), reach]).round(2).tolist()
    return dict(zip(BUDGETS, figures, strict=True))


def main() -> None:
    warnings.simplefilter("ignore", TruncationWarning)
    matcher = Matcher.from_pretrained(backend="torch")
    sources = {
        "six sites": community(*SITES),
        "SemEval-2016": semeval(),
        "ePQA": community("epqa"),
        "FeedbackQA": community("feedbackqa"),
    }
    results = {}
    for name, examples in sources.items():
        corpus = encoded(matcher, examples)
        tried = {penalty: over_seeds(corpus, at_random, penalty) for penalty in PENALTIES}
        penalty = max(tried, key=lambda each: tried[each].mean())
        leads = {
            strategy.__name__: summary(over_seeds(corpus, strategy, penalty) - tried[penalty])
            for strategy in STRATEGIES
        }
        results[name] = {"penalty": penalty, "random": summary(tried[penalty]), "leads": leads}
        print(name, results[name], flush=True)
    (RESULTS / "label-order.json").write_text(json.dumps(results) + "\n", "utf-8")


if __name__ == "__main__":
    main()
