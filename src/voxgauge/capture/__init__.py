"""Finds the calls in a packet capture, and plays each as its listeners heard it."""
