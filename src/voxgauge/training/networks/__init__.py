"""The layers, optimisers and augmentation that the trained networks share."""
