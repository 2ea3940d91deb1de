"""Training for the `hmm` method."""
