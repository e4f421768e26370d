"""Score threads in bulk with Ray Data, from Parquet files to a folder of Parquet files.

The input has a row for each reply, in any order and any file, with the columns question_id,
position (its place or time in the thread), question, answer, asker and author.
"""

import argparse
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zlib import crc32

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
if "RAY_ADDRESS" not in os.environ:
    # Despite its name, this keeps a local cluster on loopback on every system.
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex())

import numpy as np
import pyarrow as pa
import ray

from hf_qamatch import Matcher

ROWS_PER_SHARD = 50_000


def with_shard(rows: pa.Table, shards: int) -> pa.Table:
    """A reply's score depends on the rest of its thread, so a thread goes to one shard."""
    numbers = [crc32(str(key).encode()) % shards for key in rows["question_id"].to_pylist()]
    return rows.append_column("shard", pa.array(numbers, pa.int32()))


def scored(shard: pa.Table, model: str | None) -> pa.Table:
    """A shard's rows, with a score, or else the reason why the model cannot read the question."""
    matcher = Matcher.from_pretrained(model)
    rows = shard.drop_columns("shard").sort_by("position")
    reasons = pa.array(matcher.unreadable(rows["question"]), pa.string())
    is_readable = reasons.is_null().to_numpy(zero_copy_only=False)
    readable = rows.filter(is_readable).to_pydict()
    probabilities = matcher.predict(
        zip(readable["question"], readable["answer"], strict=True),
        threads=readable["question_id"],
        askers=readable["asker"],
        authors=readable["author"],
        check_language=False,
    )
    scores = np.zeros(len(rows))
    scores[is_readable] = probabilities[:, matcher.labels.index(matcher.positive_label)]
    rows = rows.append_column("score", pa.array(scores, mask=~is_readable))
    return rows.append_column("reason", reasons)


@contextmanager
def local_cluster() -> Iterator[None]:
    """A cluster that talks to no other machine.

    Even with its statistics off, a new cluster asks the clouds' metadata addresses where it runs,
    unless its home folder has a certain file. So it gets a home of its own, and its tasks get ours.
    """
    variable = "USERPROFILE" if os.name == "nt" else "HOME"
    ours = {variable: str(Path.home())}
    with TemporaryDirectory() as home:
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ[variable] = home
        with ray.init("local", include_dashboard=False, runtime_env={"env_vars": ours}):
            os.environ.update(ours)
            yield


def score_files(source: str, output: str, model: str | None) -> None:
    replies = ray.data.read_parquet(source)
    cores = int(ray.cluster_resources()["CPU"])
    shards = max(cores, replies.count() // ROWS_PER_SHARD)
    replies = replies.map_batches(with_shard, fn_args=[shards], batch_format="pyarrow")
    results = replies.groupby("shard", num_partitions=shards).map_groups(
        scored, fn_args=[model], batch_format="pyarrow"
    )
    results.write_parquet(output, mode=ray.data.SaveMode.ERROR)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a Parquet file, or a folder of them")
    parser.add_argument("output", help="a new folder")
    parser.add_argument("--model", help="a checkpoint that every machine can reach")
    options = parser.parse_args()

    with ray.init() if "RAY_ADDRESS" in os.environ else local_cluster():
        score_files(options.source, options.output, options.model)


if __name__ == "__main__":
    main()
