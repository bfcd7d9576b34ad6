"""Rectangles, seeds, hashes, noise and groups: plain functions on arrays."""
