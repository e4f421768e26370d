"""Finding a checkpoint's folder. The code in it is never run: loaders use the installed classes."""

import os
from pathlib import Path

BUNDLED = Path(__file__).parents[1] / "pretrained" / "bgmn-semeval"
FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
GRAPH_FILES = {name: f"onnx/{name}.onnx" for name in ("pairs", "threads")}  # from `qamatch export`


def locate(name: str | os.PathLike[str] | None, revision: str | None = None) -> Path:
    """The folder of the bundled model, of a local checkpoint, or of one fetched from the Hub."""
    folder = BUNDLED if name is None else Path(name)
    if not folder.is_dir():
        folder = _download(str(name), revision)
    if missing := [file for file in FILES if not (folder / file).is_file()]:
        raise FileNotFoundError(f"{name} is not a whole checkpoint: it lacks {', '.join(missing)}.")
    return folder


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    try:
        wanted = [*FILES, *GRAPH_FILES.values()]
        return Path(snapshot_download(name, revision=revision, allow_patterns=wanted))
    except (OSError, HfHubHTTPError, HFValidationError) as error:
        raise FileNotFoundError(
            f"{name} is neither a folder nor a model that could be fetched from the Hub "
            f"({type(error).__name__})."
        ) from error
