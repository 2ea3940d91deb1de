"""Training for the `anique` method."""
