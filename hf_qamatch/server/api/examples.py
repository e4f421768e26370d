"""The thread that the ranking page starts with, and the requests that the API docs show."""

from typing import TypedDict

from ...models.settings import Settings
from .schemas import Json


class Reply(TypedDict):
    text: str
    by_asker: bool


QUESTION = "My laptop drops its Wi-Fi whenever it wakes from sleep. How can I stop that?"
ANSWER = (
    "I had this for months. Open Device Manager and turn off power saving for the wireless adapter."
    "\n\nGood luck!"
)
REPLIES: list[Reply] = [
    {"text": "Same problem here. Did anyone find a fix?", "by_asker": False},
    {"text": "Which laptop is it, and which version of Windows?", "by_asker": False},
    {"text": ANSWER, "by_asker": False},
    {"text": "That worked, thank you!", "by_asker": True},
]
TEXTS = [reply["text"] for reply in REPLIES]


def is_readable(settings: Settings) -> bool:
    return not settings.languages or "en" in settings.languages


def thread_request(settings: Settings) -> Json:
    request: Json = {"query": QUESTION, "texts": TEXTS}
    if settings.thread_size:
        request["asker"] = "u1"
        request["authors"] = ["u1" if reply["by_asker"] else None for reply in REPLIES]
    return _accepted(request, settings)


def documents_request(settings: Settings) -> Json:
    return _accepted({"query": QUESTION, "documents": TEXTS, "top_n": 2}, settings)


def pair_request(settings: Settings) -> Json:
    return _accepted({"inputs": [QUESTION, ANSWER]}, settings)


def _accepted(request: Json, settings: Settings) -> Json:
    return request if is_readable(settings) else request | {"check_language": False}
