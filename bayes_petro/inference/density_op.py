"""A log density that is computed outside PyTensor, as one node of a graph."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import grad_not_implemented
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.op import Op


class DensityOp(Op):
    """`function(theta, *data)` gives the log density and its gradient in the vector theta, in one go."""

    def __init__(self, function: Callable[..., tuple[float, np.ndarray]]) -> None:
        self.function = function

    def make_node(self, *inputs: Any) -> Apply:
        return Apply(self, [pt.as_tensor_variable(each) for each in inputs], [pt.dscalar(), pt.dvector()])

    def perform(self, node: Apply, inputs: Sequence[Any], output_storage: list[list[Any]]) -> None:
        for storage, found in zip(output_storage, self.function(*inputs), strict=True):
            storage[0] = np.array(found)

    def pullback(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], cotangents: Sequence[Variable]
    ) -> list[Variable]:
        by_data = [grad_not_implemented(self, place, each) for place, each in enumerate(inputs)][1:]
        return [pt.mul(cotangents[0], outputs[1]), *by_data]

    def log_density(self, *inputs: Any) -> Any:
        return self(*inputs)[0]  # type: ignore[index]
