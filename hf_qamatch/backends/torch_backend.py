"""Opening and saving a checkpoint with torch."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from threading import Lock
from weakref import WeakKeyDictionary

from ..extras import advising

with advising():
    import torch
    from transformers import PreTrainedTokenizerFast
    from transformers.utils.logging import set_tqdm_hook

from ..architectures import ARCHITECTURES
from ..models.errors import InputError
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from .checkpoint import Snapshot, blaming, read_config, read_languages
from .onnx_backend import OnnxModel

Loaded = tuple[QAMatchPreTrainedModel, PreTrainedTokenizerFast]

_reopened: WeakKeyDictionary[OnnxModel, Loaded] = WeakKeyDictionary()
_reopening = Lock()


def load(folder: Path, device: str | torch.device = "cpu") -> Loaded:
    with blaming(folder), no_progress_bar():
        kind = read_config(folder).get("model_type")
        if kind not in ARCHITECTURES:
            raise InputError(f"{folder} holds a {kind} model, not one of {list(ARCHITECTURES)}.")
        model, loading = ARCHITECTURES[kind].from_pretrained(
            folder, dtype=torch.float32, output_loading_info=True
        )
        model.config.languages = read_languages(folder)
        tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
    # transformers would fill missing weights at random, and the scores would mean nothing.
    odd = sorted({*loading["missing_keys"], *loading["unexpected_keys"]})
    if odd:
        raise InputError(f"The weights in {folder} do not fit its config: {', '.join(odd)}.")
    if len(tokenizer) > model.config.vocab_size:
        raise InputError(f"The tokenizer in {folder} has more tokens than its model.")
    try:
        torch.nn.Module.to(model, device)
    except (AssertionError, RuntimeError) as error:
        raise InputError(f"Cannot use the device {device!r}: {error}") from error
    return model, tokenizer


def load_snapshot(checkpoint: Snapshot, device: str = "cpu") -> Loaded:
    with checkpoint.on_disk() as scratch:
        model, tokenizer = load(scratch, device)
    # Other libraries look there for the checkpoint's files.
    name = str(checkpoint.folder)
    model.name_or_path = model.config.name_or_path = tokenizer.name_or_path = name
    return model, tokenizer


def reopened(graphs: OnnxModel) -> Loaded:
    """The model that the graphs were exported from. They give only logits, and cannot be saved."""
    with _reopening:
        if graphs not in _reopened:
            _reopened[graphs] = load_snapshot(graphs.checkpoint)
        return _reopened[graphs]


def save(model: QAMatchPreTrainedModel, tokenizer: PreTrainedTokenizerFast, folder: Path) -> None:
    """Write a checkpoint with its positive label in column 1, which other libraries rank by."""
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Choose a folder for the checkpoint.")
    labels, positive = model.settings.labels, model.settings.positive_label
    if positive is not None and labels[1] != positive:
        order = sorted((label for label in labels if label != positive), key=str.casefold)
        order.insert(1, positive)
        model = deepcopy(model)
        model.reorder_labels(order)
    with no_progress_bar():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)


@contextmanager
def no_progress_bar() -> Iterator[None]:
    """These weights load and save in milliseconds."""
    earlier = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        set_tqdm_hook(earlier)
