"""The shipped weights, and the format of a model file."""
