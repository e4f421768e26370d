"""A bidirectional GRU or LSTM as an ONNX function, in the text syntax: tracing records no loops.

ONNX Runtime's own op projects every token anew, and pads. It is the faster for a few sequences,
end to end as one. Many go as in `models/scan.py`: each distinct input is projected once, and a step
advances both directions of the sequences that are still running. The graph chooses for each call.
"""

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import nn

DOMAIN = "qamatch"
OPSET = 18
SHUT = -1e6  # A gate's input, at which it lets nothing through.
STEP_COST = 800_000  # What a step of the loop takes to start, in multiply-adds.

_FUNCTION = """
<domain: "{domain}", opset_import: ["": {opset}]>
{name} (inputs, rows, lengths, owners) => (states) {{
    items = Shape(rows)
    steps = ReduceMax <keepdims = 0> (lengths)
    enough = Mul(steps, break_even)
    are_many = GreaterOrEqual(items, enough)
    states = If(are_many) <
        then_branch = step_by_step () => (float[?, ?] together) {{
            {order}
            {tables}
            shape = Concat <axis = 0> (two, count, hidden)
            zeros = ConstantOfShape(shape)
            none = SequenceEmpty()
            by_step, {last} = Loop(steps, "", none, {first}) <
                body = step (int64 number, bool go, seq(float[2, ?, ?]) earlier, {before})
                    => (bool go, seq(float[2, ?, ?]) so_far, {after}) {{
                    row = SequenceAt(rows_by_step, number)
                    running = Shape <start = 1> (row)
                    {narrow}
                    {products}
                    {equations}
                    so_far = SequenceInsert(earlier, next_state)
                }}>
            by_slot = ConcatFromSequence <axis = 1> (by_step)
            flat = Flatten <axis = 2> (by_slot)
            by_item = Gather(flat, item_slots)
            together = Flatten(by_item)
        }},
        else_branch = end_to_end () => (float[?, ?] in_one_run) {{
            # After each sequence comes a made-up input, which sets the state to zero.
            widened = Pad(inputs, one_more_column)
            with_separator = Concat <axis = 0> (widened, separator_row)
            separator = Shape <end = 1> (inputs)
            sequence_count = Shape(lengths)
            run_length = Add(items, sequence_count)
            separators = Expand(separator, run_length)
            item_count = Size(rows)
            item_numbers = Range(scalar_zero, item_count, scalar_one)
            places = Add(item_numbers, owners)
            run_rows = ScatterElements(separators, places, rows)
            column = Unsqueeze(run_rows, one)
            run = Gather(with_separator, column)
            read = {op} hidden_size = {hidden}, direction = "bidirectional"> (
                run, all_input_weights, all_weights, all_biases)
            by_place = Flatten(read)
            in_one_run = Gather(by_place, places)
        }}>
}}
"""
_ORDER = """
    # Slots go step after step, and within a step from the longest sequence down.
    count = Shape(lengths)
    descending, order = TopK(lengths, count)
    numbers = Range(scalar_zero, steps, scalar_one)
    number_column = Unsqueeze(numbers, one)
    is_running = Less(number_column, descending)
    running_counts = Cast <to = 7> (is_running)
    sizes = ReduceSum <keepdims = 0> (running_counts, one)
    slots = NonZero(is_running)
    slot_steps = Gather(slots, scalar_zero)
    slot_ranks = Gather(slots, scalar_one)
    slot_sequences = GatherElements(order, slot_ranks)

    # The item that each direction reads at each slot, and its row of the tables: [2, slots].
    starts = CumSum <exclusive = 1> (lengths, scalar_zero)
    ends = Add(starts, lengths)
    slot_starts = GatherElements(starts, slot_sequences)
    slot_ends = GatherElements(ends, slot_sequences)
    forward = Add(slot_starts, slot_steps)
    past_backward = Sub(slot_ends, slot_steps)
    backward = Sub(past_backward, one)
    slot_items = Concat <axis = 0> (forward, backward)
    read_rows = GatherElements(rows, slot_items)
    rows_by_direction = Reshape(read_rows, by_direction)
    even_rows = Mul(rows_by_direction, two)
    slot_rows = Add(even_rows, direction)
    rows_by_step = SplitToSequence <axis = 1> (slot_rows, sizes)

    # And the reverse, each item's two slots: [items, 2].
    items_by_direction = Reshape(slot_items, by_direction)
    slot_count = Size(slot_items)
    slot_numbers = Range(scalar_zero, slot_count, scalar_one)
    numbered = Reshape(slot_numbers, by_direction)
    found = ScatterElements <axis = 1> (numbered, items_by_direction, numbered)
    item_slots = Transpose(found)
"""
# For each gate: its inputs' share [2 * distinct inputs, hidden], and then a step's two shares.
_TABLE = """
    {gate}_projected = Gemm(inputs, {gate}_input_weight, {gate}_bias)
    {gate}_table = Reshape({gate}_projected, table_shape)
"""
_PRODUCTS = """
    {gate}_input = Gather({gate}_table, row)
    {gate}_recurrent = MatMul(state, {gate}_weight)
"""
_ACTIVATED = """
    {gate}_sum = Add({gate}_input, {gate}_recurrent)
    {gate} = {function}({gate}_sum)
"""


