"""The HTTP service behind `tileloom serve`, and the page that `tileloom view` adds to it."""
