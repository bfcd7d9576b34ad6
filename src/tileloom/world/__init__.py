"""The thin public face over recipes, the engine and the art."""
