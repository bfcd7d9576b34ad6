"""Save files and baked stores."""
