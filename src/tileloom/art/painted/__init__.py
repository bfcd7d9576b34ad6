"""Art that needs no files: tilesets painted by code from each kind's colour and style."""

from tileloom.art.painted.shore_sheet import paint_shore_sheet
from tileloom.art.painted.styles import STYLES
from tileloom.art.painted.tileset import PaintedTileset

__all__ = ["STYLES", "PaintedTileset", "paint_shore_sheet"]
