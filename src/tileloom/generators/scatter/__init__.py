"""Scatter: plant the ground with the footprints of trees, rocks and mushrooms."""

from tileloom.generators.scatter.fill import fill_region
from tileloom.generators.scatter.planting import Density, Planting
from tileloom.generators.scatter.sprinkle import Sprinkle
from tileloom.generators.scatter.stage import Scatter

__all__ = ["Density", "Planting", "Scatter", "Sprinkle", "fill_region"]
