"""Training for the `p563` method."""
