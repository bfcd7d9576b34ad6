"""Plates: sheets of drawings, each with a frame and a footprint, that scatter plants."""

from tileloom.art.plates.geometry import Box
from tileloom.art.plates.plate import Clip, Plate, load_plate, plate_names

__all__ = ["Box", "Clip", "Plate", "load_plate", "plate_names"]
