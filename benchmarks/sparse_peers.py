"""A peer's MAP fit, run by sparse_solver.py: python sparse_peers.py pymc|gpytorch DATA.npz

Each gets standardised arrays, a constant mean, a Matern 5/2 kernel with a length for each log, and our
inducing points, held fixed. Both run L-BFGS in double precision until they converge.
"""

import json
import resource
import sys
import time

import numpy as np


def pymc(x, y, inducing, test):
    import pymc as pm

    began = time.perf_counter()
    with pm.Model():
        lengths = pm.LogNormal("length", np.log(2), 1, shape=x.shape[1])
        covariance = pm.LogNormal("amplitude", 0, 1) ** 2 * pm.gp.cov.Matern52(x.shape[1], ls=lengths)
        gp = pm.gp.MarginalApprox(cov_func=covariance, approx="FITC")
        gp.marginal_likelihood("y", x, inducing, y, pm.LogNormal("noise", np.log(0.3), 1))
        point = pm.find_MAP(progressbar=False)
        elapsed = time.perf_counter() - began
        return elapsed, gp.predict(test, point=point, diag=True)[0]


def gpytorch(x, y, inducing, test):
    import gpytorch as gp
    import torch

    torch.set_default_dtype(torch.float64)
    x, y, inducing, test = map(torch.as_tensor, (x, y, inducing, test))

    class SGPR(gp.models.ExactGP):
        def __init__(self):
            super().__init__(x, y, gp.likelihoods.GaussianLikelihood())
            kernel = gp.kernels.ScaleKernel(gp.kernels.MaternKernel(2.5, ard_num_dims=x.shape[1]))
            self.mean, self.kernel = (
                gp.means.ConstantMean(),
                gp.kernels.InducingPointKernel(kernel, inducing, self.likelihood),
            )
            self.kernel.inducing_points.requires_grad_(False)

        def forward(self, points):
            return gp.distributions.MultivariateNormal(self.mean(points), self.kernel(points))

    began, model = time.perf_counter(), SGPR()
    objective = gp.mlls.ExactMarginalLogLikelihood(model.likelihood, model)
    free = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.LBFGS(free, max_iter=200, tolerance_change=1e-6, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        value = -objective(model(x), y)
        value.backward()
        return value

    optimiser.step(loss)
    elapsed = time.perf_counter() - began
    with torch.no_grad(), gp.settings.skip_posterior_variances():
        return elapsed, model.eval()(test).mean.numpy()


if __name__ == "__main__":
    data = np.load(sys.argv[2])
    elapsed, mean = {"pymc": pymc, "gpytorch": gpytorch}[sys.argv[1]](
        *(data[k] for k in ("x", "y", "inducing", "test"))
    )
    rmse = float(data["spread"] * np.sqrt(np.mean((mean - data["truth"]) ** 2)))
    print(
        json.dumps(
            {
                "seconds": elapsed,
                "RMSE": rmse,
                "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
            }
        )
    )
