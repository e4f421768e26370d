"""The text-classification pipeline, on the model's core."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import torch
from transformers import TextClassificationPipeline

from .encoding import encode_pairs

WINDOW = 8192  # Pairs that are read from the input, sorted and scored together.


class QAMatchPipeline(TextClassificationPipeline):
    """Batches, sorts and truncates on its own, so it needs no `batch_size` or `truncation`.

    As in any text-classification pipeline, `score` is the probability of the label beside it.
    """

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(inputs, list) and not inputs:
            return []
        return super().__call__(inputs, *args, **kwargs)

    def run_single(
        self, inputs: Any, preprocess_params: Any, forward_params: Any, postprocess_params: Any
    ) -> Any:
        return next(self._classify([inputs], preprocess_params, postprocess_params))

    def get_iterator(
        self,
        inputs: Any,
        num_workers: int,
        batch_size: int,
        preprocess_params: Any,
        forward_params: Any,
        postprocess_params: Any,
    ) -> Iterator[Any]:
        return self._classify(inputs, preprocess_params, postprocess_params)

    def _classify(
        self, inputs: Iterable[Any], tokenizer_options: Any, postprocess_params: Any
    ) -> Iterator[Any]:
        pairs = map(_as_pair, inputs)
        model: Any = self.model
        while window := list(islice(pairs, WINDOW)):
            if tokenizer_options.keys() <= {"truncation", "padding"}:
                logits = model.infer(encode_pairs(window, self.tokenizer, model.config))
                outputs: Iterable[Any] = (
                    {"logits": row} for row in torch.from_numpy(logits).unsqueeze(1)
                )
            else:  # Options such as `max_length` change the tokens, so they go to the tokenizer.
                texts = ({"text": question, "text_pair": answer} for question, answer in window)
                outputs = (self.forward(self.preprocess(t, **tokenizer_options)) for t in texts)
            yield from (self.postprocess(output, **postprocess_params) for output in outputs)


def _as_pair(item: Any) -> tuple[str, str]:
    if not isinstance(item, Mapping) or not {"text", "text_pair"} <= item.keys():
        raise TypeError(
            f'Each input must be {{"text": question, "text_pair": answer}}, not {item!r:.60}.'
        )
    return item["text"], item["text_pair"]
