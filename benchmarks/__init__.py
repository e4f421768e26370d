"""Speed, beside cross-encoders. Start it from the root: python -m benchmarks.speed"""

import os

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
