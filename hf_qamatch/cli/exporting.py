"""export."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..backends.checkpoint import locate
from ..inference.matcher import Matcher
from ..models.errors import InputError
from .options import Model, Revision


def export(
    *,
    in_place: Annotated[
        str | None, Argument(metavar="DIR", help="A checkpoint, which is changed in place.")
    ] = None,
    model: Model = None,
    revision: Revision = None,
    output: Annotated[Path | None, Option(metavar="DIR", help="A new folder for a copy.")] = None,
) -> None:
    name = in_place or model
    source, folder = locate(name, revision), output
    if folder is None:
        if name is None or not Path(name).is_dir():
            raise InputError("Name a checkpoint's folder, or an --output folder for a copy.")
        folder = source
    elif not (folder.exists() and folder.samefile(source)):
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise FileExistsError(f"{folder} already exists and is not empty. Choose a new folder.")
        Matcher.from_pretrained(source).save_pretrained(folder)
        for about in filter(Path.is_file, (source / "README.md", source / "training.json")):
            shutil.copyfile(about, folder / about.name)

    from ..backends.export import export as add_graphs

    add_graphs(folder)
    print(f"{folder} now runs with --backend onnx.", file=sys.stderr)
