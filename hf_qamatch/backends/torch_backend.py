"""Opening a checkpoint with torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedTokenizerFast
from transformers.utils.logging import set_tqdm_hook

from ..architectures import ARCHITECTURES
from ..models.errors import InputError
from ..models.modeling_qamatch import QAMatchPreTrainedModel


def load(
    folder: Path, device: str | torch.device = "cpu"
) -> tuple[QAMatchPreTrainedModel, PreTrainedTokenizerFast]:
    try:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if kind not in ARCHITECTURES:
            raise InputError(f"it holds a {kind} model, not one of {list(ARCHITECTURES)}")
        with no_progress_bar():
            model_class: Any = ARCHITECTURES[kind]
            model, loading = model_class.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True
            )
        tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    except Exception as error:  # tokenizers raises nothing narrower.
        raise InputError(f"The checkpoint {folder} is damaged, or not ours: {error}") from error
    # transformers would fill missing weights at random, and the scores would mean nothing.
    if odd := sorted({*loading["missing_keys"], *loading["unexpected_keys"]}):
        raise InputError(f"The weights in {folder} do not fit its config: {', '.join(odd)}.")
    if len(tokenizer) > model.config.vocab_size:
        raise InputError(f"The tokenizer in {folder} has more tokens than its model.")
    try:
        torch.nn.Module.to(model, device)
    except (AssertionError, RuntimeError) as error:
        raise InputError(f"Cannot use the device {device!r}: {error}") from error
    return model, tokenizer


@contextmanager
def no_progress_bar() -> Iterator[None]:
    """These weights load and save in milliseconds."""
    earlier = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(earlier)
