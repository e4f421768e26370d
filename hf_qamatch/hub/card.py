"""The model card that training writes into a checkpoint."""

import re
from typing import Any

from huggingface_hub import ModelCardData

from ..evaluation.report import METRIC_NAMES
from ..models.configuration_qamatch import QAMatchConfig

TEMPLATE = """---
{metadata}
---

# {name} answer matcher

Labels a (question, answer) pair as one of: {labels}. Trained with hf_qamatch on {pairs:,} pairs,
with the tokenizer and word vectors of {vocabulary}. `training.json` has the recipe.

```python
from transformers import pipeline

classify = pipeline("text-classification", model="this checkpoint", trust_remote_code=True)
classify({{"text": "a question", "text_pair": "an answer"}}, top_k=None)
```

## Results on dev

The weights and class offsets were chosen on these {dev_pairs:,} pairs, so expect less on new data.

| Metric | % |
|---|---|
{metrics}

## Limits

The model reads the first {limit} tokens of each text. It judges whether a reply answers the
question, as its training data did, and not whether the reply is true. That data's terms may apply.
"""


def model_card(config: QAMatchConfig, summary: dict[str, Any]) -> str:
    dev = summary["dev"]
    metadata = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["answer-selection", "hf_qamatch", config.model_type],
    )
    return TEMPLATE.format(
        metadata=metadata.to_yaml(),
        name=config.model_type.upper(),
        labels=", ".join(map(_as_text, dev["labels"])),
        pairs=summary["training_pairs"],
        vocabulary=_as_text(summary["recipe"]["vocabulary"]),
        dev_pairs=dev["pairs"],
        metrics="\n".join(
            f"| {n} | {100 * dev[k]:.1f} |" for k, n in METRIC_NAMES.items() if k in dev
        ),
        limit=config.max_text_length,
    )


def _as_text(text: str) -> str:
    """Users' text, with nothing left in it that Markdown or HTML would act on."""
    return re.sub(r"[\\`*_\[\]<>&|~!$]", r"\\\g<0>", " ".join(text.split()))
