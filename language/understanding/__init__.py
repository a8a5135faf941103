"""From text to scored acts, and to the domain that is meant."""
