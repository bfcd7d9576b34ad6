"""General stages for shaping land from fields."""

from tileloom.generators.landscape.bands import Band, Bands

__all__ = ["Band", "Bands"]