class _GRU:
    op = "GRU <linear_before_reset = 1,"
    gates = ("reset", "update", "candidate")  # in torch's order
    op_order = (1, 0, 2)
    shut = (0, 1)  # With these gates shut and no input to the candidate, the next state is zero.
    activations = (("reset", "Sigmoid"), ("update", "Sigmoid"))
    carried = ("state",)
    equations = """
        recalled = Add(candidate_recurrent, candidate_recurrent_bias)
        admitted = Mul(reset, recalled)
        candidate_sum = Add(candidate_input, admitted)
        candidate = Tanh(candidate_sum)
        difference = Sub(state, candidate)
        kept = Mul(update, difference)
        next_state = Add(candidate, kept)
    """


class _LSTM:
    op = "LSTM <"
    gates = ("write", "keep", "candidate", "show")
    op_order = (0, 3, 1, 2)
    shut = (0, 1, 3)
    activations = tuple(zip(gates, ("Sigmoid", "Sigmoid", "Tanh", "Sigmoid"), strict=True))
    carried = ("state", "cell")
    equations = """
        kept = Mul(keep, cell)
        written = Mul(write, candidate)
        next_cell = Add(kept, written)
        squashed = Tanh(next_cell)
        next_state = Mul(show, squashed)
    """


def function_of(rnn: nn.GRU | nn.LSTM, name: str) -> onnx.FunctionProto:
    """What `traceable.GraphBiRNN` calls by that name. It holds the layer's weights."""
    kind = _GRU if isinstance(rnn, nn.GRU) else _LSTM
    activated = [_ACTIVATED.format(gate=g, function=function) for g, function in kind.activations]
    text = _FUNCTION.format(
        domain=DOMAIN,
        opset=OPSET,
        name=name,
        op=kind.op,
        order=_ORDER,
        hidden=rnn.hidden_size,
        tables="".join(_TABLE.format(gate=gate) for gate in kind.gates),
        products="".join(_PRODUCTS.format(gate=gate) for gate in kind.gates),
        equations="".join(activated) + kind.equations,
        first=", ".join("zeros" for _ in kind.carried),
        last=", ".join(f"last_{each}" for each in kind.carried),
        before=", ".join(f"float[2, ?, ?] wide_{each}" for each in kind.carried),
        after=", ".join(f"float[2, ?, ?] next_{each}" for each in kind.carried),
        narrow="\n".join(f"{c} = Slice(wide_{c}, zero, running, one)" for c in kind.carried),
    )
    function = onnx.parser.parse_function(text)
    for key, array in _constants(rnn, kind).items():
        value = onnx.numpy_helper.from_array(array)
        function.node.insert(0, onnx.helper.make_node("Constant", [], [key], value=value))
    return function


def _constants(rnn: nn.GRU | nn.LSTM, kind: type[_GRU | _LSTM]) -> dict[str, NDArray[np.generic]]:
    hidden = rnn.hidden_size
    # Each is [directions, gates, hidden], and the weights have one more axis.
    input_weight, weight, input_bias, bias = (
        torch.stack(both).unflatten(1, (-1, hidden)).detach().numpy()
        for both in zip(*rnn.all_weights, strict=True)
    )
    order, token_cost = list(kind.op_order), input_weight.size + weight.size
    separator_weight = -input_bias[..., None]
    separator_weight[:, kind.shut] = SHUT
    run_weight = np.concatenate([input_weight, separator_weight], axis=3)
    constants = {
        "one_more_column": np.array([0, 0, 0, 1]),
        "separator_row": np.eye(1, rnn.input_size + 1, rnn.input_size, np.float32),
        "scalar_zero": np.array(0),
        "scalar_one": np.array(1),
        "direction": np.array([[0], [1]]),
        "by_direction": np.array([2, -1]),
        "zero": np.array([0]),
        "one": np.array([1]),
        "two": np.array([2]),
        "hidden": np.array([hidden]),
        "table_shape": np.array([-1, hidden]),
        "break_even": np.array(2 + STEP_COST // token_cost),
        "all_input_weights": run_weight[:, order].reshape(2, -1, rnn.input_size + 1),
        "all_weights": weight[:, order].reshape(2, -1, hidden),
        "all_biases": np.concatenate([input_bias[:, order], bias[:, order]], 1).reshape(2, -1),
    }
    biases = input_bias + bias
    if kind is _GRU:  # The reset gate scales this one, so it cannot be added beforehand.
        biases[:, 2], constants["candidate_recurrent_bias"] = input_bias[:, 2], bias[:, 2, None]
    for index, gate in enumerate(kind.gates):
        constants[f"{gate}_input_weight"] = input_weight[:, index].reshape(2 * hidden, -1).T
        constants[f"{gate}_weight"] = weight[:, index].transpose(0, 2, 1)
        constants[f"{gate}_bias"] = biases[:, index].ravel()
    return constants
