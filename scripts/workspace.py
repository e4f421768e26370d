"""Where the scripts find the repository and the corpora."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def corpora() -> Path:
    if not os.environ.get("QAMATCH_DATA"):
        sys.exit("Set QAMATCH_DATA to the folder of corpora (see docs/reproduction.md).")
    return Path(os.environ["QAMATCH_DATA"])
