"""Scatter: pack the ground with the footprints of trees, rocks and mushrooms."""

from tileloom.generators.scatter.fill import fill_region

__all__ = ["fill_region"]
