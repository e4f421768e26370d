"""The forms that pooling and the recurrence take in a graph. Nothing in them is padded."""

from functools import cached_property
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from ..models.encoder import BiRNN
from ..models.modeling_qamatch import QAMatchPreTrainedModel
from ..models.segments import Index, Segments, as_index, take
from .recurrence import DOMAIN, function_of


def make_traceable(model: QAMatchPreTrainedModel) -> None:
    """Change a model, in place, into one whose trace computes the same with fast ops."""
    model.segments = GraphSegments
    for name, module in model.named_modules():
        if isinstance(module, BiRNN):
            module.__class__ = GraphBiRNN
            module.function = function_of(module.rnn, name.replace(".", "_"))


def functions_in(module: nn.Module) -> list[onnx.FunctionProto]:
    """Those that the module's trace may call."""
    return [each.function for each in module.modules() if isinstance(each, GraphBiRNN)]


class GraphSegments(Segments):
    @cached_property
    def owners(self) -> Tensor:
        marks = torch.zeros(self.lengths.sum(), dtype=torch.long)  # type: ignore[call-overload]
        return marks.scatter(0, self.starts, self.lengths.sign()).cumsum(0) - 1

    def blocks(self, chosen: Tensor, budget: int) -> list[slice]:
        return [slice(None)]

    @staticmethod
    def project(values: Tensor, rows: Tensor, weight: Tensor) -> Tensor:
        """ONNX Runtime is slow to find distinct values, so the rows are ticked off."""
        ticks = torch.zeros(values.shape[0], dtype=torch.long)
        ticks = ticks.scatter(0, rows, torch.ones_like(rows))
        distinct = take(values, ticks.nonzero().squeeze(1))
        return take(distinct @ weight, take(ticks.cumsum(0) - 1, rows))

    def sum(self, values: Tensor) -> Tensor:
        zeros = torch.zeros_like(take(values, self.starts))
        return _Scatter.apply(zeros, self.owners, values, "add")

    def max(self, values: Tensor) -> Tensor:
        return _Scatter.apply(take(values, self.starts), self.owners, values, "max")

    def softmax(self, scores: Tensor) -> Tensor:
        weights = (scores - self.spread(self.max(scores))).exp()
        return weights / self.spread(self.sum(weights))

    def weighted_sum(self, values: Tensor, weights: Tensor, rows: Tensor | None = None) -> Tensor:
        return self.sum((values if rows is None else take(values, rows)) * weights[:, None])


class GraphBiRNN(BiRNN):
    function: onnx.FunctionProto

    def states(self, inputs: Tensor, rows: Index, lengths: Index) -> Tensor:
        width = 2 * self.rnn.hidden_size
        return _Call.apply(self.function.name, width, inputs, as_index(rows), as_index(lengths))


class FastForms(TorchFunctionMode):
    """While it is on, two ops that ONNX Runtime is slow at on vectors are traced in other forms."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is Tensor.index_select and args[0].ndim == 1:
            return args[0].gather(0, args[2])  # seven times as fast
        if func is Tensor.matmul and (args[0].ndim, args[1].ndim) == (2, 1):
            return (args[1][None] @ args[0].T).squeeze(0)  # fifty times
        return func(*args, **kwargs or {})


class _Scatter(torch.autograd.Function):
    """Combines each update with a row of the start. Torch's own op is exported cell by cell."""

    @staticmethod
    def forward(ctx: Any, start: Tensor, rows: Tensor, updates: Tensor, how: str) -> Tensor:
        if how == "add":
            return start.index_add(0, rows, updates)
        return start.index_reduce(0, rows, updates, "amax")

    @staticmethod
    def symbolic(graph: Any, start: Any, rows: Any, updates: Any, how: str) -> Any:
        column = graph.op("Unsqueeze", rows, graph.op("Constant", value_t=torch.tensor([1])))
        return graph.op("ScatterND", start, column, updates, reduction_s=how)


class _Call(torch.autograd.Function):
    """A call of one of our functions. Tracing needs only the shape of its result."""

    @staticmethod
    def forward(ctx: Any, name: str, width: int, inputs: Tensor, rows: Tensor, *_: Tensor) -> Any:
        return inputs.new_zeros(len(rows), width)

    @staticmethod
    def symbolic(graph: Any, name: str, width: int, *arguments: Any) -> Any:
        states = graph.op(f"{DOMAIN}::{name}", *arguments)
        return states.setType(arguments[0].type().with_sizes([None, width]))
