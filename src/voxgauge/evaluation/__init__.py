"""Measures how well scores agree with listeners, in the manner of ITU-T P.1401."""
