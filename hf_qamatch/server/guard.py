"""What a request must pass before its body is parsed: the key, and the limit on its size."""

from hmac import compare_digest

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BYTES = 10_000_000
KINDS = {401: "unauthorized", 413: "validation", 422: "validation", 429: "overloaded"}


def problem(status: int, message: str) -> JSONResponse:
    message = message.encode(errors="replace").decode()
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}.get(status)
    body = {"error": message, "error_type": KINDS.get(status, "request"), "message": message}
    return JSONResponse(body, status, headers)


class Guard:
    """Only POST routes score anything, so the page, the docs and /health need no key."""

    def __init__(self, app: ASGIApp, api_key: str | None) -> None:
        self.app, self.key = app, api_key and api_key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self.app(scope, receive, send)
        headers = dict(scope["headers"])
        scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
        if self.key and not (scheme.lower() == b"bearer" and compare_digest(given, self.key)):
            refusal = problem(401, "Send the API key as 'Authorization: Bearer KEY'.")
            return await refusal(scope, receive, send)
        announced, received = int(headers.get(b"content-length", 0)), 0

        async def limited() -> Message:
            nonlocal received
            if announced <= MAX_BYTES:
                message = await receive()
                if (received := received + len(message.get("body", b""))) <= MAX_BYTES:
                    return message
            raise HTTPException(413, f"A request holds at most {MAX_BYTES:,} bytes.")

        return await self.app(scope, limited, send)
