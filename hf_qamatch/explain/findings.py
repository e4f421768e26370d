"""What an explanation holds."""

from dataclasses import asdict, dataclass

from ..extras import advice
from ..models.errors import InputError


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
class Attention:
    words: list[Span]  # the answer's words, with weights that add up to one
    sentences: list[Span]  # the answer's sentences (OMM: clauses), likewise
    views: list[View]


@dataclass(frozen=True)
class Findings:
    """A pair's result, and where the model looked."""

    question: str
    answer: str
    label: str
    score: float | None
    probabilities: dict[str, float]
    role: str | None
    positive_label: str | None
    best_sentence: Span | None  # the one that answers best by itself; None if there are no words
    attention: Attention | None  # None without torch. Then the best sentence's weight is NaN.
    question_cut_at: int | None  # If the text was too long, how many of its characters were read.
    answer_cut_at: int | None

    @property
    def note(self) -> str | None:
        """What to install, if there is no attention."""
        return None if self.attention else f"The weights of words need torch. {advice('torch')}"

    @property
    def words(self) -> list[Span]:
        return self._attended().words

    @property
    def sentences(self) -> list[Span]:
        return self._attended().sentences

    @property
    def views(self) -> list[View]:
        return self._attended().views

    def to_dict(self) -> dict[str, object]:
        """Plain values, as `qamatch explain --json` prints them."""
        values = asdict(self)
        attention = values.pop("attention")
        return values | (attention or {"note": self.note})

    def _attended(self) -> Attention:
        if self.attention is None:
            raise InputError(self.note)
        return self.attention
