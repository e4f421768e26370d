"""Rebuild the soft labels: fine-tune the teacher, and judge the pairs of taught.parquet again.

python -m experiments.general.teacher new.parquet    # wants a GPU

To train on the result, put it in place of $QAMATCH_DATA/community/taught.parquet.
"""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa
import torch
from pyarrow import parquet
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer, Trainer, TrainingArguments, set_seed

from hf_qamatch.files import replacing
from hf_qamatch.models.cleaning import clean
from hf_qamatch.training.hardware import choose_device, has_bfloat16

from ..workspace import corpora
from .community import ROLES, Thread, taught_pair, training_threads

MODEL = "answerdotai/ModernBERT-large"
QUESTION_TOKENS, REPLY_START, REPLY_END = 144, 180, 60
BATCH_SIZE, LEARNING_RATE = 64, 3e-5
ROLE_PASSES = 2
PEOPLES_PAIRS, CROSSED_PAIRS = 44_000, 14_000  # These say only "answer" or not, and get one pass.


@dataclass(frozen=True)
class Example:
    question: str
    reply: str
    roles: Sequence[str] = ()  # Its role is one of these.


class Teacher(nn.Module):
    """An encoder, with a linear layer on the mean of the reply's states."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.encoder = AutoModel.from_pretrained(name, dtype=torch.float32)
        self.head = nn.Linear(self.encoder.config.hidden_size, len(ROLES))

    def collate(self, examples: list[Example]) -> dict[str, Tensor]:
        first, separator = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        ids, in_reply = [], []
        for example in examples:
            texts = [clean(example.question), clean(example.reply)]
            question, reply = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
            question = [first, *question[:QUESTION_TOKENS], separator]
            reply = [*reply[:REPLY_START], *reply[REPLY_START:][-REPLY_END:], separator]
            ids.append(torch.tensor(question + reply))
            in_reply.append(torch.arange(len(ids[-1])) >= len(question))
        pad = nn.utils.rnn.pad_sequence
        return {
            "ids": pad(ids, batch_first=True, padding_value=self.tokenizer.pad_token_id),
            "mask": pad([torch.ones_like(row) for row in ids], batch_first=True),
            "in_reply": pad(in_reply, batch_first=True),
            "allowed": torch.tensor([[role in each.roles for role in ROLES] for each in examples]),
        }

    def forward(
        self,
        ids: Tensor,  # [pairs, positions]
        mask: Tensor,  # [pairs, positions]
        in_reply: Tensor,  # [pairs, positions]
        allowed: Tensor,  # [pairs, roles]
    ) -> dict[str, Tensor]:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        means = (states * in_reply[..., None]).sum(dim=1) / in_reply.sum(dim=1, keepdim=True)
        chances = F.log_softmax(self.head(means).float(), dim=1)  # [pairs, roles]
        loss = -chances.masked_fill(~allowed, -torch.inf).logsumexp(dim=1).mean()
        return {"loss": loss, "chances": chances}


def examples_of(threads: list[Thread]) -> list[Example]:
    random, not_answer = Random(0), [role for role in ROLES if role != "answer"]
    pairs = [(thread, reply) for thread in threads for reply in thread.replies]
    with_roles = [Example(t.question, r.text, [r.role]) for t, r in pairs if r.role]
    peoples = [
        Example(t.question, r.text, ["answer"] if r.label == "Good" else not_answer)
        for t, r in pairs
        if r.label and not r.role
    ]
    crossed = []
    for _ in range(min(CROSSED_PAIRS, len(pairs))):
        (asked, _), (other, reply) = random.choices(pairs, k=2)
        if asked is not other:
            crossed.append(Example(asked.question, reply.text, not_answer))
    some = random.sample(peoples, min(PEOPLES_PAIRS, len(peoples)))
    return ROLE_PASSES * with_roles + some + crossed


def teach(name: str, folder: Path, output: Path) -> None:
    set_seed(0)
    threads, teacher, device = training_threads(folder), Teacher(name), choose_device(None)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            num_train_epochs=1,
            per_device_train_batch_size=BATCH_SIZE,
            learning_rate=LEARNING_RATE,
            bf16=has_bfloat16(device),
            use_cpu=device.type == "cpu",
            save_strategy="no",
            remove_unused_columns=False,
            report_to="none",
        )
        Trainer(teacher, arguments, teacher.collate, examples_of(threads)).train()

    by_id = {thread.id: thread for thread in threads}
    table = parquet.read_table(folder / "taught.parquet").drop_columns(list(ROLES))
    parts = []
    for batch in tqdm(table.to_batches(4 * BATCH_SIZE), "Labelling"):
        inputs = teacher.collate([Example(*taught_pair(row, by_id)) for row in batch.to_pylist()])
        with torch.inference_mode():
            outputs = teacher.eval()(**{key: value.to(device) for key, value in inputs.items()})
        parts.append(outputs["chances"].cpu().numpy())
    for role, column in zip(ROLES, np.concatenate(parts).T, strict=True):
        table = table.append_column(role, pa.array(column))
    with replacing(output) as partial:
        parquet.write_table(table, partial)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default=MODEL)
    args = parser.parse_args()
    teach(args.model, corpora() / "community", args.output)
