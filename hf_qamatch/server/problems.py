"""Refusals, all in one shape. They never repeat the request's texts."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ..models.errors import InputError

KINDS = {401: "unauthorized", 413: "validation", 422: "validation", 429: "overloaded"}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


class ForeignQuestion(InputError):
    """A client can tell it from other refusals, and offer to skip the check."""


def too_large(message: str) -> HTTPException:
    return HTTPException(413, message)


def busy() -> HTTPException:
    return HTTPException(429, "Too much is waiting to be scored. Try again in a moment.")


def problem(status: int, message: str, kind: str | None = None) -> JSONResponse:
    message = message.encode(errors="replace").decode()
    body = {
        "error": message,
        "error_type": kind or KINDS.get(status, "request"),
        "message": message,
    }
    return JSONResponse(body, status, HEADERS.get(status))


def add_handlers(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        return problem(422 if error.status_code == 400 else error.status_code, error.detail)

    @app.exception_handler(RequestValidationError)
    async def misshapen(request: Request, error: RequestValidationError) -> JSONResponse:
        # Each alternative of a union fails. The one that got furthest is the one that was meant.
        meant = max(error.errors(), key=lambda each: len(each["loc"]))
        return problem(422, f"{_place(meant['loc'])}: {meant['msg']}")

    @app.exception_handler(InputError)
    async def unusable(request: Request, error: InputError) -> JSONResponse:
        return problem(422, str(error), "language" if isinstance(error, ForeignQuestion) else None)

    @app.exception_handler(Exception)  # Starlette raises it again, so that it is logged.
    async def failed(request: Request, error: Exception) -> JSONResponse:
        return problem(500, "The server failed, through no fault of the request. See its log.")


def _place(location: tuple[str | int, ...]) -> str:
    """("body", "texts", 3) is texts[3]. The names of a union's alternatives are left out."""
    if len(location) < 2 or isinstance(location[1], int):
        return "body"
    _, field, *inner = location
    indices = [f"[{part}]" for part in inner if isinstance(part, int)]
    key = f".{inner[-1]}" if inner and inner[-1] in ("text", "text_pair") else ""
    return f"{field}{''.join(indices)}{key}"
