"""The text of Cohere's and Jina's documents, which may be objects with fields of their own."""

from ...models.errors import InputError
from .schemas import Json, RerankDocuments, Text


def texts_of(request: RerankDocuments) -> list[Text]:
    return [
        _joined(document, request.rank_fields, f"documents[{index}]")
        if isinstance(document, dict)
        else document
        for index, document in enumerate(request.documents)
    ]


def repeated(document: Text | Json, text: str) -> Json:
    """The document for its result. `text` is what was read of it."""
    fields = document if isinstance(document, dict) else {}
    return fields if isinstance(fields.get("text"), str) else fields | {"text": text}


def _joined(document: Json, rank_fields: list[str] | None, place: str) -> str:
    values = [document[name] for name in dict.fromkeys(rank_fields or ["text"]) if name in document]
    if not values:
        wanted = "any of the rank_fields" if rank_fields else "'text', and no rank_fields are given"
        raise InputError(f"{place} does not have {wanted}.")
    if any(isinstance(value, list | dict) for value in values):
        raise InputError(f"{place} has a list or an object in a field that is read as text.")
    return "\n".join(str(value) for value in values if value is not None)
