"""Folds, scores, leave-out comparison and predictive checks."""
