"""When NUTS counts as converged."""

MAX_RHAT = 1.01
MIN_ESS = 400
MIN_BFMI = 0.3
