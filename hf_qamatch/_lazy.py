"""Package exports that are imported on first use, so that `qamatch --help` needs no torch."""

from collections.abc import Callable
from importlib import import_module

from .extras import advising


def lazy_exports(package: str, modules: dict[str, list[str]]) -> Callable[[str], object]:
    """Return a module `__getattr__` for names listed under the relative module that has them."""
    homes = {name: module for module, names in modules.items() for name in names}

    @advising()
    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(homes[name], package), name)

    return load
