"""Endless 2D tile worlds for games."""
