"""The vocabulary and the untrained model that a recipe describes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path

import torch
from transformers import PreTrainedConfig

from ..architectures import ARCHITECTURES
from ..data.table import Table
from ..labels import positive_label
from ..models.configuration_qamatch import QAMatchConfig
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from ..vocabulary import (
    Vocabulary,
    vocabulary_from_chinese,
    vocabulary_from_encoder,
    vocabulary_from_vectors,
)
from .recipe import Recipe

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
CHINESE = "google-bert/bert-base-chinese"
SET_BY_TRAINING = {"format_version", "positive_label", "vocab_size"}


def choose_encoder(questions: Sequence[str]) -> str:
    """The encoder whose vocabulary fits the questions' script."""
    text = "".join(question[:200] for question in questions[:: len(questions) // 2000 + 1])
    chinese, latin = len(re.findall("[\u4e00-\u9fff]", text)), len(re.findall("[A-Za-z]", text))
    if 2 * (chinese + latin) < sum(map(str.isalpha, text)):
        raise ValueError(
            "The questions are neither English nor Chinese. Name an encoder for their language "
            "with --vocabulary, such as google-bert/bert-base-multilingual-cased."
        )
    return CHINESE if 3 * chinese > latin else ENGLISH  # A character says about three letters.


def model_settings(arch: str) -> list[str]:
    """The config fields that a recipe can set for an architecture."""
    if arch not in ARCHITECTURES:
        raise ValueError(f"There is no {arch!r} model. Choose from: {', '.join(ARCHITECTURES)}.")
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
        raise ValueError(f"{recipe.arch} has no {unknown[0]!r}. Its settings: {', '.join(known)}.")
    config = ARCHITECTURES[recipe.arch].config_class(
        **recipe.model,
        id2label=dict(enumerate(labels)),
        label2id={label: i for i, label in enumerate(labels)},
    )
    config.positive_label = positive_label(labels, recipe.positive_label)
    if recipe.select_by == "map" and config.positive_label is None:
        raise ValueError("Selecting by MAP needs a positive label: name it with --positive-label.")
    return config


def new_vocabulary(name: str, config: QAMatchConfig, tables: Mapping[str, Table]) -> Vocabulary:
    """Build the vocabulary that a recipe names. Only "train" and "unlabelled" text is read."""
    sources = [tables[split] for split in ("train", "unlabelled") if split in tables]
    texts = (text for table in sources for text in table.questions + table.answers)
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
