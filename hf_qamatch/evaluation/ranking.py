"""Mean average precision and mean reciprocal rank, which the order of the rows cannot affect."""

from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..models.batching import positions, starts
from ..models.errors import InputError

CONVENTIONS = ("semeval", "wikiqa")


class RankingMetrics(TypedDict):
    map: float
    mrr: float
    questions: int


def ranking_metrics(
    scores: ArrayLike, relevant: ArrayLike, question_ids: ArrayLike, convention: str = "semeval"
) -> RankingMetrics:
    """MAP and MRR. Tied answers get their expected value over all of their orders.

    A question with no relevant answer counts as zero under "semeval"; "wikiqa" leaves it out.
    """
    if convention not in CONVENTIONS:
        raise InputError(f"The convention must be one of {CONVENTIONS}, not {convention!r}.")
    precision, reciprocal = question_scores(scores, relevant, question_ids)
    count = len(precision) if convention == "semeval" else int((precision > 0).sum())
    return {
        "map": float(precision.sum() / max(count, 1)),
        "mrr": float(reciprocal.sum() / max(count, 1)),
        "questions": count,
    }


def question_scores(
    scores: ArrayLike, relevant: ArrayLike, question_ids: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Average precision and reciprocal rank, both [questions], in the order of the ids."""
    score, good = np.asarray(scores, np.float64), np.asarray(relevant)
    question = np.unique(np.asarray(question_ids), return_inverse=True)[1]
    if not score.shape == good.shape == question.shape or not score.size:
        raise InputError("Each answer needs one score, one relevance and one question id.")
    if np.isnan(score).any() or not np.isin(good, [0, 1]).all():
        raise InputError("Scores must be numbers, and each relevance 0 or 1.")
    order = np.lexsort((-score, question))
    score, good, question = score[order], good[order].astype(np.int64), question[order]
    answers = np.bincount(question)
    rank = positions(answers) + 1

    # For each place in the ranking: its tie's size and relevant answers, and those above the tie.
    tie = ((rank == 1) | (score != np.roll(score, 1))).cumsum() - 1
    sizes = np.bincount(tie)
    size, within, offset = sizes[tie], np.bincount(tie, good)[tie], positions(sizes)
    earlier = good.cumsum() - good
    above = earlier[starts(sizes)][tie] - earlier[starts(answers)][question]

    hits_if_relevant = above + 1 + offset * (within - 1) / np.maximum(size - 1, 1)
    totals = np.bincount(question, good)
    precision = np.bincount(question, within / size * hits_if_relevant / rank)

    # The chance that a tie's earlier places all hold irrelevant answers, as a sum of logarithms.
    possible = (above == 0) & (offset <= size - within)
    hit = within / (size - offset)
    missed = np.log1p(-np.where(hit < 1, hit, 0))
    before = missed.cumsum() - missed
    first_here = possible * hit * np.exp(before - before[starts(sizes)][tie])
    reciprocal = np.bincount(question, first_here / rank)

    return precision / np.maximum(totals, 1), reciprocal.astype(np.float64)
