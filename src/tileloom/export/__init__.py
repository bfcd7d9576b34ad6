"""One module for each format, each reading a `Scene`."""
