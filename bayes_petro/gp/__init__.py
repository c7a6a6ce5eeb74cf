"""Kernels and solvers. Arrays only, no geology."""
