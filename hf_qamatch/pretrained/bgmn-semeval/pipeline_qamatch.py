"""The text-classification pipeline, on the model's core."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import torch
from transformers import TextClassificationPipeline

from .encoding import encode_pairs

WINDOW = 16_384  # Pairs that are read from the input, sorted and scored together.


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
            if not tokenizer_options.keys() <= {"truncation", "padding"}:
                # Options such as `max_length` change the tokens, so they go to the tokenizer.
                for question, answer in window:
                    tokens = self.preprocess(
                        {"text": question, "text_pair": answer}, **tokenizer_options
                    )
                    yield self.postprocess(self.forward(tokens), **postprocess_params)
                continue
            logits = torch.from_numpy(
                model.infer(encode_pairs(window, self.tokenizer, model.config))
            )
            yield from self._results(logits, postprocess_params)

    def _results(self, logits: torch.Tensor, options: dict[str, Any]) -> Iterable[Any]:
        """What `postprocess` gives for each row of logits [pairs, labels], only faster."""
        config: Any = self.model.config
        is_softmax = config.problem_type in (None, "single_label_classification")
        if not is_softmax or logits.shape[1] == 1 or "function_to_apply" in options:
            return (self.postprocess({"logits": row}, **options) for row in logits.unsqueeze(1))
        scores, labels = logits.softmax(dim=1).sort(dim=1, descending=True, stable=True)
        top_k, names = options.get("top_k", 1), config.id2label
        results = [
            [{"label": names[label], "score": score} for label, score in zip(*row, strict=True)]
            for row in zip(labels[:, :top_k].tolist(), scores[:, :top_k].tolist(), strict=True)
        ]
        return (
            [found[0] for found in results]
            if top_k == 1 and options.get("_legacy", True)
            else results
        )


def _as_pair(item: Any) -> tuple[str, str]:
    if not isinstance(item, Mapping) or not {"text", "text_pair"} <= item.keys():
        raise TypeError(
            f'Each input must be {{"text": question, "text_pair": answer}}, not {item!r:.60}.'
        )
    return item["text"], item["text_pair"]
