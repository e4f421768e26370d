"""Requests and answers, in the shapes of text-embeddings-inference and of Cohere."""

from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt

Author = str | int | None


class Thread(BaseModel):
    authors: list[Author] | None = Field(
        None, description="Who wrote each reply, or null. They make the replies a thread, in order."
    )
    asker: Author = Field(None, description="Who wrote the question.")


class Rerank(Thread):
    query: str
    texts: list[str]
    return_text: bool = False
    raw_scores: bool = Field(False, description="Give log odds in place of probabilities.")


class Rank(BaseModel):
    index: int
    score: float
    text: str | None = None


class Document(BaseModel):
    text: str


class CohereRerank(Thread):
    query: str
    documents: list[str | Document]
    top_n: NonNegativeInt | None = None
    return_documents: bool | None = None


class CohereRank(BaseModel):
    index: int
    relevance_score: float
    document: Document | None = None


class CohereRanks(BaseModel):
    id: str
    results: list[CohereRank]


class NamedPair(BaseModel):
    text: str
    text_pair: str


class Predict(BaseModel):
    inputs: tuple[str, str] | NamedPair | list[tuple[str, str] | NamedPair] = Field(
        description="[question, answer], or a list of such pairs."
    )
    raw_scores: bool = Field(False, description="Give the probabilities' logarithms.")


class Prediction(BaseModel):
    label: str
    score: float


class Explained(BaseModel):
    index: int
    score: float
    label: str
    runs: list[tuple[str, float]] = Field(description="The reply, with each word's strength.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Problem(BaseModel):
    error: str
    error_type: str
    message: str = Field(description="The same as `error`, where Cohere's clients look for it.")
