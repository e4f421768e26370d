"""What a request must pass before its body is parsed: its host, its key and its size."""

from collections.abc import Collection
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .limits import MAX_BYTES, MAX_VALUES
from .problems import problem, too_large


class Guard:
    """Only POST routes score anything, so the page, the docs, /info and /health need no key.

    `hosts` are the names by which clients may call the server, besides localhost and addresses;
    None allows any. This keeps out a web page whose own name has been pointed at this machine.
    """

    def __init__(self, app: ASGIApp, api_key: str | None, hosts: Collection[str] | None) -> None:
        self.app = app
        self.key = api_key.encode(errors="surrogateescape") if api_key else None
        self.hosts = None if hosts is None else frozenset(map(host_name, hosts))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = dict(scope["headers"])
        refusal = self._refusal(scope["method"], headers)
        if refusal is not None:
            return await refusal(scope, receive, send)
        announced = int(headers.get(b"content-length", 0))
        return await self.app(scope, _limited(receive, announced), send)

    def _refusal(self, method: str, headers: dict[bytes, bytes]) -> Response | None:
        host = headers.get(b"host", b"localhost")  # Browsers always send it.
        if self.hosts is not None and not _is_known(host, self.hosts):
            advice = "Use localhost, or start the server with --allow-host NAME."
            return problem(421, f"This server does not answer to that host name. {advice}")
        if self.key and method == "POST":
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer":
                return problem(401, "Send the API key as 'Authorization: Bearer KEY'.")
            if not compare_digest(given, self.key):
                return problem(401, "The API key is wrong.")
        return None


def host_name(host: str) -> str:
    """The name in a Host header or a URL, in lower case and without its port; else empty."""
    try:
        return (urlsplit(host if "//" in host else f"//{host}").hostname or "").removesuffix(".")
    except ValueError:
        return ""


@lru_cache(64)
def _is_known(host: bytes, names: frozenset[str]) -> bool:
    name = host_name(host.decode("latin-1"))
    if name in names or name.rpartition(".")[2] == "localhost":
        return True
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


def _limited(receive: Receive, announced: int) -> Receive:
    """Gives the body in one piece, or refuses it as soon as it is known to be too large."""

    async def receive_whole() -> Message:
        pieces: list[bytes] = []
        size = 0
        while max(size, announced) <= MAX_BYTES:
            message = await receive()
            if message["type"] != "http.request":
                return message
            pieces.append(message.get("body", b""))
            size += len(pieces[-1])
            if size <= MAX_BYTES and not message.get("more_body"):
                body = b"".join(pieces)
                if _has_too_many_values(body):
                    raise too_large(f"A request holds at most {MAX_VALUES:,} JSON values.")
                return {"type": "http.request", "body": body}
        raise too_large(f"A request holds at most {MAX_BYTES:,} bytes.")

    return receive_whole


def _has_too_many_values(body: bytes) -> bool:
    """Counted without parsing, which would build millions of objects while all requests wait.

    Every value but the outermost follows a comma or an opening bracket that is not in a string.
    """
    if len(body) <= MAX_VALUES:
        return False
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    if unescaped.count(b'"') > 4 * MAX_VALUES:  # A value has at most a key and a string.
        return True
    structure = b"".join(unescaped.split(b'"')[::2])
    return sum(map(structure.count, (b",", b"[", b"{"))) > MAX_VALUES
