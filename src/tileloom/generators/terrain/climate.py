"""The first pass: a biome for each sub-chunk, from its temperature and humidity.

             dry            moderate        wet
cold         snowy_peaks    snowy_plains    frozen_ocean
temperate    plains         forest          ocean
hot          desert         savanna         luke_ocean
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from tileloom.core.arrays import Bytes
from tileloom.engine.area import Area
from tileloom.engine.field import Field, NoiseField, Octaves, Scale
from tileloom.engine.model import Model, Share
from tileloom.engine.stage import Stage

SUBCHUNK_SIZE = 4

_LOW, _HIGH = 0.33, 0.67


class BiomeType(IntEnum):
    """The values of the `biome` layer."""

    SNOWY_PEAKS = 0
    SNOWY_PLAINS = 1
    FROZEN_OCEAN = 2
    PLAINS = 3
    FOREST = 4
    OCEAN = 5
    DESERT = 6
    SAVANNA = 7
    LUKE_OCEAN = 8


BIOME_NAMES = tuple(biome.name.lower() for biome in BiomeType)


def determine_biome(temperature: ArrayLike, humidity: ArrayLike) -> Bytes:
    """The biome for each temperature and humidity, both from 0 to 1.

    >>> BiomeType(determine_biome(0.9, 0.1))
    <BiomeType.DESERT: 6>
    """
    return _third(np.asarray(temperature)) * np.uint8(3) + _third(np.asarray(humidity))


def _third(values: np.ndarray) -> Bytes:
    third: Bytes = np.add(values >= _LOW, values >= _HIGH, dtype=np.uint8)
    return third


class ClimateParameters(Model):
    temperature_scale: Scale = 0.0025
    """Cycles per tile."""
    temperature_octaves: Octaves = 3
    temperature_persistence: Share = 0.4
    humidity_scale: Scale = 0.0025
    """Cycles per tile."""
    humidity_octaves: Octaves = 3
    humidity_persistence: Share = 0.4


class Biomes(ClimateParameters, Stage):
    """Write the `biome` layer, and offer the `temperature` and `humidity` fields behind it."""

    writes = ("biome",)

    @property
    def labels(self) -> Mapping[str, Sequence[str]]:
        return {"biome": BIOME_NAMES}

    def fields(self) -> Mapping[str, Field]:
        return {
            "temperature": NoiseField(
                scale=self.temperature_scale,
                octaves=self.temperature_octaves,
                persistence=self.temperature_persistence,
            ),
            "humidity": NoiseField(
                scale=self.humidity_scale,
                octaves=self.humidity_octaves,
                persistence=self.humidity_persistence,
            ),
        }

    def apply(self, area: Area) -> None:
        # Each sub-chunk takes the climate of its top-left tile.
        col, row, cols, rows = area.rect.coarse(SUBCHUNK_SIZE)
        x, y = col * SUBCHUNK_SIZE, row * SUBCHUNK_SIZE
        temperature, humidity = (
            area.context.field(name).grid(x, y, cols, rows, stride=SUBCHUNK_SIZE)
            for name in ("temperature", "humidity")
        )
        biomes = determine_biome(temperature, humidity)
        tiles = biomes.repeat(SUBCHUNK_SIZE, axis=1).repeat(SUBCHUNK_SIZE, axis=0)
        area["biome"] = tiles[area.rect.y - y :, area.rect.x - x :][: area.rect.h, : area.rect.w]

    def preview(self, area: Area) -> None:
        area["biome"] = determine_biome(area.field("temperature"), area.field("humidity"))
