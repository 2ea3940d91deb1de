"""Makes models: the simulator, the labellers and fitting. Scoring imports none of this."""
