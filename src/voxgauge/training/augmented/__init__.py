"""Training for the `augmented` method."""
