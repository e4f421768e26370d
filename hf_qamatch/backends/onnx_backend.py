"""Running a checkpoint's exported graphs with ONNX Runtime. Nothing here imports torch."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from types import ModuleType

import numpy as np
from safetensors.numpy import load
from tokenizers import Tokenizer

from ..models.batching import TABLE_KEY, Ints, PairBatch
from ..models.errors import InputError
from ..models.integrity import CHECKSUM, WEIGHTS_FILE, checksum, verify
from ..models.planning import Floats, Plan, outputs_of
from ..models.settings import FORMAT_VERSION, Settings, check_format
from ..models.threads import Threads
from ..models.tokenizing import backend_of
from .checkpoint import GRAPH_FILES, Snapshot, blaming, languages_in

GRAPH_VERSION = 1  # Raise it when the graphs' inputs or outputs change.
MAX_WORKERS = 8
DIGITS = 8  # of the checksum that a graph's file ends with


def fingerprint(checkpoint: Snapshot) -> str:
    """Tells the checkpoint that a graph was exported from. Graphs hold a copy of its weights."""
    digest = hashlib.sha256(checkpoint.files[WEIGHTS_FILE])
    digest.update(json.dumps([GRAPH_VERSION, checkpoint.config], sort_keys=True).encode())
    return digest.hexdigest()


def runtime() -> ModuleType:
    """ONNX Runtime, with its telemetry off unless the user has set that variable."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    return onnxruntime


def usable_cores() -> int:
    """What OMP_NUM_THREADS asks for at its outermost level, or the cores that we may run on."""
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_WORKERS)


class Graph:
    def __init__(self, content: bytes) -> None:
        onnxruntime = runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Its ops are too small to share; chunks run side by side.
        options.enable_mem_pattern = False  # No two calls have the same shapes.
        self.session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        self.inputs = [each.name for each in self.session.get_inputs()]

    def __call__(self, arrays: Mapping[str, object]) -> Floats:
        """Each input is the array of that name."""
        return self.session.run(None, {name: arrays[name] for name in self.inputs})[0]


class OnnxModel:
    """The `Backend` of an exported checkpoint."""

    chunk_tokens = 2048  # The graphs pad, so they do best on few texts of like length.

    def __init__(self, checkpoint: Snapshot) -> None:
        self.checkpoint, files, folder = checkpoint, checkpoint.files, checkpoint.folder
        self.workers = usable_cores()
        with blaming(folder):
            config = checkpoint.config
            check_format(config["format_version"])
            self.settings = Settings.of(config | {"languages": languages_in(config)})
            self.table = load(files[WEIGHTS_FILE])[TABLE_KEY].astype(np.float32)
            self.tokenizer = backend_of(Tokenizer.from_buffer(files["tokenizer.json"]))
            json.loads(files["tokenizer_config.json"])  # Only transformers reads it, later.
        if self.tokenizer.get_vocab_size() > len(self.table):
            raise InputError(f"The tokenizer in {folder} has more tokens than its model.")
        # Any later export has verified the weights.
        if config["format_version"] < FORMAT_VERSION:
            _verify(checkpoint)
        source = fingerprint(checkpoint)
        self.pairs = _open_graph(checkpoint, "pairs", source)
        if self.settings.thread_size:
            self.threads = _open_graph(checkpoint, "threads", source)

    def __reduce__(self) -> tuple[type["OnnxModel"], tuple[Snapshot]]:
        return OnnxModel, (self.checkpoint,)

    def worker_count(self) -> int:
        return self.workers

    def side_by_side(self, work: Callable[[Ints], Floats], chunks: Sequence[Ints]) -> Floats:
        with ThreadPoolExecutor(self.workers) as pool:
            return np.concatenate(list(pool.map(work, chunks)))

    def classify_plan(self, plan: Plan) -> Floats:
        return self.pairs(vars(plan) | {"table": self.table})

    def correct(self, summaries: Floats, threads: Threads) -> Floats:
        return self.threads(vars(threads) | {"summaries": summaries})

    def infer(self, batch: PairBatch) -> Floats:
        return outputs_of(self, batch)


def _verify(checkpoint: Snapshot) -> None:
    verify(checkpoint.folder / WEIGHTS_FILE, checkpoint.files[WEIGHTS_FILE])


def _open_graph(checkpoint: Snapshot, name: str, source: str) -> Graph:
    folder, content = checkpoint.folder, checkpoint.files.get(GRAPH_FILES[name])
    path, advice = folder / GRAPH_FILES[name], f"Run: qamatch export {folder}"
    if content is None:
        raise FileNotFoundError(f"The checkpoint has no ONNX graph. {advice}")
    try:
        graph = Graph(content)
    except Exception as error:  # ONNX Runtime raises nothing narrower.
        raise InputError(f"{path} is damaged. {advice}") from error
    if CHECKSUM in graph.metadata and graph.metadata[CHECKSUM] != checksum(content[:-DIGITS]):
        raise InputError(f"{path} is damaged. {advice}")
    if graph.metadata.get("source") != source:
        _verify(checkpoint)  # Exporting again would not mend damaged weights.
        raise InputError(f"The checkpoint has changed since it was exported. {advice}")
    return graph
