"""Turns simulated clips into targets to learn from. Every label is model-made."""
