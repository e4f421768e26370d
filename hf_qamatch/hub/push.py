"""Uploading to the Hugging Face Hub: private unless asked, and only what a model or corpus is."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from httpx2 import TransportError
from huggingface_hub import HfApi
from huggingface_hub.errors import RepositoryNotFoundError
from huggingface_hub.utils import validate_repo_id

from ..backends.checkpoint import GRAPH_FILES, locate
from ..inference.matcher import Matcher
from .card import model_card


def push_model(folder: str | Path, repo: str, public: bool = False, *, anyway: bool = False) -> str:
    """Upload weights, tokenizer, code, graphs and card. Returns the repository's address."""
    if not Path(folder).is_dir():
        raise FileNotFoundError(f"There is no folder {folder}.")
    source = locate(folder)
    matcher = Matcher.from_pretrained(source)
    with tempfile.TemporaryDirectory() as name:
        # Saved afresh, it holds nothing else that lay in the folder, and only our own code.
        matcher.save_pretrained(staged := Path(name))
        (staged / "README.md").write_text(model_card(matcher.model.config, None), "utf-8")
        if (source / "README.md").is_file():
            shutil.copyfile(source / "README.md", staged / "README.md")
        if (source / GRAPH_FILES["pairs"]).is_file():
            from ..backends.export import export

            export(staged)
        return _upload(staged, repo, "model", public, replaced=[*GRAPH_FILES.values()])


def push_dataset(splits: Any, repo: str, public: bool = False) -> str:
    """Upload a `DatasetDict` as Parquet files with a card. Returns the repository's address."""
    from ..data.corpora.parquet import write_parquet_repo

    with tempfile.TemporaryDirectory() as name:
        write_parquet_repo(splits, name)
        return _upload(Path(name), repo, "dataset", public, replaced=[])


def check_destination(repo: str, public: bool, kind: str = "model") -> str:
    """Raise an error if a push would not go as asked. Returns the repository's full name."""
    validate_repo_id(repo)
    with _reaching_the_hub():
        if "/" not in repo:
            repo = f"{HfApi().whoami()['name']}/{repo}"
        try:
            private = HfApi().repo_info(repo, repo_type=kind).private
        except RepositoryNotFoundError:
            return repo
    if not private and not public:
        raise PermissionError(f"{repo} is public. Pass --public to push to it, or choose another.")
    return repo


def _upload(folder: Path, repo: str, kind: str, public: bool, replaced: list[str]) -> str:
    """`replaced` are files of an earlier push that must not outlive it."""
    repo, api = check_destination(repo, public, kind), HfApi()
    with _reaching_the_hub():
        address = api.create_repo(repo, repo_type=kind, private=not public, exist_ok=True)
        check_destination(repo, public, kind)  # It may have been created since.
        api.upload_folder(
            repo_id=repo,
            repo_type=kind,
            folder_path=folder,
            commit_message=f"Upload the {kind}",
            delete_patterns=replaced or None,
        )
    return str(address)


@contextmanager
def _reaching_the_hub() -> Iterator[None]:
    try:
        yield
    except TransportError as error:
        raise ConnectionError(f"Could not reach the Hub: {error}") from error
