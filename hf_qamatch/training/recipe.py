"""Recipes: everything that decides a training run except its data, as TOML files."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, get_origin

from ..models.errors import InputError

RECIPES = Path(__file__).parent / "recipes"
CHOICES = {"class_weights": ("median", "none"), "select_by": ("labels", "map", "loss")}
CHOICES["optimizer"] = ("adam", "muon")
SEARCHABLE = ("learning_rate", "l2", "averaging", "adversarial", "ranking", "label_weight")
FIXED_IN_SEARCH = ("model.embedding_size", "model.max_text_length")  # Trials share their tokens.
MAY_BE_ZERO = {"seed", "l2", "averaging", "adversarial", "ranking", "label_weight"}
MAY_BE_ZERO |= {"teacher_epochs", "teacher_crossed", "generated_rounds", "taught_per_question"}


@dataclass(frozen=True)
class Recipe:
    """`docs/training.md` describes every field."""

    arch: str = "bgmn"
    base: str | None = None
    vocabulary: str = "auto"
    model: dict[str, Any] = field(default_factory=dict)  # fields of the architecture's config
    positive_label: str | None = None
    all_good: bool = False
    threads: bool = False
    seed: int = 0
    epochs: int = 10
    max_steps: int | None = None
    batch_size: int = 32
    gradient_accumulation: int = 1
    optimizer: str = "adam"
    learning_rate: float = 1e-3
    base_rate: float = 0.1
    l2: float = 0.0
    averaging: float = 0.0
    adversarial: float = 0.0
    ranking: float = 0.0
    teacher: str | None = None
    teacher_epochs: int = 2
    teacher_learning_rate: float = 5e-5
    teacher_crossed: float = 0.15
    generated_rounds: int = 1
    taught_per_question: int = 2
    label_weight: float = 0.3
    class_weights: str = "median"
    class_offsets: bool = True
    calibrate: bool = False
    select_by: str = "labels"
    patience: int = 3
    search: dict[str, list[Any]] = field(default_factory=dict)  # the values to try, by setting

    def __post_init__(self) -> None:
        if isinstance(self.positive_label, int):  # such as 1 or true, written without quotes
            object.__setattr__(self, "positive_label", str(self.positive_label))
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            kind: Any = get_origin(setting.type) if name in ("model", "search") else setting.type
            if not isinstance(value, int | float if kind is float else kind):
                wanted = getattr(kind, "__name__", kind)
                raise InputError(f"The recipe's {name} must be of type {wanted}, not {value!r}.")
            if name in CHOICES and value not in CHOICES[name]:
                raise InputError(f"The recipe's {name} must be one of {CHOICES[name]}.")
            if type(value) in (int, float) and not (
                value > 0 or (value == 0 and name in MAY_BE_ZERO)
            ):
                raise InputError(f"The recipe's {name} cannot be {value}.")
        for key, values in self.search.items():
            if key in FIXED_IN_SEARCH or not (key in SEARCHABLE or key.startswith("model.")):
                raise InputError(f'Search over {", ".join(SEARCHABLE)} or "model.…", not {key!r}.')
            if not isinstance(values, list) or not values:
                raise InputError(f"The search's {key} must be a list of values.")

    @property
    def rate(self) -> float:
        """The learning rate that training starts at."""
        return self.learning_rate * (self.base_rate if self.base else 1)

    def changed(self, changes: Mapping[str, Any]) -> "Recipe":
        """A copy with other settings, given under keys such as "seed" and "model.hops"."""
        known = [setting.name for setting in fields(self)]
        settings: dict[str, Any] = {}
        for key, value in changes.items():
            table, _, name = key.partition(".")
            if name and table in ("model", "search"):
                settings[table] = settings.get(table, getattr(self, table)) | {name: value}
            elif key in known:
                settings[key] = value
            else:
                raise InputError(f"A recipe has no {key!r}. Its settings are: {', '.join(known)}.")
        return replace(self, **settings)


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.toml"))


def load_recipe(name: str | Path, changes: Mapping[str, Any] | None = None) -> Recipe:
    """Read a named recipe or a TOML file, and apply `changes` as `Recipe.changed` does."""
    path = RECIPES / f"{name}.toml" if name in recipe_names() else Path(name)
    if not path.is_file():
        raise FileNotFoundError(
            f"{name} is neither a file nor one of the recipes: {', '.join(recipe_names())}."
        )
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}") from None
    return Recipe().changed(settings).changed(changes or {})
