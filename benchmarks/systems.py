"""Our models behind each interface, as functions from pairs of raw text to probabilities."""

import tempfile
import time
from copy import deepcopy
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoModel, pipeline

from hf_qamatch import Matcher
from hf_qamatch.backends.checkpoint import BUNDLED
from hf_qamatch.backends.export import export
from hf_qamatch.training import load_recipe
from hf_qamatch.training.fit.model_settings import new_config
from hf_qamatch.training.fit.starting_point import new_model
from hf_qamatch.training.fit.vocabularies import CHINESE, ENGLISH, new_vocabulary

from .workloads import Pairs, System


def untrained(recipe: str, encoder: str) -> Matcher:
    """A model as training leaves it, with its graphs. Speed does not depend on its weights."""
    config = new_config(load_recipe(recipe), ["Bad", "Good"])
    vocabulary = new_vocabulary(encoder, config, ())
    with tempfile.TemporaryDirectory() as folder:
        Matcher(new_model(config, vocabulary).eval(), vocabulary.tokenizer).save_pretrained(folder)
        export(Path(folder))
        return Matcher.from_pretrained(folder)


def english_models() -> dict[str, Matcher]:
    return {
        "Matcher": Matcher.from_pretrained(),
        "BGMN, paper size": untrained("bgmn-semeval-paper", ENGLISH),
        "OMM": untrained("omm", ENGLISH),
    }


def chinese_models() -> dict[str, Matcher]:
    recipes = {"OMM": "omm", "OMM, paper size": "omm-beike", "BGMN": "bgmn"}
    return {name: untrained(recipe, CHINESE) for name, recipe in recipes.items()}


def other_interfaces(matcher: Matcher) -> dict[str, System]:
    """To the bundled model."""
    in_torch = Matcher.from_pretrained(backend="torch")
    classify = pipeline("text-classification", str(BUNDLED), trust_remote_code=True, device="cpu")
    plain = AutoModel.from_pretrained(BUNDLED, trust_remote_code=True)

    @torch.inference_mode()
    def auto_model(pairs: Pairs) -> None:
        for start in range(0, len(pairs), 256):
            questions, answers = map(list, zip(*pairs[start : start + 256], strict=True))
            tokens = in_torch.torch_tokenizer(questions, answers, padding=True, return_tensors="pt")
            plain(**tokens).logits.softmax(dim=1)

    def in_threads(pairs: Pairs) -> None:
        people = [row % 7 for row in range(len(pairs))]
        askers = [0] * len(pairs)
        matcher.predict(pairs, threads=[q for q, _ in pairs], askers=askers, authors=people)

    return {
        "Matcher, as threads": in_threads,
        "Matcher, on torch": in_torch.predict,
        "Pipeline": lambda pairs: classify([{"text": q, "text_pair": a} for q, a in pairs]),
        "AutoModel": auto_model,
    }


def multiplies(matcher: Matcher, pairs: Pairs) -> float:
    """The multiply-adds in torch's matrix products, for each pair."""
    copy, threads = deepcopy(matcher), torch.get_num_threads()  # The original stays on its graphs.
    in_torch = Matcher(copy.torch_model, copy.torch_tokenizer)
    torch.set_num_threads(1)  # The counter does not follow worker threads.
    with FlopCounterMode(display=False) as counter:
        in_torch.predict(pairs)
    torch.set_num_threads(threads)
    return counter.get_total_flops() / 2 / len(pairs)


def peak_multiplies(size: int = 2048) -> float:
    """Multiply-adds a second in one large fp32 product, by the faster of torch and numpy."""
    matrix, times = torch.randn(size, size), []
    for each in [matrix] * 4 + [matrix.numpy()] * 4:
        start = time.perf_counter()
        each @ each
        times.append(time.perf_counter() - start)
    return size**3 / min(times)
