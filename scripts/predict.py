"""`qamatch predict` for a launcher: accelerate launch scripts/predict.py DATA --output OUT ..."""

import sys

from hf_qamatch.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["predict", "--launched", *sys.argv[1:]]))
