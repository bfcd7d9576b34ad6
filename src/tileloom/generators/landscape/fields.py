"""Fields to shape land with: plain or ridged noise, warps and formulas."""

from dataclasses import replace
from typing import Any

import numpy as np
import pydantic

from tileloom.core.arrays import Floats
from tileloom.core.noise import PerlinNoise
from tileloom.engine.context import Context
from tileloom.engine.field import Octaves, Sampler, Scale
from tileloom.engine.kinds import Name
from tileloom.engine.model import Share
from tileloom.generators.landscape.formula import Formula
from tileloom.generators.landscape.probe import Probe, ProbedField, check_fields


class PerlinField(ProbedField):
    """Smooth noise from -1 to 1, mostly within 0.4 of 0."""

    scale: Scale = 0.05
    """Cycles per tile."""
    octaves: Octaves = 3
    persistence: Share = 0.5
    """The weight of each octave relative to the one before."""
    ridged: bool = False
    """Give `1 - abs(noise)`, which rises to 1 along sharp, winding crests."""

    def prepare(self, context: Context) -> PerlinNoise:
        return PerlinNoise(context.seed)

    def compute(self, context: Context, probe: Probe) -> Floats:
        noise: PerlinNoise = context.prepared
        look: dict[str, Any] = {
            "scale": self.scale,
            "octaves": self.octaves,
            "persistence": self.persistence,
        }
        if probe.grid:
            values = noise.grid(*probe.grid[0], stride=probe.grid[1], **look)
        else:
            values = noise.at(probe.x, probe.y, **look)
        return 1 - abs(values) if self.ridged else values


class WarpField(ProbedField):
    """Another field, pushed about by noise, so that round shapes grow capes and bays."""

    field: Name
    distance: float = pydantic.Field(default=20, ge=0, le=10**6)
    """The furthest push along each axis, in tiles. A usual one is a quarter of that."""
    scale: Scale = 0.01
    """Cycles per tile of the pushing noise."""
    octaves: Octaves = 2

    def prepare(self, context: Context) -> list[Sampler]:
        context.field(self.field)
        push = PerlinField(scale=self.scale, octaves=self.octaves)
        noises = (PerlinNoise(context.seed.derive(axis)) for axis in "xy")
        return [Sampler(push, replace(context, prepared=noise)) for noise in noises]

    def compute(self, context: Context, probe: Probe) -> Floats:
        dx, dy = (probe.read(push).astype(np.float64) * self.distance for push in context.prepared)
        return Probe(probe.x + dx, probe.y + dy).read(context.field(self.field))


class FormulaField(ProbedField):
    """Arithmetic on earlier fields, such as `continents + 0.2 * max(hills, 0)`."""

    formula: Formula

    def prepare(self, context: Context) -> None:
        check_fields(context, self.formula)

    def compute(self, context: Context, probe: Probe) -> Floats:
        return probe.evaluate(context, self.formula).astype(np.float32, copy=False)
