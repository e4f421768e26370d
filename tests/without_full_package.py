"""Makes an interpreter look like a light install, when it is copied as `sitecustomize.py`.

The modules that HIDDEN_MODULES names cannot be found, and neither can the full distribution.
"""

import os
import sys
from importlib.machinery import PathFinder

HIDDEN = set(os.environ["HIDDEN_MODULES"].split())


class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name in HIDDEN else super().find_spec(name, path, target)

    @staticmethod
    def find_distributions(context):
        return [] if context.name == "hf-qamatch" else PathFinder.find_distributions(context)


sys.meta_path[sys.meta_path.index(PathFinder)] = Finder
