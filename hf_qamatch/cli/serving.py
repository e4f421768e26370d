"""serve."""

import gc
import os
import socket
import sys
import warnings
from argparse import Namespace
from importlib.util import find_spec

from ..models.encoding import TruncationWarning
from ..models.errors import InputError
from .inputs import matcher_of


def serve(args: Namespace) -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise ImportError('Serving needs the extra: pip install ".[serve]"')
    import uvicorn

    from ..server.app import MAX_QUEUE, create_app

    api_key = os.environ.get("QAMATCH_API_KEY") if args.api_key is None else args.api_key
    if api_key == "":  # An unset variable in a script must not open the server to everyone.
        raise InputError("The API key is empty.")
    if not 0 <= args.port < 2**16:
        raise InputError(f"There is no port {args.port}.")
    app = create_app(matcher_of(args), api_key, args.max_queue or MAX_QUEUE)
    warnings.filterwarnings("ignore", category=TruncationWarning)
    gc.freeze()  # The libraries' objects would make every full collection a long pause.
    family = socket.AF_INET6 if ":" in args.host else socket.AF_INET
    with socket.create_server((args.host, args.port), family=family, backlog=2048) as listener:
        host = f"[{args.host}]" if ":" in args.host else args.host
        print(f"Serving on http://{host}:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
        # There is no access log: a query string could hold users' text.
        config = uvicorn.Config(
            app, access_log=False, log_level="warning", timeout_graceful_shutdown=30
        )
        uvicorn.Server(config).run([listener])
