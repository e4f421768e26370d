"""A device that is not the CPU, for machines that have none. It computes on the CPU all the same.

Its tensors say that they are on "meta". Like CUDA, it refuses ops that mix devices, and numpy
cannot read it. It counts what costs a real GPU time.
"""

from collections import Counter

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only

DEVICE, CPU = torch.device("meta"), torch.device("cpu")
# The host has to wait for these: it needs their value, or the size of their result.
WAITING = {"_local_scalar_dense", "_unique2", "nonzero", "repeat_interleave", "bincount", "equal"}
INDEXING = {
    "index",
    "index_put",
    "index_put_",
    "_index_put_impl_",
}  # CUDA takes the host's indices.


class OnDevice(torch.Tensor):
    @staticmethod
    def __new__(cls, values):
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset()}
        tensor = cls._make_wrapper_subclass(
            cls, values.shape, dtype=values.dtype, device=DEVICE, **layout
        )
        tensor.held = values
        return tensor

    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, func, types, args=(), kwargs=None):
        raise RuntimeError("The pretended device is used outside its context.")

    def tolist(self):
        return self.cpu().tolist()

    def untyped_storage(self):
        return self.held.untyped_storage()


class PretendDevice(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.counts = Counter()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        kwargs, name = kwargs or {}, func.overloadpacket.__name__
        tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        there = [each for each in tensors if isinstance(each, OnDevice)]
        here = [each for each in tensors if not isinstance(each, OnDevice) and each.ndim]
        target = kwargs.get("device") or (DEVICE if there else CPU)
        if not there and target == CPU:
            if not func.is_view:
                self.counts["values computed on the host"] += sum(each.numel() for each in here)
            return func(*args, **kwargs)

        if name == "copy_":
            target = args[0].device
        elif there and here and not (name in INDEXING and isinstance(args[0], OnDevice)):
            raise RuntimeError(f"{func} got tensors on two devices.")
        self.counts["copies to the device"] += len(here) * (
            name in {"_to_copy", "copy_", *INDEXING}
        )
        self.counts["waits"] += name in WAITING or target == CPU
        self.counts["launches"] += not func.is_view

        def on_host(each):
            return each.held if isinstance(each, OnDevice) else CPU if each is target else each

        result = func(*tree_map(on_host, args), **tree_map(on_host, kwargs))
        if target == CPU:
            return result
        sizes = [each.numel() for each in tree_leaves(result) if isinstance(each, torch.Tensor)]
        self.counts["largest tensor"] = max([self.counts["largest tensor"], *sizes])
        changed = {id(each.held): each for each in there if func._schema.is_mutable}
        return tree_map_only(
            torch.Tensor,
            lambda each: changed[id(each)] if id(each) in changed else OnDevice(each),
            result,
        )
