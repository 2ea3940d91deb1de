"""Trains the `gan` method's generator on clean speech, and exports it with its inversion."""
