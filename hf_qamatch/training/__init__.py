"""Training through `transformers.Trainer`."""

from typing import TYPE_CHECKING

from .._lazy import lazy_exports
from ..extras import require

if TYPE_CHECKING:
    from .recipe import Recipe, load_recipe
    from .run import train

require("torch")  # Or the light install would be told to add whichever library came first.

__all__ = ["Recipe", "load_recipe", "train"]
__getattr__ = lazy_exports(__name__, {".recipe": ["Recipe", "load_recipe"], ".run": ["train"]})
