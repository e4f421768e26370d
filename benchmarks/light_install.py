"""Install the light distribution in each way, outside the checkout; use it, and measure it.

    python -m benchmarks.light_install [wheel] [sdist] [git] [serve] [parquet]

It needs git and a package index. The git URL gives the last commit, not the working tree.
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results" / "light_install.json"
LIMIT_MB = 300  # without extras
QUESTION, ANSWER = "Where can I get my bike fixed?", "Try the shop behind the station."
# Nothing of this checkout is importable, and git checks files out as it does on Windows.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {
    "GIT_CONFIG_COUNT": "2",
    "GIT_CONFIG_KEY_0": "core.autocrlf",
    "GIT_CONFIG_VALUE_0": "true",
    "GIT_CONFIG_KEY_1": "core.symlinks",
    "GIT_CONFIG_VALUE_1": "false",
}


@dataclass(frozen=True)
class Install:
    megabytes: int  # of a million bytes: the whole environment on disk, with its bytecode
    largest: dict[str, int]  # the megabytes of its largest folders


def run(*command: str | Path, folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def megabytes(folder: Path) -> int:
    """As `du` counts, in whole blocks, where the system tells them."""
    entries = [path.lstat() for path in folder.rglob("*")]
    sizes = (max(each.st_size, 512 * getattr(each, "st_blocks", 0)) for each in entries)
    return round(sum(sizes) / 1e6)


def built(folder: Path) -> dict[str, str]:
    """What pip is given for each way."""
    run(sys.executable, "-m", "hatchling", "build", "--directory", folder, folder=ROOT / "lite")
    (wheel,), (sdist,) = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {
        "wheel": str(wheel),
        "sdist": str(sdist),
        "git": f"git+{ROOT.as_uri()}#subdirectory=lite",
        "serve": f"{wheel}[serve]",
        "parquet": f"{wheel}[parquet]",
    }


def use(qamatch: Path, folder: Path) -> None:
    ranked = json.loads(run(qamatch, "rank", "--json", QUESTION, "lol", ANSWER, folder=folder))
    assert ranked[0]["text"] == ANSWER, ranked
    pairs = f"question,answer\n{QUESTION},lol\n{QUESTION},{ANSWER}\n"
    (folder / "pairs.csv").write_text(pairs, "utf-8")
    for command, output in [("predict", "scored.csv"), ("triage", "report.html")]:
        run(qamatch, command, "pairs.csv", "--output", output, folder=folder)
        assert QUESTION in (folder / output).read_text("utf-8")


def install(requirement: str, folder: Path) -> Install:
    environment = folder / "environment"
    venv.create(environment, symlinks=os.name != "nt")  # It has no pip of its own.
    pip = [sys.executable, "-m", "pip", "--python", str(environment)]
    run(*pip, "install", requirement, folder=folder)
    use(environment / ("Scripts" if os.name == "nt" else "bin") / "qamatch", folder)
    packages = next(environment.rglob("site-packages"))
    models = [path.name for path in (packages / "hf_qamatch" / "pretrained").iterdir()]
    assert models == ["bgmn-general"], "The others are for research only."
    sizes = {path.name: megabytes(path) for path in packages.iterdir() if path.is_dir()}
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:6]
    return Install(megabytes(environment), {name: sizes[name] for name in largest})


def main(ways: list[str]) -> None:
    installs: dict[str, Install] = {}
    with tempfile.TemporaryDirectory() as distributions:
        requirements = built(Path(distributions))
        for way in ways or requirements:
            with tempfile.TemporaryDirectory() as folder:
                installs[way] = install(requirements[way], Path(folder))
            print(f"{way}: ranks, predicts and triages in {installs[way].megabytes} MB", flush=True)
    if not ways:
        record = {way: asdict(each) for way, each in installs.items()}
        RESULTS.write_text(json.dumps(record, indent=2) + "\n", "utf-8")
    plain = installs.keys() & {"wheel", "sdist", "git"}
    if any(installs[way].megabytes >= LIMIT_MB for way in plain):
        raise SystemExit(f"The light install must take under {LIMIT_MB} MB.")


if __name__ == "__main__":
    main(sys.argv[1:])
