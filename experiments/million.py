"""The peak memory of preparing and fitting on a million pairs, on made-up text of a forum's length.

python -m experiments.million                                    # a million labelled pairs
python -m experiments.million --labelled 27000 --soft 1500000    # few labels, and soft labels

It runs `qamatch train` in a process of its own, for one epoch, and passes other options on.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from hf_qamatch.backends.checkpoint import BUNDLED

from .workspace import RESULTS

REPLIES = 5  # to each question
QUESTION_WORDS, ANSWER_WORDS = 60, 45  # on average
BLOCK = 10_000  # rows


def write_pairs(path: Path, count: int, soft: bool) -> None:
    """Every text is distinct. Words are drawn from the bundled vocabulary, by Zipf's law."""
    vocabulary = json.loads((BUNDLED / "tokenizer.json").read_bytes())["model"]["vocab"]
    words = np.array(
        [word for word in vocabulary if word.isascii() and word.isalpha()][26:], object
    )
    shares = 1 / np.arange(1, len(words) + 1)
    generator = np.random.default_rng(int(soft))

    def texts(number: int, mean: int) -> list[str]:
        lengths = 8 + generator.geometric(1 / (mean - 8), number)
        drawn = generator.choice(words, lengths.sum(), p=shares / shares.sum())
        return [" ".join(text) for text in np.split(drawn, lengths.cumsum()[:-1])]

    def block(start: int) -> pa.Table:
        rows = np.arange(min(BLOCK, count - start))
        questions = texts(len(rows) // REPLIES + 1, QUESTION_WORDS)
        is_good = generator.random(len(rows)) < 0.4
        answers = zip(texts(len(rows), ANSWER_WORDS), is_good, strict=True)
        columns = {
            "question_id": (start + rows) // REPLIES,
            "question": [questions[row // REPLIES] for row in rows],
            "answer": ["try " + text if good else text for text, good in answers],
        }
        if soft:
            return pa.table(columns | {"score": np.where(is_good, 0.9, 0.1)})
        return pa.table(columns | {"label": np.where(is_good, "Good", "Bad")})

    first = block(0)
    with parquet.ParquetWriter(path, first.schema) as file:
        file.write_table(first)
        for start in range(BLOCK, count, BLOCK):
            file.write_table(block(start))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=int, default=1_000_000, metavar="PAIRS")
    parser.add_argument("--soft", type=int, default=0, metavar="PAIRS")
    args, passed_on = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        labelled, soft, output = (Path(name, each) for each in ("a.parquet", "b.parquet", "model"))
        write_pairs(labelled, args.labelled, soft=False)
        command = [sys.executable, "-m", "hf_qamatch", "train", str(labelled), f"--output={output}"]
        command += ["--base=bundled", "--threads", "--set=epochs=1", "--set=adversarial=0"]
        if args.soft:
            write_pairs(soft, args.soft, soft=True)
            command.append(f"--soft-labels={soft}")
        started = time.perf_counter()
        subprocess.run([*command, *passed_on], check=True, stdout=sys.stderr)
        seconds = time.perf_counter() - started
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = {
        "labelled_pairs": args.labelled,
        "soft_pairs": args.soft,
        "options": passed_on,
        # Mapped files count too, as far as they were read.
        "peak_gigabytes": round(
            usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 2
        ),
        "seconds": round(seconds),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime),
    }
    print(json.dumps(result))
    (RESULTS / "million.json").write_text(json.dumps(result) + "\n", "utf-8")


if __name__ == "__main__":
    main()
