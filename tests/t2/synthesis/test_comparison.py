from dataclasses import replace

import numpy as np
import pytest

from bayes_petro.io.load import load_study
from bayes_petro.t2.bins import BinOptions, read_t2
from bayes_petro.t2.synthesis.comparison import MODELS, _predict_fold
from bayes_petro.t2.synthesis.samples import join_logs
from bayes_petro.t2.synthesis.scores import block_folds, split_folds, synthesis_scores


@pytest.fixture(scope="module")
def samples(tmp_path_factory, make_well, to_las):
    (well,) = load_study(to_las(make_well(0, 150, 2.0), tmp_path_factory.mktemp("t2") / "a.las")).wells
    return join_logs([(well, read_t2(well, BinOptions(t2_range=(1, 2048))))], ("GR", "RHOB"), [])[0]


@pytest.mark.parametrize(
    "name",
    [name if name in ("gp", "mean") else pytest.param(name, marks=pytest.mark.slow) for name in MODELS],
)
def test_no_model_sees_the_held_out_distributions(samples, name):
    fold = split_folds(samples, "blocks", 0)[0]
    predicted, _ = _predict_fold(name, samples, fold, 0)
    spoilt = replace(samples, amplitudes=np.where(fold.test[:, None], 9.0, samples.amplitudes))
    np.testing.assert_array_equal(_predict_fold(name, spoilt, fold, 0)[0], predicted)
    assert predicted.min() >= 0
    assert name == "mean" or synthesis_scores(samples.amplitudes[fold.test], predicted[0])["median_r2"] > 0.9


def test_blocks_are_50_m_and_a_short_log_still_has_five_folds(samples):
    np.testing.assert_array_equal(block_folds(samples), (samples.depth - 1000) // 50 % 5)
    np.testing.assert_array_equal(block_folds(samples.take(slice(30))), np.arange(30) // 3 % 5)
