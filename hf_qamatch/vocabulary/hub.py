"""A tokenizer and a word table from any encoder on the Hugging Face Hub."""

import torch
from tokenizers import Tokenizer, normalizers
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from ..models.errors import InputError
from .assembly import SPECIAL_TOKENS, Vocabulary, assemble

TABLE_SCALE = 0.4  # The root mean square of a table's values: about GloVe's.


def vocabulary_from_encoder(name: str, width: int, *, clauses: bool = False) -> Vocabulary:
    """The tokenizer of `name`, a Hub id or a folder, and its embeddings reduced to `width`."""
    source = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    embeddings = AutoModel.from_pretrained(name, trust_remote_code=False).get_input_embeddings()
    backend = Tokenizer.from_str(source.backend_tokenizer.to_str())
    if source.tokenize("A") == [source.unk_token]:
        # bert-base-chinese has no capitals, and yet does not lower-case.
        steps = [normalizers.Lowercase(), backend.normalizer]
        backend.normalizer = normalizers.Sequence([step for step in steps if step is not None])
    # An encoder normalises each vector before using it, so their raw lengths mean little.
    rows = embeddings.weight.detach()[: backend.get_vocab_size()].float()
    vectors = reduce_width(torch.layer_norm(rows, rows.shape[1:]), width)
    special = {role: getattr(source, role) or token for role, token in SPECIAL_TOKENS.items()}
    return assemble(backend, vectors, clauses, source.unk_token, special)


def reduce_width(vectors: Tensor, width: int) -> Tensor:
    """[tokens, size] -> [tokens, width]: the first principal components."""
    if not 1 <= width <= vectors.shape[1]:
        raise InputError(f"The table's width must be from 1 to {vectors.shape[1]}, not {width}.")
    centred = vectors.double() - vectors.double().mean(dim=0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :width]
    axes = axes * axes.gather(0, axes.abs().argmax(dim=0, keepdim=True)).sign()  # a fixed sign
    reduced = centred @ axes
    return (reduced * TABLE_SCALE / reduced.square().mean().sqrt()).float()
