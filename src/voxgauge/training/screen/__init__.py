"""Training for the screen, which tells speech from tones, music and the rest."""
