"""Whole calls between two parties, healthy or with one fault, and the truth about each."""
