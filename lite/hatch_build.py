"""Gives the light distribution the very files of the full one's wheel, without symbolic links."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilder


class FullPackageFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        is_unpacked_sdist = (here / "PKG-INFO").exists()  # It already holds the files.
        if is_unpacked_sdist or version == "editable":
            return
        included = build_data["force_include"]
        for file in WheelBuilder(str(here.parent)).recurse_included_files():
            included[file.path] = file.distribution_path
        licence = "LICENSE"
        if self.target_name == "wheel":
            licence = f"hf_qamatch_lite-{self.metadata.version}.dist-info/licenses/LICENSE"
        included[str(here.parent / "LICENSE")] = licence
