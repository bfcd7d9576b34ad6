"""Scatter as a stage."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
import pydantic

from tileloom.core.arrays import Bytes, Ints, Mask
from tileloom.core.errors import TileloomError, real, unknown
from tileloom.core.rect import Rect
from tileloom.core.seed import Seed
from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.features import SIXTEENTHS
from tileloom.engine.kinds import Name
from tileloom.engine.model import Model, ParameterError, Share
from tileloom.engine.stage import MAX_REACH, Stage
from tileloom.generators.scatter.fill import MAX_SIZES, MAX_WEIGHT
from tileloom.generators.scatter.neighbours import clear_of
from tileloom.generators.scatter.packer import Packer
from tileloom.generators.scatter.sweep import FULL

MAX_FOOTPRINT = 32 * SIXTEENTHS

_TILE_SHIFT = 4
_NOTHING = np.empty((0, 5), dtype=np.int64)

_Side = Annotated[int, pydantic.Field(ge=1, le=MAX_FOOTPRINT)]
_Weight = Annotated[float, pydantic.Field(ge=0, le=MAX_WEIGHT)]


class Density(Model):
    """A density that follows a field: none at `low` and beyond, rising to `peak` at `high`."""

    field: Name
    low: float = pydantic.Field(default=0, ge=-1e9, le=1e9)
    high: float = pydantic.Field(default=1, ge=-1e9, le=1e9)
    """It may be below `low`, to plant where the field is small."""
    peak: Share = 1

    @pydantic.model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if abs(self.high - self.low) < 1e-9:
            raise TileloomError(f"low and high must differ, got {self.low:g} for both")
        return self


def _as_density(given: Any) -> float | Density:
    if isinstance(given, Mapping):
        return Density(**given)
    return given if isinstance(given, Density) else real("it", given, 0, 1)


class _Prepared(NamedTuple):
    packer: Packer
    allowed: dict[str, list[int]]
    """The values of `ground`, and perhaps of `biome`, that a footprint may cover."""


class Scatter(Stage):
    """Plant a plate's clips on open ground: no surface, not reserved, and no earlier prop."""

    plate: Annotated[str, pydantic.BeforeValidator(str)] | None = None
    """A built-in plate's name, or the path of an SVG file or a folder of PNG files."""
    on: tuple[Name, ...] = ()
    """The kinds of ground that a whole footprint must lie on; by default, the walkable ones."""
    biomes: tuple[Name, ...] = ()
    """The biomes that a whole footprint must lie in; by default, any."""
    weights: Mapping[str, _Weight] = {}
    """How often each clip is chosen, by name. Those left out have 1."""
    density: Annotated[float | Density, pydantic.BeforeValidator(_as_density)] = 1.0
    """At 1 no room is left for another prop."""
    spacing: float = pydantic.Field(default=0, ge=0, le=16)
    """The least gap between a footprint and any other so far, in tiles."""
    unit_tiles: float | None = pydantic.Field(default=None, ge=0.01, le=1000)
    """How many tiles the width of the plate's `unit` layer spans."""
    decoration: bool = False
    """Whether the props can be walked through."""
    wood: bool = False
    """Whether the tiles under the props have the `wood` surface."""
    tint: Share = 0.5
    """How much colours vary from prop to prop."""
    shadow: Share = 0.3
    """The opacity of shadows."""
    outline: float = pydantic.Field(default=1, ge=0, le=4)
    """Multiplies the width of the plate's strokes."""
    pastel: Share = 0
    """How far strokes fade to a pastel."""
    mirror: bool = True
    """Whether half of the props are flipped left to right."""
    footprints: Mapping[str, tuple[_Side, _Side]] = pydantic.Field(default={}, max_length=MAX_SIZES)
    """Each clip's width and height in sixteenths of a tile. If empty, a world measures the plate."""

    writes = ("props",)

    @pydantic.model_validator(mode="after")
    def _has_clips(self) -> Self:
        if self.plate is None and not self.footprints:
            raise ParameterError("plate", 'is required, such as "conifers" or "art/trees.svg"')
        if self.footprints:
            for name in self.weights:
                if name not in self.footprints:
                    raise ParameterError("weights", str(unknown("clip", name, self.clips)))
            if not any(self.weights.get(name, 1) for name in self.footprints):
                raise ParameterError("weights", "are all 0; give a clip a weight above 0")
        return self

    @property
    def clips(self) -> Sequence[str]:
        return sorted(self.footprints)

    @property
    def reads(self) -> Sequence[str]:
        return ("ground", "surface", "reserved", *(["biome"] if self.biomes else []))

    @property
    def reach(self) -> int:
        reach = _tiles(self._packer(Seed(0)).reach)
        if reach > MAX_REACH:
            raise TileloomError(
                f"its footprints and spacing need a reach of {reach:,} tiles and the limit is "
                f"{MAX_REACH:,}; lower `unit_tiles` or `spacing`"
            )
        return reach

    @property
    def prop_reach(self) -> int | None:
        # Short of filling, it packs as if alone and then drops what hits an earlier prop. Several
        # such stages in a row then need one margin of ground between them, not the sum of theirs.
        if self._packer(Seed(0)).fills:
            return None
        return _tiles(max(map(max, self.footprints.values())) + self._gap)

    def prepare(self, context: Context) -> _Prepared:
        if isinstance(self.density, Density):
            context.field(self.density.field)  # A misspelt name fails on loading.
        walkable = [kind.name for kind in context.kinds if kind.walkable]
        allowed = {"ground": [context.kinds.value(name) for name in self.on or walkable]}
        names = list(context.labels.get("biome", ()))
        for name in self.biomes:
            if name not in names:
                raise unknown("biome", name, names)
            allowed.setdefault("biome", []).append(names.index(name))
        return _Prepared(self._packer(context.seed), allowed)

    def apply(self, area: Area) -> None:
        packer, allowed = area.context.prepared
        open_ground = (area["surface"] == 0) & ~area["reserved"]
        for layer, values in allowed.items():
            open_ground &= _among(area[layer], values)
        if not open_ground[area.inner.within(area.rect)].any():
            return
        rect, wanted = (Rect(*(SIXTEENTHS * n for n in each)) for each in (area.rect, area.inner))
        props = area["props"]
        taken: Ints = np.zeros((len(props), 5), dtype=np.int64)
        taken[:, 0], taken[:, 1] = props["x"] - rect.x, props["y"] - rect.y
        taken[:, 2], taken[:, 3] = props["w"], props["h"]

        ground = self._densities(area, open_ground)
        boxes = packer.pack(ground, _TILE_SHIFT, rect, wanted, taken if packer.fills else _NOTHING)
        if len(taken) and not packer.fills:
            boxes = boxes.compress(clear_of(boxes, taken, self._gap), axis=0)
        x, y, w, h, clip = boxes.T
        area.add_props(
            x + rect.x, y + rect.y, w, h, blocks=not self.decoration, wood=self.wood, clip=clip
        )

    @property
    def _gap(self) -> int:
        return round(self.spacing * SIXTEENTHS)

    @property
    def _peak(self) -> float:
        return self.density.peak if isinstance(self.density, Density) else self.density

    def _packer(self, seed: Seed) -> Packer:
        if not self.footprints:
            raise TileloomError("inside another stage's `parts`, it needs its `footprints` given")
        return Packer(
            [self.footprints[name] for name in self.clips],
            [self.weights.get(name, 1.0) for name in self.clips],
            seed,
            spacing=self._gap,
            peak=self._peak,
            loose=self.decoration,
        )

    def _densities(self, area: Area, open_ground: Mask) -> Bytes:
        """Each tile's density as a part of the peak, from 0 to `FULL`."""
        levels: Bytes | np.uint8 = np.uint8(FULL)
        if isinstance(ramp := self.density, Density):
            values = area.field(ramp.field) - np.float32(ramp.low)
            values *= np.float32(FULL / (ramp.high - ramp.low))
            levels = values.clip(0, FULL, out=values).astype(np.uint8)
        return open_ground.view(np.uint8) * levels


def _tiles(sixteenths: int) -> int:
    return -(-sixteenths // SIXTEENTHS)


def _among(layer: Bytes, values: Sequence[int]) -> Mask:
    # For a few values, comparing is many times faster than a table.
    found = np.zeros(layer.shape, dtype=np.bool_)
    for value in values:
        found |= layer == value
    return found
