"""Places that a recipe chooses."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pydantic

from tileloom.core.arrays import Mask
from tileloom.core.errors import TileloomError
from tileloom.core.noise import PerlinNoise
from tileloom.engine.context import Context
from tileloom.engine.features import MAX_MARKER_KIND
from tileloom.engine.kinds import Name
from tileloom.engine.model import Coordinate, Model
from tileloom.generators.places.layout import town_rect

MAX_PINS = 256

MarkerKind = Annotated[Name, pydantic.Field(max_length=MAX_MARKER_KIND)]
Radius = Annotated[int, pydantic.Field(ge=10, le=100)]


class _Pin(Model):
    x: Coordinate
    y: Coordinate


class EntrancePin(_Pin):
    """A dungeon entrance at a tile of the recipe's choosing."""


class TownPin(_Pin):
    """A town around a tile of the recipe's choosing."""

    radius: Radius = 30


def check_pins(context: Context, pins: Sequence[_Pin]) -> None:
    for number, pin in enumerate(pins, 1):
        if context.bounds and not context.bounds.contains(pin.x, pin.y):
            raise TileloomError(
                f"pins[{number}]: {pin.x},{pin.y} is off the map {context.bounds}; move it inside"
            )


def made_land(pin: TownPin) -> Mask:
    """The ragged disc of a pinned town's rectangle that is land whatever the fields say."""
    rect = town_rect(pin.x, pin.y, pin.radius)
    away = np.arange(rect.w) - rect.w // 2
    ragged = PerlinNoise(f"{pin.x},{pin.y}").grid(*rect, scale=1 / pin.radius, octaves=2)
    shore = np.maximum(pin.radius * (0.9 + 0.6 * ragged), 10)
    made: Mask = away * away + (away * away)[:, np.newaxis] < shore * shore
    return made
