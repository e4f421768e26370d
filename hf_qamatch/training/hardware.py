"""The one device that a process trains on, and what that device can do."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
from transformers import TrainingArguments

from ..models.errors import InputError


def choose_device(name: str | torch.device | None) -> torch.device:
    """The named device, or by default an accelerator if there is one."""
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        torch.empty(1, device=name)
    except (AssertionError, ImportError, RuntimeError) as error:  # It depends on the device.
        reason = str(error).partition("\n")[0]
        raise InputError(f"Cannot use the device {str(name)!r}: {reason:.200}") from error
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@contextmanager
def repeatable(device: torch.device) -> Iterator[None]:
    """For a while, CUDA adds gradients up in a fixed order, so that a seed fixes the weights.

    By default, those of a row that was looked up twice are added in whatever order they come.
    """
    if device.type == "cuda":  # torch.nn.GRU's manual asks for this. It is read on first use.
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:2")
    settings: Any = torch.utils.deterministic
    mode, fills = torch.get_deterministic_debug_mode(), settings.fill_uninitialized_memory
    if device.type != "cuda" or mode:
        yield
        return
    torch.set_deterministic_debug_mode("warn")  # An op with no fixed order must not end a run.
    settings.fill_uninitialized_memory = False  # It would cost a launch for each new tensor.
    try:
        with warnings.catch_warnings():
            # Each item is in one segment, so the gradients of the segments' maxima never meet.
            warnings.filterwarnings("ignore", "embedding_bag_backward_cuda_max")
            yield
    finally:
        torch.set_deterministic_debug_mode(mode)
        settings.fill_uninitialized_memory = fills


@dataclass
class OneDeviceArguments(TrainingArguments):
    """Left alone, `Trainer` would wrap a model in `DataParallel` over every GPU that it sees."""

    chosen_device: str = "cpu"

    def __post_init__(self) -> None:
        chosen = torch.device(self.chosen_device)
        # Without this, processes on a CPU would each train a copy of their own.
        self.use_cpu = chosen.type == "cpu"
        super().__post_init__()
        if chosen.index is not None and not self.use_cpu and self.world_size == 1:
            torch.accelerator.set_device_index(chosen.index)
            self.distributed_state.device = chosen  # Accelerate shares this state.

    @property
    def device(self) -> torch.device:
        """Under a launcher, each process has the device that the launcher gave it."""
        usual, chosen = super().device, torch.device(self.chosen_device)
        is_alone = self.distributed_state.num_processes == 1
        return chosen if is_alone and chosen.index is not None else usual

    @property
    def n_gpu(self) -> int:
        return min(super().n_gpu, 1)
