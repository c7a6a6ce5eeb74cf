"""A PyTensor mode that runs a graph as NumPy calls.

Compiling the whole model takes about a minute for each kernel and fold, and LAPACK does most of the work
either way. But the Python linker goes element by element through what NumPy has no ufunc for.
"""

from functools import reduce
from typing import Any

import pytensor.tensor as pt
from pytensor.compile import Mode
from pytensor.graph.rewriting.basic import in2out, node_rewriter


@node_rewriter([pt.add, pt.mul])
def _in_pairs(_: Any, node: Any) -> Any:
    return [reduce(node.op, node.inputs).astype(node.outputs[0].dtype)] if len(node.inputs) > 2 else None


@node_rewriter([pt.clip])
def _clip_by_ufuncs(_: Any, node: Any) -> Any:
    values, least, most = node.inputs
    return [pt.minimum(pt.maximum(values, least), most)]


@node_rewriter([pt.second])
def _second_by_broadcasting(_: Any, node: Any) -> Any:
    shaped, values = node.inputs
    return [pt.alloc(values, *pt.broadcast_shape(shaped, values))] if shaped.ndim > 1 else None


_LAST = 100  # among PyTensor's own rewrites
UNCOMPILED = Mode("py", "fast_compile").register(
    (in2out(_in_pairs, _clip_by_ufuncs, _second_by_broadcasting), _LAST)
)
