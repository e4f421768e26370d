"""Rank a question's replies in LlamaIndex, through `qamatch serve`."""

import os

from llama_index.core.schema import NodeWithScore, TextNode
from llama_index.postprocessor.tei_rerank import TextEmbeddingInference

ADDRESS = os.environ.get("QAMATCH_URL", "http://localhost:8000")
KEY = os.environ.get("QAMATCH_API_KEY", "none")  # A server without a key takes any.

question = "Where can I get my bike fixed?"
replies = ["lol", "Try the shop behind the station, it is cheap.", "Same problem here."]

reranker = TextEmbeddingInference(base_url=ADDRESS, auth_token=f"Bearer {KEY}", top_n=2)
nodes = [NodeWithScore(node=TextNode(text=reply)) for reply in replies]
for node in reranker.postprocess_nodes(nodes, query_str=question):
    print(f"{node.score:.3f} {node.text}")
