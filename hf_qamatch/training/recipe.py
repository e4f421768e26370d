"""Recipes: everything that decides a training run except its data, as TOML files."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

RECIPES = Path(__file__).parent / "recipes"
CHOICES = {"class_weights": ("median", "none"), "select_by": ("labels", "map")}
MAY_BE_ZERO = {"seed", "weight_decay", "warmup", "averaging"}


@dataclass(frozen=True)
class Recipe:
    """`docs/training.md` describes every field."""

    arch: str = "bgmn"
    vocabulary: str = "auto"
    model: dict[str, Any] = field(default_factory=dict)  # fields of the architecture's config
    positive_label: str | None = None
    seed: int = 0
    epochs: int = 10
    max_steps: int | None = None
    batch_size: int = 32
    gradient_accumulation: int = 1
    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    warmup: float = 0.0
    averaging: float = 0.0
    class_weights: str = "median"
    class_offsets: bool = True
    select_by: str = "labels"
    patience: int = 3

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            kind: Any = {"model": dict}.get(name, setting.type)
            if not isinstance(value, int | float if kind is float else kind):
                wanted = getattr(kind, "__name__", kind)
                raise ValueError(f"The recipe's {name} must be of type {wanted}, not {value!r}.")
            if name in CHOICES and value not in CHOICES[name]:
                raise ValueError(f"The recipe's {name} must be one of {CHOICES[name]}.")
            if type(value) in (int, float) and not (value > 0 or (value == 0 and name in MAY_BE_ZERO)):
                raise ValueError(f"The recipe's {name} cannot be {value}.")


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.toml"))


def load_recipe(name: str | Path, changes: Mapping[str, Any] | None = None) -> Recipe:
    """Read a named recipe or a TOML file. `changes` has keys like "seed" and "model.hops"."""
    path = RECIPES / f"{name}.toml" if name in recipe_names() else Path(name)
    if not path.is_file():
        raise FileNotFoundError(
            f"{name} is neither a file nor one of the recipes: {', '.join(recipe_names())}."
        )
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path.name} is not valid TOML: {error}") from None
    for key, value in (changes or {}).items():
        if key.startswith("model."):
            settings.setdefault("model", {})[key.removeprefix("model.")] = value
        else:
            settings[key] = value
    known = [setting.name for setting in fields(Recipe)]
    if unknown := sorted(settings.keys() - known):
        raise ValueError(f"A recipe has no {unknown[0]!r}. Its settings are: {', '.join(known)}.")
    return Recipe(**settings)
