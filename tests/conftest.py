"""Tiny vocabularies and models. No test uses the network or the user's caches."""

import atexit
import os
import shutil
import string
import tempfile
from pathlib import Path

# Hugging Face's libraries read these when they are imported.
os.environ["HF_HOME"] = tempfile.mkdtemp(prefix="qamatch-tests-")
os.environ["HF_HUB_OFFLINE"] = os.environ["HF_DATASETS_OFFLINE"] = "1"
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
atexit.register(shutil.rmtree, os.environ["HF_HOME"], ignore_errors=True)

import pytest
import torch
from browsing import browser, page  # noqa: F401
from helpers import RICH, WORDS, tiny_matcher
from hub_stand_in import running_hub
from huggingface_hub import constants, hf_api
from hypothesis import settings
from transformers import BertConfig, BertModel, BertTokenizer

from hf_qamatch.vocabulary import vocabulary_from_encoder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A folder with a small BERT that, like bert-base-chinese, has no capitals yet keeps case."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation]
    tokens += [*(f"##{letter}" for letter in letters), *WORDS, *"好的可以吗不是，。？§"]
    vocabulary = {token: i for i, token in enumerate(tokens)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_attention_heads": 1, "intermediate_size": 4}
    BertModel(BertConfig(vocab_size=len(tokens), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    return str(folder)


@pytest.fixture(scope="session")
def vocabularies(encoder):
    """By whether they mark clauses."""
    return {flag: vocabulary_from_encoder(encoder, 12, clauses=flag) for flag in (False, True)}


@pytest.fixture(scope="session")
def build(vocabularies):
    """Makes a small Matcher with random weights: build("bgmn", hops=2)."""
    return lambda arch, **settings: tiny_matcher(arch, vocabularies[arch == "omm"], **settings)


@pytest.fixture(params=["bgmn", "omm", "bgmn rich", "omm rich"])
def matcher(request, build):
    arch, _, rich = request.param.partition(" ")
    return build(arch, **RICH | {"classifier_size": 7} if rich else {})


@pytest.fixture(scope="session")
def corpora():
    if not os.environ.get("QAMATCH_DATA"):
        pytest.skip("QAMATCH_DATA does not name the folder of corpora")
    return Path(os.environ["QAMATCH_DATA"]).resolve()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the Hub, with tmp_path as the working folder."""
    with running_hub() as server:
        settings = {"HF_ENDPOINT": server.address, "HF_TOKEN": "stand-in", "HF_HUB_OFFLINE": "0"}
        for name, value in (settings | {"HF_HUB_DISABLE_XET": "1"}).items():
            monkeypatch.setenv(name, value)
        template = server.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", server.address)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(hf_api.api, "endpoint", server.address)
        monkeypatch.chdir(tmp_path)
        yield server
