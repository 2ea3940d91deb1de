"""Scores many files: here, on every core, or on a cluster."""
