"""Recipes: the description of a world, from Python or TOML, and the presets."""
