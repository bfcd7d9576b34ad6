"""Fields to shape land with: plain or ridged noise, warps, distances and formulas."""

from dataclasses import replace

import numpy as np
import pydantic

from tileloom.core.arrays import Floats
from tileloom.engine.context import Context
from tileloom.engine.field import Field, Octaves, Sampler, Scale
from tileloom.engine.kinds import Name
from tileloom.engine.model import Coordinate, Share
from tileloom.generators.landscape.formula import Formula
from tileloom.generators.landscape.probe import Probe, ProbedField, check_fields

# In cycles per sample.
_FINEST = 0.3
_USUAL_RIDGE = 0.8


class PerlinField(ProbedField):
    """Smooth noise from -1 to 1, mostly within 0.4 of 0."""

    scale: Scale = 0.05
    """Cycles per tile."""
    octaves: Octaves = 3
    persistence: Share = 0.5
    """The weight of each octave relative to the one before."""
    ridged: bool = False
    """Give `1 - abs(noise)`, which rises to 1 along sharp, winding crests."""

    def compute(self, context: Context, probe: Probe) -> Floats:
        values = probe.noise(context.key, self.scale, self.octaves, self.persistence)
        return self._shaped(values)

    def _shaped(self, values: Floats) -> Floats:
        if self.ridged:
            np.subtract(1, np.abs(values, out=values), out=values)
        return values

    def for_preview(self, stride: int) -> Field:
        """Octaves too fine for the samples would show only as grain, so they are left out."""
        seen = sum(self.scale * (stride << octave) <= _FINEST for octave in range(self.octaves))
        field = self if seen == self.octaves else _BlurredPerlinField(**dict(self), seen=seen)
        return ProbedField.for_preview(field, stride)


class _BlurredPerlinField(PerlinField):
    seen: int
    """How many of the octaves count."""

    def compute(self, context: Context, probe: Probe) -> Floats:
        if not self.seen:
            return np.full(probe.shape, _USUAL_RIDGE * self.ridged, dtype=np.float32)
        weights = [self.persistence**octave for octave in range(self.octaves)]
        values = probe.noise(context.key, self.scale, self.seen, self.persistence)
        values *= np.float32(sum(weights[: self.seen]) / sum(weights))
        return self._shaped(values)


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
        return [Sampler(push, replace(context, seed=context.seed.derive(axis))) for axis in "xy"]

    def compute(self, context: Context, probe: Probe) -> Floats:
        dx, dy = (probe.read(push).astype(np.float64) * self.distance for push in context.prepared)
        return Probe(probe.x + dx, probe.y + dy).read(context.field(self.field))


class DistanceField(ProbedField):
    """Tiles from a point, as the crow flies: for a lone island, or a mild start to a wild world."""

    x: Coordinate = 0
    y: Coordinate = 0

    def compute(self, context: Context, probe: Probe) -> Floats:
        dx, dy = probe.x - float(self.x), probe.y - float(self.y)
        return np.asarray(np.sqrt(dx * dx + dy * dy), dtype=np.float32)


class FormulaField(ProbedField):
    """Arithmetic on earlier fields, such as `continents + 0.2 * max(hills, 0)`."""

    formula: Formula

    def prepare(self, context: Context) -> None:
        check_fields(context, self.formula)

    def compute(self, context: Context, probe: Probe) -> Floats:
        return probe.evaluate(context, self.formula).astype(np.float32, copy=False)
