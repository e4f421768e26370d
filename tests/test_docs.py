"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from helpers import learnable_rows, table_of_rows, write_cells

from hf_qamatch.cli.main import main

ROOT = Path(__file__).parents[1]


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


@pytest.mark.parametrize("page", ["README.md", "docs/usage.md", "docs/metrics.md"])
def test_python_examples(page, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    assert examples(page, "python")
    for example in examples(page, "python"):
        exec(example, {})
        assert capsys.readouterr().out


@pytest.mark.parametrize("page", ["README.md", "docs/how-to.md"])
def test_commands(page, hub, tmp_path):
    for name in ("replies.xlsx", "new.csv"):
        write_cells(table_of_rows(learnable_rows()).cells, tmp_path / name)
    lines = "".join(examples(page, "sh")).replace("\\\n", " ").splitlines()
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("qamatch ")]
    assert [main(command[1:]) for command in commands] == [0] * len(commands)
    assert (tmp_path / "scored.xlsx").exists()
    pushed = hub.repos["my-org/reply-ranker"]
    assert pushed["private"] and b"general research use" in pushed["files"]["README.md"]


def test_links():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("model_cards/*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")
        ):
            path = page.parent / (target or page.name)
            assert path.exists(), f"{page.name} links to {target}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
                assert anchor.replace("-", " ") in titles, f"{page.name} links to #{anchor}"
