"""What lies between the interface and the core: settings, the feeding loop, and results."""
