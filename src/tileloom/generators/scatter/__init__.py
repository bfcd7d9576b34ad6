"""Scatter: pack the ground with the footprints of trees, rocks and mushrooms."""

from tileloom.generators.scatter.fill import fill_region
from tileloom.generators.scatter.stage import Density, Scatter

__all__ = ["Density", "Scatter", "fill_region"]
