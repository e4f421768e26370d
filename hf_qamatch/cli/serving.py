"""serve."""

import gc
import os
import socket
import sys
import warnings
from importlib.util import find_spec
from typing import Annotated

from typer import Option

from ..models.encoding import TruncationWarning
from ..models.errors import InputError
from .loading import matcher_of
from .options import ModelOptions


def serve(
    *,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes a free one.")] = 8000,
    api_key: Annotated[
        str | None, Option(metavar="KEY", help="Default: $QAMATCH_API_KEY, or none.")
    ] = None,
    max_queue: Annotated[
        int | None, Option(metavar="PAIRS", help="Past it, requests get 429.")
    ] = None,
    model: ModelOptions,
) -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError('Serving needs the extra: pip install ".[serve]"')
    import uvicorn

    from ..server.app import MAX_QUEUE, create_app

    api_key = os.environ.get("QAMATCH_API_KEY") if api_key is None else api_key
    if api_key == "":  # An unset variable in a script must not open the server to everyone.
        raise InputError("The API key is empty.")
    if not 0 <= port < 2**16:
        raise InputError(f"There is no port {port}.")
    app = create_app(matcher_of(model), api_key, max_queue or MAX_QUEUE)
    warnings.filterwarnings("ignore", category=TruncationWarning)
    gc.freeze()  # The libraries' objects would make every full collection a long pause.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.create_server((host, port), family=family, backlog=2048) as listener:
        address = f"[{host}]" if ":" in host else host
        print(
            f"Serving on http://{address}:{listener.getsockname()[1]}", file=sys.stderr, flush=True
        )
        # There is no access log: a query string could hold users' text.
        config = uvicorn.Config(
            app, access_log=False, log_level="warning", timeout_graceful_shutdown=30
        )
        uvicorn.Server(config).run([listener])
