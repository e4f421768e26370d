"""Opening a checkpoint with the installed classes. The code in its folder is never run."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from safetensors import SafetensorError
from transformers import PreTrainedTokenizerFast
from transformers.utils.logging import set_tqdm_hook

from ..architectures import ARCHITECTURES
from ..models.modeling_qamatch import QAMatchPreTrainedModel

BUNDLED = Path(__file__).parents[1] / "pretrained" / "bgmn-semeval"
FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


def locate(name: str | os.PathLike[str] | None, revision: str | None = None) -> Path:
    """The folder of the bundled model, of a local checkpoint, or of one fetched from the Hub."""
    folder = BUNDLED if name is None else Path(name)
    if not folder.is_dir():
        try:
            folder = Path(snapshot_download(str(name), revision=revision, allow_patterns=FILES))
        except (OSError, HfHubHTTPError, HFValidationError) as error:
            raise FileNotFoundError(
                f"{name} is neither a folder nor a model that could be fetched from the Hub "
                f"({type(error).__name__})."
            ) from error
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise FileNotFoundError(f"{name} is not a whole checkpoint: it lacks {', '.join(missing)}.")
    return folder


def load(folder: Path) -> tuple[QAMatchPreTrainedModel, PreTrainedTokenizerFast]:
    try:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if kind not in ARCHITECTURES:
            raise ValueError(f"{folder} holds a {kind} model, not one of {list(ARCHITECTURES)}.")
        with _no_progress_bar():
            model_class: Any = ARCHITECTURES[kind]
            model, loading = model_class.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True
            )
        tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    except (json.JSONDecodeError, SafetensorError, RuntimeError) as error:
        raise ValueError(f"The checkpoint {folder} is damaged: {error}") from error
    # transformers would fill missing weights at random, and the scores would mean nothing.
    if odd := sorted({*loading["missing_keys"], *loading["unexpected_keys"]}):
        raise ValueError(f"The weights in {folder} do not fit its config: {', '.join(odd)}.")
    return model, tokenizer


@contextmanager
def _no_progress_bar() -> Iterator[None]:
    """These weights load in milliseconds."""
    earlier = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(earlier)
