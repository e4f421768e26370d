"""The vocabulary and the untrained model that a recipe describes."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import PreTrainedConfig

from ...architectures import ARCHITECTURES
from ...inference.language import languages_of
from ...inference.matcher import Matcher
from ...labels import positive_label
from ...models.configuration_qamatch import QAMatchConfig
from ...models.errors import InputError
from ...models.modeling_qamatch import QAMatchPreTrainedModel
from ...vocabulary import (
    Vocabulary,
    vocabulary_from_chinese,
    vocabulary_from_encoder,
    vocabulary_from_vectors,
)
from ..prepare.stage import Prepared
from ..recipe import Recipe

BUNDLED = "bundled"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
CHINESE = "google-bert/bert-base-chinese"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SET_BY_TRAINING = {"format_version", "positive_label", "vocab_size"}
SET_BY_TRAINING |= {"languages", "from_bundled"}
FREE_OF_BASE = {
    "dropout",
    "embedding_dropout",
    "max_text_length",
    "thread_size",
    "freeze_embeddings",
}
THREAD_SIZE = 32


def replace(recipe: Recipe, **settings: object) -> Recipe:
    return recipe.changed(settings)


def settled(recipe: Recipe, questions: Sequence[str]) -> Recipe:
    """The recipe with every "auto" decided, and with what its other settings imply."""
    if recipe.arch == "majority":  # Weights and offsets would undo all that it learns.
        recipe = replace(recipe, class_weights="none", class_offsets=False)
    if "thread_size" in model_settings(recipe.arch):
        size = recipe.model.get("thread_size") or THREAD_SIZE
        recipe = recipe.changed({"model.thread_size": size if recipe.threads else 0})
    elif recipe.threads:
        raise InputError(f"Only bgmn and omm can train on threads, not {recipe.arch}.")
    if recipe.base not in (None, "auto"):
        if recipe.vocabulary != "auto" or not _fits(recipe, _load_base(recipe.base)):
            raise InputError(f"{recipe.base} has another architecture, size or vocabulary.")
        return recipe
    if recipe.vocabulary != "auto":
        return replace(recipe, base=None)
    bundled = _load_base(BUNDLED)
    vocabulary = choose_encoder(questions, bundled)
    if recipe.base and vocabulary == ENGLISH and _fits(recipe, bundled):
        return replace(recipe, base=BUNDLED)
    return replace(recipe, base=None, vocabulary=vocabulary)


def choose_encoder(questions: Sequence[str], english: Matcher) -> str:
    """The encoder whose vocabulary fits the questions' language."""
    languages = languages_of(questions)
    if set(languages) <= set(english.settings.languages):
        return ENGLISH
    return CHINESE if languages[0] == "zh" else MULTILINGUAL


def for_base(recipe: Recipe, base: str) -> Recipe:
    """The recipe for training on from a checkpoint, with that one's architecture and sizes."""
    config = _load_base(base).model.config
    recipe = for_architecture(recipe, config.model_type)
    return replace(recipe, base=base, vocabulary="auto", model=recipe.model | _structure(config))


def _load_base(name: str) -> Matcher:
    return Matcher.from_pretrained(None if name == BUNDLED else name)


def _structure(config: QAMatchConfig) -> dict[str, Any]:
    names = [name for name in model_settings(config.model_type) if name not in FREE_OF_BASE]
    return {name: getattr(config, name) for name in names}


def _fits(recipe: Recipe, base: Matcher) -> bool:
    own = new_config(replace(recipe, positive_label=None, select_by="labels"), ["a", "b"])
    config = base.model.config
    return own.model_type == config.model_type and _structure(own) == _structure(config)


def model_settings(arch: str) -> list[str]:
    """The config fields that a recipe can set for an architecture."""
    if arch not in ARCHITECTURES:
        raise InputError(f"There is no {arch!r} model. Choose from: {', '.join(ARCHITECTURES)}.")
    fixed = {setting.name for setting in fields(PreTrainedConfig)} | SET_BY_TRAINING
    names = (setting.name for setting in fields(ARCHITECTURES[arch].config_class))
    return [name for name in names if name not in fixed and not name.endswith("_token_id")]


def for_architecture(recipe: Recipe, arch: str) -> Recipe:
    """The recipe for another model, without the settings that only its own model has."""
    dropped = set(model_settings(recipe.arch)) - set(model_settings(arch))
    return replace(
        recipe,
        arch=arch,
        model={key: value for key, value in recipe.model.items() if key not in dropped},
        search={k: v for k, v in recipe.search.items() if k.removeprefix("model.") not in dropped},
    )


