"""The models that a GP has to beat, as scikit-learn estimators."""
