"""The specification, its transforms, the fitted model, prediction and the model file."""
