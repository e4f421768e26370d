"""The routes."""

import asyncio
import uuid
from pathlib import Path
from typing import Any

import numpy as np
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from numpy.typing import NDArray
from starlette.exceptions import HTTPException

from .. import __version__
from ..explain.shading import shade
from ..inference.matcher import Matcher, RankedAnswer
from ..models.encoding import MAX_CHARACTERS, check_text
from ..models.errors import InputError
from . import schemas
from .batcher import Batcher, BusyError, Job
from .guard import Guard, problem

MAX_PAIRS = 1000
MAX_EXPLAINED = 50
MAX_QUEUE = 20_000  # pairs
TINY = 1e-12  # Keeps logarithms finite.
FOLDER = Path(__file__).parent
PAGE_POLICY = "default-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


class Service:
    """Each public method is a route. Its answer is written directly: FastAPI's encoder is slow."""

    def __init__(self, matcher: Matcher, max_queue: int) -> None:
        self.matcher, self.batcher = matcher, Batcher(matcher, max_queue)
        self.explaining = asyncio.Semaphore(4)

    async def rerank(self, request: schemas.Rerank) -> JSONResponse:
        """Order replies, best first, as text-embeddings-inference does."""
        results: list[dict[str, Any]] = []
        for answer in await self._rank(request.query, request.texts, request):
            score = answer.score
            if request.raw_scores:
                score = float(np.log((score + TINY) / (1 - score + TINY)))
            text = {"text": answer.text} if request.return_text else {}
            results.append({"index": answer.index, "score": score, **text})
        return JSONResponse(results)

    async def cohere_rerank(self, request: schemas.CohereRerank) -> JSONResponse:
        """Order replies, best first, as Cohere does."""
        texts = [each if isinstance(each, str) else each.text for each in request.documents]
        results = [
            {"index": answer.index, "relevance_score": answer.score}
            | ({"document": {"text": answer.text}} if request.return_documents else {})
            for answer in (await self._rank(request.query, texts, request))[: request.top_n]
        ]
        return JSONResponse({"id": str(uuid.uuid4()), "results": results})

    async def predict(self, request: schemas.Predict) -> JSONResponse:
        """Every label's probability for each pair, likeliest first."""
        given = request.inputs if isinstance(request.inputs, list) else [request.inputs]
        pairs = [pair if isinstance(pair, tuple) else (pair.text, pair.text_pair) for pair in given]
        values = await self._predict(Job(pairs))
        labels, values = (
            self.matcher.labels,
            np.log(values + TINY) if request.raw_scores else values,
        )
        results = [
            [{"label": labels[i], "score": float(row[i])} for i in np.argsort(-row, kind="stable")]
            for row in values
        ]
        return JSONResponse(results[0] if isinstance(request.inputs, tuple) else results)

    async def explain(self, request: schemas.Rerank) -> JSONResponse:
        """As /rerank, with each reply's label and the weight of its words."""
        if len(request.texts) > MAX_EXPLAINED:
            raise HTTPException(413, f"At most {MAX_EXPLAINED} replies are explained at once.")
        if self.explaining.locked():
            raise BusyError

        def explained(answer: RankedAnswer) -> dict[str, Any]:
            words = self.matcher.explain(request.query, answer.text).words
            peak = max((word.weight for word in words), default=1)
            runs = shade(answer.text, words, peak, 0, len(answer.text))
            return {
                "index": answer.index,
                "score": answer.score,
                "label": answer.label,
                "runs": runs,
            }

        async with self.explaining:
            ranked = await self._rank(request.query, request.texts, request)
            return JSONResponse(await asyncio.to_thread(lambda: [*map(explained, ranked)]))

    async def _rank(
        self, query: str, texts: list[str], thread: schemas.Thread
    ) -> list[RankedAnswer]:
        self.matcher.check_ranking()
        if thread.authors is not None:
            self.matcher.check_threads()
            if len(thread.authors) != len(texts):
                raise InputError(
                    f"There are {len(thread.authors)} authors for {len(texts)} replies."
                )
        elif thread.asker is not None:
            raise InputError("The asker counts only within a thread: send the authors too.")
        job = Job([(query, text) for text in texts], thread.asker, thread.authors)
        return self.matcher.ranked(texts, await self._predict(job))

    async def _predict(self, job: Job) -> NDArray[np.float32]:
        if len(job.pairs) > MAX_PAIRS:
            raise HTTPException(413, f"A request holds at most {MAX_PAIRS:,} pairs.")
        for text in {text for pair in job.pairs for text in pair}:
            if len(text) > MAX_CHARACTERS:
                raise HTTPException(413, f"A text holds at most {MAX_CHARACTERS:,} characters.")
            check_text(text, "A text")
        self.matcher.check_language([question for question, _ in job.pairs])
        return await self.batcher.predict(job)


def create_app(matcher: Matcher, api_key: str | None = None, max_queue: int = MAX_QUEUE) -> FastAPI:
    app = FastAPI(title="qamatch", version=__version__, redoc_url=None)
    app.add_middleware(Guard, api_key=api_key)
    service = Service(matcher, max_queue)
    predictions = list[schemas.Prediction] | list[list[schemas.Prediction]]
    routes: list[tuple[str, Any, Any]] = [
        ("/rerank", service.rerank, list[schemas.Rank]),
        ("/v1/rerank", service.cohere_rerank, schemas.CohereRanks),
        ("/v2/rerank", service.cohere_rerank, schemas.CohereRanks),
        ("/predict", service.predict, predictions),
        ("/", service.predict, predictions),  # where `InferenceClient` posts
        ("/explain", service.explain, list[schemas.Explained]),
    ]
    problems: dict[Any, Any] = {
        status: {"model": schemas.Problem} for status in (401, 413, 422, 429)
    }
    for path, route, answer in routes:
        app.post(path, response_model=answer, responses=problems)(route)

    @app.get("/health")
    async def health() -> schemas.Health:
        return schemas.Health()

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(FOLDER / "page.html", headers={"Content-Security-Policy": PAGE_POLICY})

    @app.get("/page.js", include_in_schema=False)
    async def script() -> FileResponse:
        return FileResponse(FOLDER / "page.js", media_type="text/javascript")

    for kind in (HTTPException, RequestValidationError, BusyError, ValueError):
        app.add_exception_handler(kind, _explain_refusal)
    return app


async def _explain_refusal(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return problem(422 if error.status_code == 400 else error.status_code, error.detail)
    if isinstance(error, BusyError):
        return problem(429, "Too much is waiting to be scored. Try again in a moment.")
    if isinstance(error, RequestValidationError):  # FastAPI's own answer would repeat the texts.
        first = error.errors()[0]
        return problem(422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}")
    return problem(422, str(error))
