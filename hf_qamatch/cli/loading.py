"""The model that a command's options name."""

from ..inference.matcher import Matcher
from .options import ModelOptions


def matcher_of(model: ModelOptions) -> Matcher:
    matcher = Matcher.from_pretrained(
        model.name, backend=model.backend, device=model.device or "cpu", revision=model.revision
    )
    matcher.any_language = model.any_language
    return matcher
