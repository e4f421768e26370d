"""How much of a long text a model reads, in the characters that the user wrote."""

from tokenizers import Tokenizer

from ..models.tokenizing import cleaned, encode_start, tokenize


def cuts_of(texts: list[str], tokenizer: Tokenizer, limit: int) -> list[int | None]:
    """Where each text's first `limit` tokens end; None for a text that has no more than those."""
    _, lengths = tokenize(*cleaned(texts, tokenizer), limit + 1)
    return [
        _end_of_tokens(text, tokenizer, limit) if length > limit else None
        for text, length in zip(texts, lengths.tolist(), strict=True)
    ]


def _end_of_tokens(text: str, tokenizer: Tokenizer, limit: int) -> int:
    return max(end for _, end in encode_start(text, tokenizer, limit).offsets[:limit])
