"""The routes."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse

from .. import __version__
from ..inference.matcher import Matcher
from .api import schemas
from .api.service import Service
from .guard import Guard
from .limits import MAX_QUEUE
from .problems import add_handlers

FOLDER = Path(__file__).parent
PAGE_POLICY = "default-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


def create_app(
    matcher: Matcher,
    api_key: str | None = None,
    max_queue: int = MAX_QUEUE,
    hosts: Collection[str] | None = None,
) -> FastAPI:
    """`hosts` are the names that it answers to, besides localhost and addresses; None is any."""
    app = FastAPI(title="qamatch", version=__version__, redoc_url=None)
    app.add_middleware(Guard, api_key=api_key, hosts=hosts)
    add_handlers(app)

    service = Service(matcher, max_queue)
    post = partial(
        app.post, responses={status: {"model": schemas.Problem} for status in (401, 413, 422, 429)}
    )
    predictions = list[schemas.Prediction] | list[list[schemas.Prediction | schemas.Unscored]]
    post("/rerank", response_model=list[schemas.Rank])(service.rerank)
    for path in ("/v1/rerank", "/v2/rerank"):
        post(path, response_model=schemas.CohereRanks)(service.cohere_rerank)
    for path in ("/predict", "/"):  # `InferenceClient` posts to the second.
        post(path, response_model=predictions)(service.predict)
    post("/explain", response_model=list[schemas.Explained])(service.explain)

    @app.get("/health")
    async def health() -> schemas.Health:
        return schemas.Health()

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(FOLDER / "page.html", headers={"Content-Security-Policy": PAGE_POLICY})

    @app.get("/page.js", include_in_schema=False)
    async def script() -> FileResponse:
        return FileResponse(FOLDER / "page.js", media_type="text/javascript")

    return app
