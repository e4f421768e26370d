"""push and export."""

import shutil
import sys
from argparse import Namespace
from pathlib import Path

from ..backends.checkpoint import locate
from ..inference.matcher import Matcher
from ..models.errors import InputError


def push(args: Namespace) -> None:
    from ..hub.push import push_dataset, push_model

    if args.corpus is None:
        tell_pushed(push_model(args.folder, args.repo, args.public))
    else:
        from ..data.corpora import load_corpus

        tell_pushed(push_dataset(load_corpus(args.corpus, args.folder), args.repo, args.public))


def tell_pushed(address: str) -> None:
    print(f"Pushed to {address}", file=sys.stderr)


def export(args: Namespace) -> None:
    name = args.folder or args.model
    source, folder = locate(name), args.output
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
