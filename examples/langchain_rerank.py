"""Rank a question's replies in LangChain, through `qamatch serve`."""

import os

from langchain_cohere import CohereRerank
from langchain_core.documents import Document

ADDRESS = os.environ.get("QAMATCH_URL", "http://localhost:8000")
KEY = os.environ.get("QAMATCH_API_KEY", "none")  # A server without a key takes any.

question = "Where can I get my bike fixed?"
replies = ["lol", "Try the shop behind the station, it is cheap.", "Same problem here."]

reranker = CohereRerank(base_url=ADDRESS, cohere_api_key=KEY, model="qamatch", top_n=2)
for document in reranker.compress_documents([Document(reply) for reply in replies], question):
    print(f"{document.metadata['relevance_score']:.3f} {document.page_content}")
