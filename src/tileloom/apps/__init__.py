"""Programs built on the public names."""
