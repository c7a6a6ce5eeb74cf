"""Porosity and permeability from well logs, with Bayesian Gaussian processes."""
