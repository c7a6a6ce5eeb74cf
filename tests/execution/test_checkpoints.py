from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from bayes_petro.execution.checkpoints import Checkpoints


class Pair(NamedTuple):
    mean: np.ndarray
    name: str


@dataclass(frozen=True)
class Tree:
    pairs: dict[int, Pair]
    numbers: tuple[float, ...]
    count: int
    branch: "Tree | None" = None


def test_a_tree_comes_back_with_its_types_and_every_digit(tmp_path):
    pair = Pair(np.arange(6, dtype=np.float32).reshape(2, 3), "\N{DEGREE SIGN}")
    saved = Tree({7: pair}, (0.1 + 0.2, np.nan, -np.inf), np.int64(3), Tree({}, (), 0))
    Checkpoints(tmp_path, "a", Tree).save("job", saved)
    found = Checkpoints(tmp_path, "a", Tree).load("job")
    np.testing.assert_equal(asdict(found), asdict(saved))
    assert found.pairs[7].mean.dtype == np.float32
    assert found.branch == Tree({}, (), 0)
