"""Pushing with the real client to a stand-in, and loading what arrived."""

import io
import json
import os
import subprocess
import sys

from datasets import Dataset, DatasetDict
from helpers import PAIRS, assert_same, learnable_rows, write_csv
from huggingface_hub import ModelCard
from pyarrow import parquet

from hf_qamatch import Matcher
from hf_qamatch.cli.main import main
from hf_qamatch.hub.push import push_dataset

WITHOUT_THE_PACKAGE = """
import json, sys
sys.modules["hf_qamatch"] = None
from transformers import AutoModel, AutoTokenizer, pipeline
name, (question, answer) = "org/bgmn-semeval", json.loads(sys.argv[1])
model = AutoModel.from_pretrained(name, trust_remote_code=True)
tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=True)
tokens = tokenizer(question, answer, return_tensors="pt")
classify = pipeline("text-classification", model=name, trust_remote_code=True, device="cpu")
found = classify({"text": question, "text_pair": answer}, top_k=None)
scores = [each["score"] for each in sorted(found, key=lambda each: each["label"])]
print(json.dumps([model(**tokens).logits.softmax(1)[0].tolist(), scores]))
"""


def test_the_round_trip(hub, tmp_path, encoder):
    write_csv(tmp_path / "secret.csv", rows := learnable_rows())
    command = "train secret.csv --output model --max-steps 2 --set model.embedding_size=8"
    assert main([*command.split(), "--vocabulary", encoder, "--push-to-hub", "org/first"]) == 0
    for name in ("notes.txt", "training_args.bin", "own_script.py", "modeling_bgmn.py"):
        (tmp_path / "model" / name).write_text("raise SystemExit('secret')")
    assert main(["export", "model"]) == main(["push", "model", "org/bgmn-semeval"]) == 0

    repo = hub.repos["org/bgmn-semeval"]
    assert repo["private"] and hub.repos["org/first"]["private"]
    others = {name for name in repo["files"] if not name.endswith(".py")} - {"onnx/pairs.onnx"}
    assert others == {"README.md", "config.json", "model.safetensors"} | {
        "tokenizer.json",
        "tokenizer_config.json",
    }
    for content in repo["files"].values():
        for private in ("secret", str(tmp_path.parent), sys.prefix, *(r["question"] for r in rows)):
            assert private.encode() not in content
    results = ModelCard(repo["files"]["README.md"].decode()).data.eval_results
    dev = json.loads((tmp_path / "model/training.json").read_text())["dev"]
    assert {r.metric_type: r.metric_value for r in results}["map"] == round(dev["map"], 4)

    expected = Matcher.from_pretrained("model").predict(PAIRS[:1])
    for backend in ("torch", "onnx"):
        matcher = Matcher.from_pretrained("org/bgmn-semeval", backend=backend)
        assert_same(matcher.predict(PAIRS[:1]), expected)
    done = subprocess.run(
        [sys.executable, "-c", WITHOUT_THE_PACKAGE, json.dumps(PAIRS[0])],
        capture_output=True,
        text=True,
        env=os.environ | {"HF_HOME": str(tmp_path / "cache")},
    )
    assert done.returncode == 0, done.stderr
    assert_same(json.loads(done.stdout), expected.repeat(2, axis=0))


def test_a_public_repository_needs_the_flag(hub, build, tmp_path, capsys):
    build("bgmn").save_pretrained("model")
    write_csv(tmp_path / "a.csv", learnable_rows())
    hub.repos["org/open"] = {"private": False, "files": {"onnx/pairs.onnx": b"stale"}}
    assert main(["push", "model", "org/open"]) == 1
    assert main(["train", "a.csv", "--output", "new", "--push-to-hub", "org/open"]) == 1
    assert capsys.readouterr().err.count("org/open is public") == 2
    assert len(hub.repos["org/open"]["files"]) == 1 and not (tmp_path / "new").exists()
    for name in ("org/open", "org/new"):
        assert main(["push", "model", name, "--public"]) == 0
        assert not hub.repos[name]["private"] and "config.json" in hub.repos[name]["files"]
    assert "onnx/pairs.onnx" not in hub.repos["org/open"]["files"]


def test_a_corpus_is_pushed_as_parquet(hub):
    push_dataset(DatasetDict({"train": Dataset.from_list(rows := learnable_rows())}), "org/pairs")
    repo = hub.repos["org/pairs"]
    (data,) = repo["files"].keys() - {"README.md"}
    assert repo["private"] and data.encode() in repo["files"]["README.md"]
    assert parquet.read_table(io.BytesIO(repo["files"][data])).to_pylist() == rows
