"""What an explanation holds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """`text` is characters `start` to `end` of the question or the answer."""

    start: int
    end: int
    text: str
    weight: float


@dataclass(frozen=True)
class View:
    """One distribution of attention: a hop of BGMN in one direction, or one clause of OMM."""

    side: str  # "question" or "answer": the text that is attended to
    name: str  # such as "hop 1" or "clause 2"
    words: list[Span]  # their weights add up to one


@dataclass(frozen=True)
class Findings:
    """A pair's result, and where the model looked."""

    question: str
    answer: str
    label: str
    score: float | None
    probabilities: dict[str, float]
    role: str | None
    words: list[Span]  # the answer's words, with weights that add up to one
    sentences: list[Span]  # the answer's sentences (OMM: clauses), likewise
    best_sentence: Span | None  # the one that answers best by itself; None if there are no words
    views: list[View]
