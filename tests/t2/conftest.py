import lasio
import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.stats import norm

TIMES = np.geomspace(1, 2048, 12)


def synthetic_well(seed, rows=600, step=0.5):
    """Synthetic logs and twelve bins in percent: GR sets the clay peak, and RHOB the free-fluid peak."""
    rng = np.random.default_rng(seed)
    clay, pores = norm.cdf(gaussian_filter1d(rng.normal(size=(2, rows)), 3) / 0.3)
    x = np.log10(TIMES)
    bins = (0.3 + 2 * clay[:, None]) * norm.pdf(x, 0.5, 0.3)
    bins += (1 + 4 * pores[:, None]) * norm.pdf(x, 1.8 + 0.7 * pores[:, None], 0.35)
    logs = {
        "DEPT": 1000 + step * np.arange(rows),
        "GR": 20 + 120 * clay + rng.normal(0, 3, rows),
        "RHOB": 2.6 - 0.4 * pores + rng.normal(0, 0.01, rows),
    }
    noisy = np.maximum(bins * rng.lognormal(0, 0.05, bins.shape) + rng.normal(0, 0.02, bins.shape), 0)
    return pd.DataFrame(logs | {f"BIN{number + 1}": column for number, column in enumerate(noisy.T)})


def write_las(frame, path, name="A"):
    las = lasio.LASFile()
    las.well["WELL"].value = name
    for curve, values in frame.items():
        unit = {"DEPT": "m", "GR": "gAPI", "RHOB": "g/cm3"}.get(curve, "pu")
        las.append_curve(curve, values.to_numpy(), unit=unit)
    las.write(str(path), version=2.0)
    return path


@pytest.fixture(scope="session")
def make_well():
    return synthetic_well


@pytest.fixture(scope="session")
def to_las():
    return write_las


@pytest.fixture(scope="session")
def run():
    """Run `bayes-petro t2 ...`, check its exit status, and return what it printed on one line."""
    from typer.testing import CliRunner

    from bayes_petro.cli.app import app

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(app, ["t2", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return " ".join(result.output.split())

    return invoke
