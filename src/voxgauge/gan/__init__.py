"""Chapter 5 of Hakami's thesis: how far speech lies from what a clean-speech generator makes."""
