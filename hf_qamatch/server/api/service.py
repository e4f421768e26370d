"""What the scoring routes do."""

import asyncio
import math
import uuid
from collections.abc import Sequence

import numpy as np
from fastapi.responses import JSONResponse

from ...explain.shading import shade
from ...inference.matcher import Matcher, RankedAnswer
from ...models.encoding import MAX_CHARACTERS, check_text, is_plain_text
from ...models.errors import InputError
from ..limits import MAX_EXPLAINED, MAX_EXPLAINING
from ..problems import busy, too_large
from . import schemas
from .batcher import Batcher, Job

TINY = 1e-12  # Keeps logarithms finite.
INLINE_QUESTIONS = 20_000  # Characters. Telling the language of more goes to a thread.

Json = dict[str, object]


class Service:
    """Each public method is a route. Its answer is written directly: FastAPI's encoder is slow."""

    def __init__(self, matcher: Matcher, max_queue: int) -> None:
        self.matcher, self.batcher = matcher, Batcher(matcher, max_queue)
        self.explaining = asyncio.Semaphore(MAX_EXPLAINING)

    async def rerank(self, request: schemas.Rerank) -> JSONResponse:
        """Order replies, best first, as text-embeddings-inference does."""
        results = []
        for answer in await self._rank(request, request.texts, "texts"):
            result: Json = {"index": answer.index, "score": answer.score} | _role(answer)
            if request.raw_scores:
                result["score"] = math.log((answer.score + TINY) / (1 - answer.score + TINY))
            if request.return_text:
                result["text"] = answer.text
            results.append(result)
        return JSONResponse(results)

    async def cohere_rerank(self, request: schemas.CohereRerank) -> JSONResponse:
        """Order replies, best first, as Cohere does."""
        texts = [
            each.text if isinstance(each, schemas.Document) else each for each in request.documents
        ]
        ranked = await self._rank(request, texts, "documents")
        results = []
        for answer in ranked[: request.top_n]:
            result: Json = {"index": answer.index, "relevance_score": answer.score} | _role(answer)
            if request.return_documents:
                result["document"] = {"text": answer.text}
            results.append(result)
        return JSONResponse({"id": str(uuid.uuid4()), "results": results})

    async def predict(self, request: schemas.Predict) -> JSONResponse:
        """Every label's probability for each pair, likeliest first."""
        inputs = request.inputs if isinstance(request.inputs, list) else [request.inputs]
        given = [
            each if isinstance(each, tuple) else (each.text, each.text_pair) for each in inputs
        ]
        questions = _checked([pair[0] for pair in given], "The question of inputs[{}]")
        answers = _checked([pair[1] for pair in given], "The answer of inputs[{}]")
        reasons = await self._unreadable(questions, request)
        pairs = zip(questions, answers, reasons, strict=True)
        job = Job([(question, answer) for question, answer, reason in pairs if reason is None])
        values = (await self.batcher.predict(job)).probabilities
        if request.raw_scores:
            values = np.log(values + TINY)

        labels, rows = self.matcher.labels, iter(values.tolist())
        results: list[list[Json]] = []
        for reason in reasons:
            if reason is None:
                ordered = sorted(zip(labels, next(rows), strict=True), key=lambda each: -each[1])
                results.append([{"label": label, "score": score} for label, score in ordered])
            else:
                results.append([schemas.Unscored(reason=reason).model_dump()])
        return JSONResponse(results[0] if isinstance(request.inputs, tuple) else results)

    async def explain(self, request: schemas.Rerank) -> JSONResponse:
        """As /rerank, with each reply's label and the weight of its words."""
        if len(request.texts) > MAX_EXPLAINED:
            raise too_large(f"At most {MAX_EXPLAINED} replies are explained at once.")
        if self.explaining.locked():
            raise busy()
        async with self.explaining:
            ranked = await self._rank(request, request.texts, "texts")
            return await asyncio.to_thread(self._explained, request.query, ranked)

    def _explained(self, question: str, ranked: list[RankedAnswer]) -> JSONResponse:
        results: list[Json] = []
        for answer in ranked:
            words = self.matcher.explain(question, answer.text, check_language=False).words
            peak = max((word.weight for word in words), default=1)
            runs = shade(answer.text, words, peak, 0, len(answer.text))
            result: Json = {"index": answer.index, "score": answer.score, "label": answer.label}
            results.append(result | _role(answer) | {"runs": runs})
        return JSONResponse(results)

    async def _rank(
        self, request: schemas.Thread, given: Sequence[schemas.Text], field: str
    ) -> list[RankedAnswer]:
        self.matcher.check_ranking()
        if request.authors is not None:
            self.matcher.check_threads()
            if len(request.authors) != len(given):
                raise InputError(
                    f"There are {len(request.authors)} authors for {len(given)} replies."
                )
        elif request.asker is not None:
            raise InputError("The asker counts only within a thread: send the authors too.")
        (question,) = _checked([request.query], "query")
        answers = _checked(given, field + "[{}]")
        await self._unreadable([question], request)
        job = Job([(question, answer) for answer in answers], request.asker, request.authors)
        return self.matcher.ranked(answers, await self.batcher.predict(job))

    async def _unreadable(self, questions: list[str], request: schemas.Request) -> list[str | None]:
        """Why each question gets no score, or None. If there is but one, a reason is an error."""
        if sum(map(len, questions)) <= INLINE_QUESTIONS:
            reasons = self.matcher.unreadable(questions, request.check_language)
        else:
            reasons = await asyncio.to_thread(
                self.matcher.unreadable, questions, request.check_language
            )
        if len(set(questions)) == 1 and reasons[0] is not None:
            raise InputError(reasons[0])
        return reasons


def _role(answer: RankedAnswer) -> Json:
    return {} if answer.role is None else {"role": answer.role}


def _checked(given: Sequence[schemas.Text], name: str) -> list[str]:
    """The texts, with null as blank. An error calls a text `name`, with its index for "{}"."""
    texts = [text or "" for text in given]
    for index, text in enumerate(texts):
        if len(text) > MAX_CHARACTERS:
            raise too_large(f"{name.format(index)} has more than {MAX_CHARACTERS:,} characters.")
        if not is_plain_text(text):
            check_text(text, name.format(index))
    return texts
