"""The model card that training writes into a checkpoint. It holds figures, and none of the data."""

from typing import Any

from huggingface_hub import EvalResult, ModelCardData

from ..evaluation.tables import METRIC_NAMES, as_markdown, as_text, dev_rows
from ..models.configuration_qamatch import QAMatchConfig

TEMPLATE = """---
{metadata}
---

# {name}

Labels a (question, answer) pair as one of: {labels}.

```python
from transformers import pipeline

classify = pipeline("text-classification", model="this checkpoint", trust_remote_code=True)
classify({{"text": "a question", "text_pair": "an answer"}}, top_k=None)
```

{training}
## Limits

The model reads the first {limit} tokens of each text. It judges whether a reply answers the
question, as its training data did, and not whether the reply is true. That data's terms may apply.
{base}"""
BUNDLED_BASE = (
    "\nIts weights go back to bgmn-semeval, the model bundled with hf_qamatch. That was trained on "
    "SemEval-2015 and SemEval-2016 Task 3 (Nakov et al. 2015, 2016), whose terms are: free for "
    "general research use.\n"
)


def model_card(config: QAMatchConfig, summary: dict[str, Any] | None) -> str:
    """`summary` is what `training.json` holds, for a checkpoint that has one."""
    name = f"{config.model_type.upper()} answer matcher"
    dev = summary["dev"] if summary else {}
    results = [
        EvalResult(
            task_type="text-classification",
            dataset_type="custom",
            dataset_name="The training data's dev split",
            metric_type=key,
            metric_name=title,
            metric_value=round(dev[key], 4),
        )
        for key, title in METRIC_NAMES.items()
        if key in dev
    ]
    metadata = ModelCardData(
        library_name="transformers",
        pipeline_tag="text-classification",
        tags=["answer-selection", "hf_qamatch", config.model_type],
        model_name=name,
        eval_results=results or None,
    )
    return TEMPLATE.format(
        metadata=metadata.to_yaml(),
        name=name,
        labels=", ".join(as_text(str(label)) for label in (config.id2label or {}).values()),
        training=_training(summary) if summary else "",
        base=BUNDLED_BASE if config.from_bundled else "",
        limit=config.max_text_length,
    )


def _training(summary: dict[str, Any]) -> str:
    recipe = summary["recipe"]
    facts = [f"Trained with hf_qamatch on {summary['training_pairs']:,} pairs."]
    if recipe["base"] not in (None, "bundled"):
        facts.append(f"It started from {as_text(recipe['base'])}, whose data's terms may apply.")
    elif not recipe["base"]:
        facts.append(f"Its tokenizer and word vectors come from {as_text(recipe['vocabulary'])}.")
    if summary["mined_pairs"]:
        facts.append("The data had only good answers, so the bad ones were mined, in dev too.")
    if recipe["teacher"]:
        how = "fine-tuned on those pairs" if summary["teacher_fine_tuned"] else "taken as it is"
        facts.append(
            f"The teacher {as_text(recipe['teacher'])}, {how}, gave soft labels for "
            f"{summary['taught_pairs']:,} real and generated pairs."
        )
    return (
        f"## Training\n\n{' '.join(facts)}\n\n## Results on dev\n\nThe weights and class offsets "
        f"were chosen on these {summary['dev']['pairs']:,} pairs, so expect less on new data.\n\n"
        f"{as_markdown(dev_rows(summary))}\n"
    )
