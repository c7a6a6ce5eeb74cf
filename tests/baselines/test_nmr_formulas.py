import numpy as np
import pytest

from bayes_petro.baselines.catalogue import available_baselines, make_baseline

X = np.log10(np.geomspace(1, 2048, 12))


@pytest.mark.parametrize(
    ("inputs", "scale"), [(("NMR_PHI", "NMR_FFI", "NMR_LOGT2"), 1), (("TCMR", "CMFF", "T2LM"), 100)]
)
def test_formula_baselines_learn_their_constants_from_our_curves_or_a_contractors(inputs, scale):
    rng = np.random.default_rng(0)
    porosity, share, log_mean = rng.uniform([0.05, 0.1, 0.5], [0.3, 0.9, 3], (200, 3)).T
    X = np.c_[scale * porosity, scale * porosity * share, log_mean if scale == 1 else 10**log_mean]
    truths = {
        "timur-coates": 3 * (10 * porosity) ** 3 * (share / (1 - share)) ** 1.5,
        "sdr": 3 * porosity**3 * 10 ** (1.5 * log_mean),
    }
    assert available_baselines("permeability", inputs)[-2:] == tuple(truths)
    assert "sdr" not in available_baselines("permeability", inputs[:2])
    for name, k in truths.items():
        fitted = make_baseline(name, inputs, 0).fit(X, np.log10(k) + rng.normal(0, 0.02, 200))
        assert fitted.setting_ == pytest.approx({"a": 3, "m": 3, "n": 1.5}, rel=0.05)
        np.testing.assert_allclose(fitted.predict(X), np.log10(k), atol=0.02)
