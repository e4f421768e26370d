"""An untrained model for a recipe and its data."""

import re
from collections.abc import Sequence
from dataclasses import fields

import torch
from transformers import PreTrainedConfig

from ..architectures import ARCHITECTURES
from ..inference.matcher import Matcher
from ..labels import positive_label
from ..vocabulary import vocabulary_from_encoder
from .recipe import Recipe

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
CHINESE = "google-bert/bert-base-chinese"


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


def new_matcher(recipe: Recipe, labels: Sequence[str]) -> Matcher:
    if recipe.arch not in ARCHITECTURES:
        raise ValueError(f"There is no {recipe.arch!r} model. Choose from {list(ARCHITECTURES)}.")
    model_class = ARCHITECTURES[recipe.arch]
    config_class = model_class.config_class
    inherited = {setting.name for setting in fields(PreTrainedConfig)}
    known = [setting.name for setting in fields(config_class) if setting.name not in inherited]
    if unknown := sorted(recipe.model.keys() - known):
        raise ValueError(f"{recipe.arch} has no {unknown[0]!r}. Its settings: {', '.join(known)}.")

    config = config_class(**recipe.model, id2label=dict(enumerate(labels)))
    config.label2id = {label: i for i, label in enumerate(labels)}
    config.positive_label = positive_label(labels, recipe.positive_label or config.positive_label)
    if recipe.select_by == "map" and config.positive_label is None:
        raise ValueError("Selecting by MAP needs a positive label: name it with --positive-label.")
    vocabulary = vocabulary_from_encoder(
        recipe.vocabulary,
        config.embedding_size,
        clauses="boundary_token_id" in known,
        max_text_length=config.max_text_length,
    )
    config.update(vocabulary.config_fields())
    torch.manual_seed(recipe.seed)
    model = model_class(config)
    with torch.no_grad():
        model.encoder.words.weight.copy_(vocabulary.vectors)
    return Matcher(model, vocabulary.tokenizer)
