"""The bundled model, and the wheel that carries it."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from hf_qamatch import Matcher
from hf_qamatch.backends.checkpoint import BUNDLED

ROOT = Path(__file__).parents[1]
QUESTION = "Where can I buy a used car in Doha?"
REPLIES = ["lol", "Try the showrooms on Salwa Road, they have good prices.", "thanks guys!"]


def test_it_puts_the_answer_first():
    ranked = Matcher.from_pretrained().rank(QUESTION, REPLIES)
    assert [reply.label for reply in ranked] == ["Good", "Bad", "Bad"]
    assert ranked[0].index == 1


def test_its_code_and_card_are_current(tmp_path):
    Matcher.from_pretrained().save_pretrained(tmp_path)
    current, carried = (
        {p.name: p.read_text("utf-8") for p in f.glob("*.py")} for f in (tmp_path, BUNDLED)
    )
    assert carried == current, "run `make bundled-code`"
    assert (BUNDLED / "README.md").read_bytes() == (
        ROOT / "model_cards/bgmn-semeval.md"
    ).read_bytes()


def test_the_wheel_ranks_outside_the_checkout(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        archive.extractall(tmp_path / "site")
    assert sum(size for name, size in sizes.items() if "/pretrained/" in name) <= 20_000_000
    assert "hf_qamatch/training/recipes/bgmn.toml" in sizes
    script = "import hf_qamatch.cli.main as cli; assert 'site' in cli.__file__; exit(cli.main())"
    done = subprocess.run(
        [sys.executable, "-c", script, "rank", "--json", QUESTION, *REPLIES],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert json.loads(done.stdout)[0]["text"] == REPLIES[1]
