"""From a `.cfg` file to typed settings to objects; training, testing, sweeps and results."""
