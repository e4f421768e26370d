"""The entry point: results go to stdout, and everything else to stderr."""

import logging
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from .arguments import parse


def main(arguments: Sequence[str] | None = None) -> int:
    args = parse(sys.argv[1:] if arguments is None else arguments)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("hf_qamatch").setLevel(logging.INFO)
    # Borrowing an encoder's word table leaves its other weights unused, which needs no warning.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("TORCH_CPP_LOG_LEVEL", "ERROR")  # The ONNX exporter warns about nothing.
    module, function = args.handler.split(":")
    with warnings.catch_warnings():
        warnings.showwarning = _show_warning
        try:
            getattr(import_module(f".{module}", __package__), function)(args)
        except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (ImportError, MemoryError, OSError, TypeError, ValueError) as error:
            if os.environ.get("QAMATCH_TRACEBACK"):
                raise
            print(
                f"qamatch: error: {' '.join((str(error) or repr(error)).split())}", file=sys.stderr
            )
            return 1
        except KeyboardInterrupt:
            return 130
    return 0


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"qamatch: {message}", file=sys.stderr)
