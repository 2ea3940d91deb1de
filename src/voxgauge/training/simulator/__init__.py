"""The degradation simulator: turns clean speech into calls, and records what it did to each."""
