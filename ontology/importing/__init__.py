"""From a table as its owner keeps it to a domain."""
