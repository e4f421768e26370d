"""`qamatch train` for a launcher: accelerate launch scripts/train.py DATA --output DIR ..."""

import sys

from hf_qamatch.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
