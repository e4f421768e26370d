"""Whether a push would go as asked. Nothing here creates or changes a repository."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Literal

from httpx2 import TransportError
from huggingface_hub import HfApi
from huggingface_hub.errors import (
    HfHubHTTPError,
    HFValidationError,
    LocalTokenNotFoundError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
)
from huggingface_hub.utils import validate_repo_id

from ..models.errors import InputError
from .account import Account

Kind = Literal["model", "dataset"]
WRITE_TOKEN = (
    "Check the name, or make a token that may write there at "
    "https://huggingface.co/settings/tokens and give it to `hf auth login` or HF_TOKEN."
)


def check_destination(repo: str, public: bool, kind: Kind = "model") -> str:
    """Raise an error if a push would not go as asked. Returns the repository's full name."""
    try:
        validate_repo_id(repo)
    except HFValidationError as error:
        raise InputError(str(error)) from None
    api = HfApi()
    with reaching_the_hub(repo):
        account = Account.model_validate(api.whoami())
        if "/" not in repo:
            repo = f"{account.name}/{repo}"
        try:
            private = check_visibility(repo, public, kind)
        except RepositoryNotFoundError:
            owner = repo.partition("/")[0]
            if not account.may_create_in(owner):
                raise InputError(
                    f"The token of {account.name} cannot create {repo}. {WRITE_TOKEN}"
                ) from None
            return repo
        api.auth_check(repo, repo_type=kind, write=True)
    if private and public:
        warnings.warn(
            f"{repo} is private, and stays so: --public does not publish an existing repository. "
            "Its settings on the Hub do.",
            stacklevel=1,
        )
    return repo


def check_visibility(repo: str, public: bool, kind: Kind) -> bool:
    """Refuse a public repository, unless that is allowed. Returns whether it is private."""
    private = bool(HfApi().repo_info(repo, repo_type=kind).private)
    if not private and not public:
        raise InputError(f"{repo} is public. Pass --public to push to it, or choose another.")
    return private


@contextmanager
def reaching_the_hub(repo: str) -> Iterator[None]:
    """Turns the client's errors into advice for someone who is pushing to `repo`."""
    try:
        yield
    except LocalTokenNotFoundError as error:
        raise InputError(
            "You are not logged in to the Hub. Run `hf auth login`, or set HF_TOKEN."
        ) from error
    except OfflineModeIsEnabled as error:
        raise InputError("A push needs the Hub, but HF_HUB_OFFLINE is set. Unset it.") from error
    except TransportError as error:
        raise ConnectionError(
            f"Could not reach the Hub ({error}). Check the connection, and any proxy."
        ) from error
    except HfHubHTTPError as error:
        if error.response.status_code == HTTPStatus.UNAUTHORIZED:
            raise InputError(
                "The Hub does not accept your token. Run `hf auth login`; or if HF_TOKEN is set, "
                "which comes first, correct that."
            ) from error
        if error.response.status_code == HTTPStatus.FORBIDDEN:
            said = f" (the Hub says: {error.server_message})" if error.server_message else ""
            raise InputError(f"Your token cannot write to {repo}{said}. {WRITE_TOKEN}") from error
        raise
