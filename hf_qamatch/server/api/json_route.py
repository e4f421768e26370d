"""From a request's bytes to an endpoint's argument, and from its result to bytes."""

import json
import re
from collections.abc import Callable, Coroutine
from typing import get_type_hints

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json
from starlette.requests import ClientDisconnect

from ...models.errors import InputError
from .schemas import SHAPES

JSON_TYPE = re.compile(r"application/(.+\+)?json\s*(;|$)", re.IGNORECASE)
HALF_CHARACTER = re.compile("[\ud800-\udfff]")


class JsonRoute(APIRoute):
    """For an endpoint that takes the body as `request`, and returns plain lists and dicts.

    FastAPI still describes it, but its dependency solver and encoder, which are slow, never run.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[None, None, Response]]:
        adapter = TypeAdapter(get_type_hints(self.endpoint, include_extras=True)["request"])

        async def handle(request: Request) -> Response:
            try:
                body = adapter.validate_python(await _json_of(request))
            except ValidationError as error:
                problems = [
                    {**each, "loc": ("body", *(part for part in each["loc"] if part not in SHAPES))}
                    for each in error.errors()
                ]
                raise RequestValidationError(problems) from None
            answer = to_json(await self.endpoint(body), inf_nan_mode="null")
            return Response(answer, media_type="application/json")

        return handle


async def _json_of(request: Request) -> object:
    try:
        body = await request.body()
    except ClientDisconnect:
        raise InputError("The body did not arrive whole.") from None
    # Another site's page cannot send this type unasked.
    if not JSON_TYPE.match(request.headers.get("content-type", "")):
        raise InputError("Send the body as JSON, with 'Content-Type: application/json'.")
    try:
        return from_json(body)
    except ValueError:
        return _mended(body)


def _mended(body: bytes) -> object:
    """JavaScript may cut a text within an emoji. The half becomes U+FFFD, as in a browser."""
    try:
        unescaped = json.dumps(json.loads(body), ensure_ascii=False)
        return from_json(HALF_CHARACTER.sub("\ufffd", unescaped))
    except json.JSONDecodeError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None
    except UnicodeDecodeError as error:
        raise InputError(f"The body is not valid UTF-8 at byte {error.start}.") from None
    except (RecursionError, ValueError):
        raise InputError("The body is nested too deeply, or has too long a number.") from None
