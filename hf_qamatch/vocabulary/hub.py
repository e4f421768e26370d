"""A tokenizer and a word table from any encoder on the Hugging Face Hub."""

from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import AddedToken, Tokenizer, normalizers, processors
from torch import Tensor
from transformers import AutoModel, AutoTokenizer, PreTrainedTokenizerFast

from .cleanup import BOUNDARY, clause_boundaries, html_cleanup

TABLE_SCALE = 0.4  # The root mean square of a table's values: about GloVe's.
SPECIAL_TOKENS = {"pad_token": "[PAD]", "cls_token": "[CLS]", "sep_token": "[SEP]"}


@dataclass(frozen=True)
class Vocabulary:
    tokenizer: PreTrainedTokenizerFast
    vectors: Tensor  # [tokens, width]
    boundary_token_id: int | None

    def config_fields(self) -> dict[str, Any]:
        """The settings that a model needs to read this vocabulary."""
        fields = {f"{name}_id": getattr(self.tokenizer, f"{name}_id") for name in SPECIAL_TOKENS}
        if self.boundary_token_id is not None:
            fields["boundary_token_id"] = self.boundary_token_id
        return fields | {"vocab_size": len(self.vectors), "embedding_size": self.vectors.shape[1]}


def vocabulary_from_encoder(
    name: str, width: int, *, clauses: bool = False, max_text_length: int = 256
) -> Vocabulary:
    """Take the tokenizer and input embeddings of the encoder `name`, a Hub id or a folder.

    The embeddings are reduced to `width` principal components. With `clauses`, the tokenizer marks
    the clause boundaries that OMM splits at.
    """
    source = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    embeddings = AutoModel.from_pretrained(name, trust_remote_code=False).get_input_embeddings()
    backend = Tokenizer.from_str(source.backend_tokenizer.to_str())
    known = reduce_width(embeddings.weight.detach()[: backend.get_vocab_size()], width)
    backend.no_truncation()
    backend.no_padding()

    steps = html_cleanup()
    if clauses:
        steps.append(clause_boundaries())
    if backend.encode("A", add_special_tokens=False).tokens == [source.unk_token]:
        steps.append(normalizers.Lowercase())  # bert-base-chinese has no capitals, yet keeps case.
    if backend.normalizer is not None:
        steps.append(backend.normalizer)
    backend.normalizer = normalizers.Sequence(steps)
    if clauses:
        backend.add_tokens([AddedToken(BOUNDARY, normalized=True)])

    special = {role: getattr(source, role) or token for role, token in SPECIAL_TOKENS.items()}
    backend.add_special_tokens(list(special.values()))
    first, separator = special["cls_token"], special["sep_token"]
    backend.post_processor = processors.TemplateProcessing(
        single=f"{first} $A {separator}",
        pair=f"{first} $A {separator} $B:1 {separator}:1",
        special_tokens=[(token, backend.token_to_id(token)) for token in (first, separator)],
    )
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=backend,
        unk_token=source.unk_token,
        split_special_tokens=True,
        model_input_names=["input_ids", "token_type_ids", "attention_mask"],
        # `truncation=True` trims the longer side first, so each keeps all that the model reads.
        model_max_length=2 * max_text_length + 3,
        **special,
    )

    vectors = torch.zeros(backend.get_vocab_size(), width)
    vectors[: len(known)] = known
    vectors[tokenizer.pad_token_id] = 0
    return Vocabulary(tokenizer, vectors, backend.token_to_id(BOUNDARY) if clauses else None)


def reduce_width(vectors: Tensor, width: int) -> Tensor:
    """[tokens, size] -> [tokens, width]: principal components, rounded to what fp16 can store."""
    if not 1 <= width <= vectors.shape[1]:
        raise ValueError(f"The table's width must be from 1 to {vectors.shape[1]}, not {width}.")
    centred = vectors.double() - vectors.double().mean(dim=0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :width]
    axes = axes * axes.gather(0, axes.abs().argmax(dim=0, keepdim=True)).sign()  # a fixed sign
    reduced = centred @ axes
    return (reduced * TABLE_SCALE / reduced.square().mean().sqrt()).half().float()
