"""Maps for editors and engines: one module a format, each reading the `Level` made of a Scene."""
