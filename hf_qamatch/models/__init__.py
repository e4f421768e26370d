"""The models, whose code travels inside every checkpoint.

For a checkpoint to load without this package, the modules here stay flat, import one another only
as `from .module import name`, and need nothing but torch, transformers and numpy.
"""
