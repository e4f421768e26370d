"""Which backend runs a checkpoint."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ..models.errors import InputError
from ..models.planning import Backend, Floats
from ..models.tokenizing import AnyTokenizer
from .checkpoint import GRAPH_FILES, Snapshot
from .onnx_backend import OnnxModel

if TYPE_CHECKING:
    import torch

AnyBackend: TypeAlias = "Backend[Floats] | Backend[torch.Tensor]"


def check_choice(backend: str, device: "str | torch.device") -> None:
    if backend not in ("auto", "torch", "onnx"):
        raise InputError(f"The backend must be 'auto', 'torch' or 'onnx', not {backend!r}.")
    if backend == "onnx" and str(device) != "cpu":
        raise InputError("The ONNX backend runs on the CPU only.")


def open_backend(
    folder: Path, backend: str, device: "str | torch.device"
) -> tuple[AnyBackend, AnyTokenizer]:
    """For "auto", the graphs on a CPU; and torch elsewhere, or if they are missing or stale."""
    suits_graphs = backend == "auto" and str(device) == "cpu"
    must_be_graphs = backend == "onnx" or (suits_graphs and not find_spec("torch"))
    if must_be_graphs or (suits_graphs and (folder / GRAPH_FILES["pairs"]).is_file()):
        try:
            model = OnnxModel(Snapshot.of(folder))
            return model, model.tokenizer
        except (InputError, OSError):
            if must_be_graphs:
                raise
    from .torch_backend import load

    return load(folder, device)
