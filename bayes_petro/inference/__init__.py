"""The PyMC model, MAP and NUTS. The only package that imports PyMC."""
