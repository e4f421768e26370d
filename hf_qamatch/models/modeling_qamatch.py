"""What all models share around their core: `forward`, bulk scoring, initialising and saving."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.loss.loss_utils import ForSequenceClassificationLoss
from transformers.modeling_outputs import SequenceClassifierOutput

from .batching import PairBatch
from .configuration_qamatch import QAMatchConfig
from .encoder import WordEncoder, WordTable
from .encoding import split_pair_encoding
from .pipeline_qamatch import QAMatchPipeline  # noqa: F401  # Saving copies what is imported here.

TABLE_KEY = "encoder.words.weight"


class QAMatchPreTrainedModel(PreTrainedModel):
    """A model is `encoder`, a last linear layer named `classifier`, and `match` between them."""

    config: QAMatchConfig
    config_class: type[QAMatchConfig]  # transformers sets it from the type of `config`.
    encoder: WordEncoder
    classifier: nn.Linear
    chunk_tokens = 65_536  # How many tokens of pairs are scored at once.
    _auto_class: Any = "AutoModel"  # Saving then copies this code into the checkpoint.
    accepts_loss_kwargs = False  # The loss is a mean, which Trainer must scale when it accumulates.

    def match(self, batch: PairBatch, output_attentions: bool = False) -> tuple[Tensor, Any]:
        """The core, which every interface calls: logits [pairs, labels], and attention or None."""
        raise NotImplementedError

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
                raise ValueError("Pass input_ids, as tokenizer(questions, answers) gives them.")
            mask, types = (
                None if tensor is None else tensor.cpu().numpy()
                for tensor in (attention_mask, token_type_ids)
            )
            batch = split_pair_encoding(input_ids.cpu().numpy(), mask, types, self.config)
        if output_attentions is None:
            output_attentions = self.config.output_attentions
        if output_attentions or self.training:
            logits, attentions = self.match(batch, output_attentions)
        else:
            logits, attentions = self.match_in_chunks(batch), None

        fields: dict[str, Any] = {"logits": logits, "attentions": attentions}
        if labels is not None:
            fields["loss"] = ForSequenceClassificationLoss(labels, logits, self.config)
        output = SequenceClassifierOutput(**fields)
        as_dict = self.config.return_dict if return_dict is None else return_dict
        return output if as_dict else output.to_tuple()

    def match_in_chunks(self, batch: PairBatch) -> Tensor:
        """Logits [pairs, labels] for any number of pairs, in bounded working memory."""
        logits = self.classifier.weight.new_empty(len(batch), self.classifier.out_features)
        for rows, chunk in batch.chunks(self.chunk_tokens):
            logits[torch.from_numpy(rows)] = self.match(chunk)[0].to(logits.dtype)
        return logits

    def infer(self, batch: PairBatch) -> Tensor:
        """Logits [pairs, labels] on the CPU in fp32, without dropout or gradients."""
        with self.scoring():
            return self.match_in_chunks(batch).float().cpu()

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
