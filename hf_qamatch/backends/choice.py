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
    graphs = None
    if backend != "torch" and str(device) == "cpu":
        may_fall_back = backend == "auto" and find_spec("torch")
        graphs = graphs_if_current(folder) if may_fall_back else OnnxModel(Snapshot.of(folder))
    if graphs is not None:
        return graphs, graphs.tokenizer

    from .torch_backend import load

    return load(folder, device)


def graphs_if_current(folder: Path) -> OnnxModel | None:
    """If it is the checkpoint itself that is damaged, loading it in torch will say so."""
    try:
        has_graphs = (folder / GRAPH_FILES["pairs"]).is_file()
        return OnnxModel(Snapshot.of(folder)) if has_graphs else None
    except (InputError, OSError):
        return None