def new_config(recipe: Recipe, labels: Sequence[str]) -> QAMatchConfig:
    known = model_settings(recipe.arch)
    if unknown := sorted(recipe.model.keys() - known):
        raise InputError(f"{recipe.arch} has no {unknown[0]!r}. Its settings: {', '.join(known)}.")
    config = ARCHITECTURES[recipe.arch].config_class(
        **recipe.model,
        id2label=dict(enumerate(labels)),
        label2id={label: i for i, label in enumerate(labels)},
    )
    config.positive_label = positive_label(labels, recipe.positive_label)
    if recipe.select_by == "map" and config.positive_label is None:
        raise InputError("Selecting by MAP needs a positive label: name it with --positive-label.")
    return config


def new_vocabulary(name: str, config: QAMatchConfig, texts: Iterable[str]) -> Vocabulary:
    """Build the vocabulary that a recipe names."""
    clauses = hasattr(config, "boundary_token_id")
    if name == "jieba":
        return vocabulary_from_chinese(texts, config.embedding_size, clauses=clauses)
    if Path(name).is_file():
        return vocabulary_from_vectors(name, texts, clauses=clauses)
    if Path(name).suffix in (".txt", ".gz", ".bin", ".vec"):
        raise FileNotFoundError(f"There is no file of word vectors {name}.")
    return vocabulary_from_encoder(name, config.embedding_size, clauses=clauses)


def new_model(config: QAMatchConfig, vocabulary: Vocabulary) -> QAMatchPreTrainedModel:
    config.update(vocabulary.config_fields())
    model = ARCHITECTURES[config.model_type](config)
    with torch.no_grad():
        model.encoder.words.weight.copy_(vocabulary.vectors)
    return model


class Start:
    """What training starts from: a vocabulary, and a base model's weights if the recipe has one."""

    def __init__(
        self, recipe: Recipe, data: Prepared, vocabulary: Vocabulary | None = None
    ) -> None:
        self.base = None if recipe.base is None else _load_base(recipe.base)
        config = new_config(recipe, data.labels)
        if self.base is not None:
            model = self.base.model
            boundary = getattr(model.config, "boundary_token_id", None)
            vocabulary = Vocabulary(self.base.tokenizer, model.encoder.words.weight, boundary)
        tables = data.train, data.unlabelled
        texts = (text for table in tables for text in table.questions + table.answers)
        self.vocabulary = vocabulary or new_vocabulary(recipe.vocabulary, config, texts)
        # `truncation=True` trims the longer side first, so each keeps all that the model reads.
        self.vocabulary.tokenizer.model_max_length = 2 * config.max_text_length + 3
        self.from_bundled = recipe.base == BUNDLED or bool(
            self.base and self.base.model.config.from_bundled
        )
        self.language = {"languages": languages_of(data.train.questions)}

    @torch.no_grad()
    def model(self, config: QAMatchConfig, shares: Tensor) -> QAMatchPreTrainedModel:
        """A model to train, which starts from the labels' `shares` [labels]."""
        config.update(self.language | {"from_bundled": self.from_bundled})
        model = new_model(config, self.vocabulary)
        model.classifier.bias.copy_(shares.log())  # The best answer of a model that reads nothing.
        if self.base is None:
            return model
        weights, own = self.base.model.state_dict(), model.state_dict()
        rows = _matching_outputs(Matcher(model, None), self.base)
        for name in list(weights):
            if name.startswith(("classifier.", "context.correction.")):
                weights[name] = weights[name][rows] if rows else own.get(name)
        if rows and len(rows) != len(self.base.labels):
            weights["classifier.bias"] = own["classifier.bias"]
        fitting = {k: v for k, v in weights.items() if k in own and v.shape == own[k].shape}
        model.load_state_dict(fitting, strict=False)  # Thread context is the run's own choice.
        return model


def _matching_outputs(new: Matcher, base: Matcher) -> list[int] | None:
    """The base's output to start each label from: its namesake, or else good for good."""
    names = [label.casefold() for label in base.labels]
    if all(label.casefold() in names for label in new.labels):
        return [names.index(label.casefold()) for label in new.labels]
    if new.positive_label is None or base.positive_label is None:
        return None
    good = base.labels.index(base.positive_label)
    bad = names.index("bad") if "bad" in names else good - 1
    return [good if label == new.positive_label else bad for label in new.labels]
