"""From a `.cfg` file to typed settings, and from those to objects."""
