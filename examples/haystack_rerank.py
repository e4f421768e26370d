"""Rank a question's replies in Haystack, through `qamatch serve`."""

import os

os.environ.setdefault("HAYSTACK_TELEMETRY_ENABLED", "False")  # It is read on import.

from haystack import Document
from haystack.utils import Secret
from haystack_integrations.components.rankers.huggingface_api import HuggingFaceTEIRanker

ADDRESS = os.environ.get("QAMATCH_URL", "http://localhost:8000")
KEY = os.environ.get("QAMATCH_API_KEY", "none")  # A server without a key takes any.

question = "Where can I get my bike fixed?"
replies = ["lol", "Try the shop behind the station, it is cheap.", "Same problem here."]

ranker = HuggingFaceTEIRanker(url=ADDRESS, token=Secret.from_token(KEY), top_k=2)
documents = [Document(content=reply) for reply in replies]
for document in ranker.run(query=question, documents=documents)["documents"]:
    print(f"{document.score:.3f} {document.content}")
