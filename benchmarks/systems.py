"""Our models behind each interface, as functions from pairs of raw text to probabilities."""

import time
from pathlib import Path

import numpy as np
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
    """Speed does not depend on the weights' values."""
    config = new_config(load_recipe(recipe), ["Bad", "Good"])
    vocabulary = new_vocabulary(encoder, config, ())
    return Matcher(new_model(config, vocabulary).eval(), vocabulary.tokenizer)


def english() -> dict[str, System]:
    matcher = Matcher.from_pretrained()
    classify = pipeline("text-classification", str(BUNDLED), trust_remote_code=True, device="cpu")
    plain = AutoModel.from_pretrained(BUNDLED, trust_remote_code=True)

    @torch.inference_mode()
    def auto_model(pairs: Pairs) -> None:
        for start in range(0, len(pairs), 256):
            questions, answers = map(list, zip(*pairs[start : start + 256], strict=True))
            encoded = matcher.torch_tokenizer(questions, answers, padding=True, return_tensors="pt")
            plain(**encoded).logits.softmax(dim=1)

    def in_threads(pairs: Pairs) -> None:
        people = np.arange(len(pairs)) % 7
        matcher.predict(pairs, threads=[q for q, _ in pairs], askers=people // 2, authors=people)

    return {
        "Matcher": matcher.predict,
        "Matcher, as threads": in_threads,
        "Matcher, ONNX": Matcher.from_pretrained(backend="onnx").predict,
        "Pipeline": lambda pairs: classify([{"text": q, "text_pair": a} for q, a in pairs]),
        "AutoModel": auto_model,
        "BGMN, paper size": untrained("bgmn-semeval-paper", ENGLISH).predict,
        "OMM": untrained("omm", ENGLISH).predict,
    }


def chinese(scratch: Path) -> dict[str, System]:
    (matcher := untrained("omm", CHINESE)).save_pretrained(scratch)
    export(scratch)
    return {
        "OMM": matcher.predict,
        "OMM, ONNX": Matcher.from_pretrained(scratch, backend="onnx").predict,
        "OMM, paper size": untrained("omm-beike", CHINESE).predict,
        "BGMN": untrained("bgmn", CHINESE).predict,
    }


def multiplies(system: System, pairs: Pairs) -> float:
    """The multiply-adds in torch's matrix products, for each pair."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # The counter does not follow worker threads.
    with FlopCounterMode(display=False) as counter:
        system(pairs)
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
