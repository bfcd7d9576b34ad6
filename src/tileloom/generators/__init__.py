"""The built-in stages, each a thin caller of plain functions on arrays."""
