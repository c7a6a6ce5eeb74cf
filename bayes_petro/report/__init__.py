"""Figures and HTML pages. Nothing here fits a model."""
