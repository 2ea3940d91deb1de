"""Training for the `neural` method."""
