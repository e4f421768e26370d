"""A GPU that nobody asked for. It is started only for work that makes up for starting it."""

import logging
import os
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from ..models.errors import InputError
from .onnx_backend import OnnxModel

if TYPE_CHECKING:
    from ..models.modeling_qamatch import QAMatchPreTrainedModel

DRIVER = Path("/dev/nvidiactl")  # Asking torch would take seconds.
DEVICE = "cuda"
MOST_CORES = 4  # A GPU has not been measured to be faster than more.
LARGE = 100_000  # tokens of a batch
WORTH_STARTING = 5_000_000  # Tokens a core, which take it twenty seconds.

logger = logging.getLogger(__name__)


class SpareGpu:
    def __init__(self, graphs: OnnxModel) -> None:
        self.graphs, self.lock, self.process = graphs, Lock(), os.getpid()
        self.tokens = 0  # of the large batches so far
        self.model: QAMatchPreTrainedModel | None = None
        self.was_tried = False

    @classmethod
    def beside(cls, graphs: OnnxModel) -> "SpareGpu | None":
        is_visible = DRIVER.exists() and os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1")
        is_wanted = is_visible and graphs.workers <= MOST_CORES
        return cls(graphs) if is_wanted and find_spec("torch") else None

    def model_for(self, tokens: int) -> "QAMatchPreTrainedModel | None":
        """The model on the GPU, if a batch of so many tokens should go there."""
        if tokens < LARGE or self.process != os.getpid():  # CUDA does not survive a fork.
            return None
        with self.lock:
            self.tokens += tokens
            if not self.was_tried and self.tokens >= WORTH_STARTING * self.graphs.workers:
                self.was_tried = True
                self._start()
            return self.model

    def give_up(self, error: Exception) -> None:
        logger.info("Scoring on the CPU, as the GPU cannot be used: %s", error)
        self.model = None

    def _start(self) -> None:
        from .torch_backend import load_snapshot

        try:
            self.model, _ = load_snapshot(self.graphs.checkpoint, DEVICE)
        except (InputError, OSError) as error:
            self.give_up(error)
