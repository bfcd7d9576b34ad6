"""What people made by hand: maps to stamp into a world, and repair to suit their tilesets."""

from tileloom.generators.handmade.maps import Map, MapTile
from tileloom.generators.handmade.repair import Repair
from tileloom.generators.handmade.rules import DrawablePatterns, repair_terrains

__all__ = ["DrawablePatterns", "Map", "MapTile", "Repair", "repair_terrains"]
