"""What all models share around their core: `forward`, bulk scoring, initialising and saving."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.loss.loss_utils import ForSequenceClassificationLoss
from transformers.modeling_outputs import SequenceClassifierOutput

from .batching import TABLE_KEY, Ints, PairBatch
from .configuration_qamatch import QAMatchConfig
from .context import ThreadContext
from .encoder import WordEncoder, WordTable
from .encoding import split_pair_encoding
from .errors import InputError
from .parallel import side_by_side, worker_count
from .pipeline_qamatch import QAMatchPipeline  # noqa: F401  # Saving copies what is imported here.
from .segments import take


@dataclass
class ThreadOutput(SequenceClassifierOutput):
    """For a batch with threads: `logits` has their context, and `pair_logits` has none."""

    pair_logits: Tensor | None = None


class QAMatchPreTrainedModel(PreTrainedModel):
    """A model is `encoder`, a last layer named `classifier`, and `represent` between them."""

    config: QAMatchConfig
    config_class: type[QAMatchConfig]  # transformers sets it from the type of `config`.
    encoder: WordEncoder
    classifier: nn.Linear
    chunk_tokens = 65_536  # How many tokens of pairs are scored at once.
    _auto_class: Any = "AutoModel"  # Saving then copies this code into the checkpoint.
    accepts_loss_kwargs = False  # The loss is a mean, which Trainer must scale when it accumulates.

    def plan(self, batch: PairBatch) -> Any:
        """What `represent` reads: a dataclass of arrays, made without torch."""
        return batch

    def represent(self, plan: Any, output_attentions: bool = False) -> tuple[Tensor, Any]:
        """Each pair alone: the classifier's input [pairs, width], and attention or None."""
        raise NotImplementedError

    def add_classifier(self, width: int) -> None:
        """End `__init__`."""
        labels, size = self.config.num_labels or 0, getattr(self.config, "thread_size", 0)
        self.classifier = nn.Linear(width, labels)
        self.context = ThreadContext(width, size, labels) if size else None
        self.post_init()

    def match(self, batch: PairBatch, output_attentions: bool = False) -> ThreadOutput:
        """The core, which every interface calls. In scoring, its working memory is bounded."""
        if output_attentions or self.training:
            vectors, attentions = self.represent(self.plan(batch), output_attentions)
            outputs = self.classify(vectors)
        else:
            outputs, attentions = self._classify_in_chunks(batch), None
        logits = alone = outputs[:, : self.classifier.out_features]
        if (threads := batch.threads) is not None:
            assert self.context is not None, "Callers check that the model has thread context."
            rows = torch.from_numpy(threads.rows).to(outputs.device)
            summaries = outputs[rows, self.classifier.out_features :]
            corrections = self.context(summaries, torch.from_numpy(threads.cues), threads.lengths)
            logits = alone.index_add(0, rows, corrections.to(alone.dtype))
        fields: dict[str, Any] = {"logits": logits, "attentions": attentions, "pair_logits": alone}
        return ThreadOutput(**fields)

    def classify(self, vectors: Tensor) -> Tensor:
        """[pairs, width] -> [pairs, labels + thread_size]: logits, then summaries for a thread."""
        logits = self.classifier(vectors)
        if self.context is None:
            return logits
        return torch.cat([logits, self.context.summary(vectors)], dim=1)

    def _classify_in_chunks(self, batch: PairBatch) -> Tensor:
        def classify(rows: Ints) -> Tensor:
            chunk = batch if len(chunks) == 1 else batch.select(rows)
            return self.classify(self.represent(self.plan(chunk))[0])

        if not len(batch):
            return self.classifier.weight.new_empty(0, self.classifier.out_features)
        workers = worker_count(self.classifier.weight.device)
        chunks = batch.chunks(self.chunk_tokens, workers)
        outputs = torch.cat(side_by_side(classify, chunks, workers))
        return take(outputs, np.concatenate(chunks).argsort())

    def forward(
        self,
        input_ids: Tensor | None = None,  # [pairs, positions]
        attention_mask: Tensor | None = None,  # [pairs, positions]
        token_type_ids: Tensor | None = None,  # [pairs, positions]
        labels: Tensor | None = None,  # [pairs]
        output_attentions: bool | None = None,
        return_dict: bool | None = None,
        batch: PairBatch | None = None,
    ) -> SequenceClassifierOutput | tuple[Any, ...]:
        """Classify a standard pair encoding, or a `batch` that is already in the core's form."""
        if batch is None:
            if input_ids is None:
                raise InputError("Pass input_ids, as tokenizer(questions, answers) gives them.")
            mask, types = (
                None if tensor is None else tensor.cpu().numpy()
                for tensor in (attention_mask, token_type_ids)
            )
            batch = split_pair_encoding(input_ids.cpu().numpy(), mask, types, self.config)
        if output_attentions is None:
            output_attentions = self.config.output_attentions
        matched = self.match(batch, output_attentions)
        logits = matched["logits"].contiguous()
        fields: dict[str, Any] = {"logits": logits, "attentions": matched.attentions}
        if batch.threads is not None:
            fields["pair_logits"] = matched.pair_logits
        if labels is not None:
            fields["loss"] = ForSequenceClassificationLoss(labels, logits, self.config)
        output = ThreadOutput(**fields)
        as_dict = self.config.return_dict if return_dict is None else return_dict
        return output if as_dict else output.to_tuple()

    def infer(self, batch: PairBatch) -> NDArray[np.float32]:
        """Logits [pairs, labels], without dropout or gradients."""
        with self.scoring():
            return self.match(batch)["logits"].float().cpu().numpy()

    @contextmanager
    def scoring(self) -> Iterator[None]:
        """Switch dropout and gradients off for a while."""
        with ExitStack() as stack, torch.inference_mode():
            if self.training:
                stack.callback(self.train)
                self.eval()
            yield

    def _init_weights(self, module: nn.Module) -> None:
        # Only `nn.init` functions leave alone the tensors that a checkpoint has already filled.
        if isinstance(module, WordTable):
            nn.init.normal_(module.weight, std=0.4)
            return
        for parameter in module.parameters(recurse=False):
            if parameter.ndim > 1:
                nn.init.xavier_uniform_(parameter)
            else:
                nn.init.zeros_(parameter)

    def save_pretrained(self, save_directory: str | os.PathLike, *args: Any, **kwargs: Any) -> None:
        """Save as usual, with the word table in half precision if that loses nothing."""
        weights = dict(kwargs.pop("state_dict", None) or self.state_dict())
        table = weights[TABLE_KEY]
        if torch.equal(table.half().to(table.dtype), table):
            weights[TABLE_KEY] = table.half()
        kwargs["state_dict"] = weights
        super().save_pretrained(save_directory, *args, **kwargs)
