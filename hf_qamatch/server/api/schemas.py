"""Requests and answers, in the shapes of text-embeddings-inference and of Cohere."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt

from ..limits import MAX_PAIRS
from ..problems import too_large


def _not_too_many(value: object) -> object:
    if isinstance(value, list) and len(value) > MAX_PAIRS:
        raise too_large(f"A request holds at most {MAX_PAIRS:,} pairs.")
    return value


BOUNDED = BeforeValidator(_not_too_many)  # It runs before any item is looked at.
Author = str | int | None
Text = str | None  # Null is blank.


class Request(BaseModel):
    check_language: bool = Field(
        True, description="False scores a question even in a language that the model does not read."
    )


class Thread(Request):
    query: str
    authors: Annotated[list[Author] | None, BOUNDED] = Field(
        None, description="Who wrote each reply, or null. They make the replies a thread, in order."
    )
    asker: Author = Field(None, description="Who wrote the question.")


class Rerank(Thread):
    texts: Annotated[list[Text], BOUNDED]
    return_text: bool = False
    raw_scores: bool = Field(False, description="Give log odds in place of probabilities.")


class Ranked(BaseModel):
    index: int
    role: str | None = Field(None, description="What the reply is doing, if the model tells roles.")


class Rank(Ranked):
    score: float
    text: str | None = None


class Document(BaseModel):
    text: Text


class CohereRerank(Thread):
    documents: Annotated[list[Text | Document], BOUNDED]
    top_n: NonNegativeInt | None = None
    return_documents: bool | None = None


class CohereRank(Ranked):
    relevance_score: float
    document: Document | None = None


class CohereRanks(BaseModel):
    id: str
    results: list[CohereRank]


class NamedPair(BaseModel):
    text: Text
    text_pair: Text


Pair = tuple[Text, Text] | NamedPair


class Predict(Request):
    inputs: Annotated[Pair | list[Pair], BOUNDED] = Field(
        description="[question, answer], or a list of such pairs."
    )
    raw_scores: bool = Field(False, description="Give the probabilities' logarithms.")


class Prediction(BaseModel):
    label: str
    score: float


class Unscored(BaseModel):
    """Stands alone in the place of a pair's predictions."""

    label: None = None
    score: None = None
    reason: str


class Explained(Ranked):
    score: float
    label: str
    runs: list[tuple[str, float]] = Field(description="The reply, with each word's strength.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Problem(BaseModel):
    error: str
    error_type: str
    message: str = Field(description="The same as `error`, where Cohere's clients look for it.")
