"""Villages and towns on flat, dry land."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike, NDArray

from tileloom.core.arrays import Bytes, Ints, Mask
from tileloom.core.errors import about
from tileloom.core.noise import DiscreteNoise
from tileloom.core.rect import Rect
from tileloom.engine.area import Area
from tileloom.engine.context import Context
from tileloom.engine.kinds import Name
from tileloom.engine.model import ParameterError, Share
from tileloom.engine.plan import Plan
from tileloom.engine.preview import draw_dots
from tileloom.engine.stage import Stage
from tileloom.generators.landscape.formula import Formula
from tileloom.generators.landscape.probe import Probe, check_fields
from tileloom.generators.landscape.waters import Wetness, wetness_grid
from tileloom.generators.places.layout import Site, Town, lay_town
from tileloom.generators.places.made_land import MADE_LAND_REACH, MadeLand, made_land
from tileloom.generators.places.pins import (
    MAX_PINS,
    MarkerKind,
    Radius,
    TownPin,
    check_pins,
)
from tileloom.generators.places.shires import (
    FURTHEST_PREVIEW,
    MARGIN,
    Going,
    Prospect,
    Survey,
    covered,
    inside,
    over_squares,
    shire_at,
    shire_corner,
    shire_plan,
    shire_rect,
)
from tileloom.generators.places.sites import choose_site
from tileloom.generators.places.streets import TownPlot

# Up to this stride a preview marks about where towns are, from the fields alone.
_FURTHEST_DOTS = 32


class _Prepared(NamedTuple):
    looks: NDArray[np.int16]
    """For each `TownPlot`, its ground and its surface; -1 leaves the ground as it is."""
    dice: DiscreteNoise
    """The same for the stage and for each of its plans."""


class Towns(Stage):
    """Streets, a square, houses and fields. The plan of its name lists each shire's `Town`s."""

    land: Formula = "elevation > 0"
    """Where the earlier stages leave walkable ground, rivers apart."""
    where: Formula | None = None
    """The part of that land which is fit to build on."""
    fertile: Formula | None = None
    """The part of that which is fit for fields."""
    step: int = pydantic.Field(default=1, ge=1, le=8)
    """Test these only every `step` tiles. It is quicker, but overlooks smaller ponds and rocks."""
    rivers: Name | None = None
    """The name of an earlier `rivers` stage."""
    spacing: int = pydantic.Field(default=256, ge=64, le=1024, multiple_of=8)
    """The side of a shire, which has at most one town."""
    chance: Share = 0.9
    """The share of shires that have a town, if they have room."""
    min_radius: Radius = 14
    max_radius: Radius = 44
    """Small towns are commoner than large ones."""
    thin: Share = 0.15
    """The share of side streets to drop."""
    farmland: Share = 0.5
    """How many fields lie around a town."""
    pins: Sequence[TownPin] = pydantic.Field(default=(), max_length=MAX_PINS)
    """Towns at chosen places. Where there is no land for one, it makes some of `grass`."""
    marker: MarkerKind = "town"

    grass_kind: Name = "grass"
    pavement_kind: Name = "pavement"
    field_kind: Name = "field"
    water_kind: Name = "water"
    lane_kind: Name = "road"
    street_kind: Name = "street"
    main_street_kind: Name = "main_street"
    bridge_kind: Name = "bridge"
    fence_kind: Name = "fence"
    roof_kind: Name = "roof"
    house_wall_kind: Name = "house_wall"
    door_kind: Name = "door"

    writes: ClassVar = ("ground", "surface", "reserved", "markers")

    @pydantic.model_validator(mode="after")
    def _towns_fit(self) -> Self:
        if self.max_radius < self.min_radius:
            problem = f"must be at least min_radius = {self.min_radius}, got {self.max_radius}"
            raise ParameterError("max_radius", problem)
        rects = [pin.site.rect for pin in self.pins]
        for later, rect in enumerate(rects):
            for earlier in range(later):
                if (rect & rects[earlier]).area:
                    problem = f"overlaps pins[{earlier + 1}]; move it, or lower a radius"
                    raise ParameterError(f"pins[{later + 1}]", problem)
        return self

    @property
    def kinds(self) -> Sequence[str]:
        return self.grass_kind, self.pavement_kind, self.field_kind, self.water_kind

    @property
    def surfaces(self) -> Sequence[str]:
        ways = self.lane_kind, self.street_kind, self.main_street_kind, self.bridge_kind
        return *ways, self.fence_kind, self.roof_kind, self.house_wall_kind, self.door_kind

    def prepare(self, context: Context) -> _Prepared:
        check_fields(context, self.land, self.where, self.fertile)
        check_pins(context, self.pins)
        if self.rivers:
            with about("rivers"):
                context.plan(self.rivers)
        looks: dict[TownPlot, tuple[str | None, str | None]] = {
            TownPlot.PATH: (None, self.lane_kind),
            TownPlot.BRIDGE: (None, self.bridge_kind),
            TownPlot.LANE: (None, self.lane_kind),
            TownPlot.STREET: (None, self.street_kind),
            TownPlot.MAIN_STREET: (None, self.main_street_kind),
            TownPlot.SQUARE: (self.pavement_kind, None),
            TownPlot.FOUNTAIN: (self.water_kind, None),
            TownPlot.FIELD: (self.field_kind, None),
            TownPlot.FENCE: (None, self.fence_kind),
            TownPlot.ROOF: (None, self.roof_kind),
            TownPlot.WALL: (None, self.house_wall_kind),
            TownPlot.DOOR: (None, self.door_kind),
        }
        table = np.zeros((2, len(TownPlot)), dtype=np.int16)
        for plot in TownPlot:
            ground, surface = looks.get(plot, (None, None))
            table[0, plot] = context.kind(ground) if ground else -1
            table[1, plot] = context.surface(surface) if surface else 0
        return _Prepared(table, DiscreteNoise(context.seed))

    def plans(self, context: Context) -> Mapping[str, Plan[Any]]:
        return {
            f"{self.name} made land": shire_plan(self._pins_land, self.spacing, MADE_LAND_REACH),
            f"{self.name} prospect": shire_plan(self._prospect, self.spacing),
            f"{self.name} survey": shire_plan(self._survey_shire, self.spacing),
            self.name: shire_plan(self._towns, self.spacing),
        }

    def apply(self, area: Area) -> None:
        for seen, made, _ in self._made_land(area.context, area.rect):
            ground = area["ground"][seen.within(area.rect)]
            ground[made & ~area.context.kinds.walkable[ground]] = area.kind(self.grass_kind)
        for town in self.towns_in(area.context, area.rect):
            seen = town.rect & area.rect
            plots, index = town.plots[seen.within(town.rect)], seen.within(area.rect)
            ground, surface = area.context.prepared.looks.take(plots, axis=1)
            # Whatever `land` overlooks, such as a sea that was raised since, is filled in.
            built = (plots > TownPlot.YARD.value) & (plots != TownPlot.BRIDGE.value)
            sunk = built & ~area.context.kinds.walkable[area["ground"][index]]
            area["ground"][index][sunk] = area.kind(self.grass_kind)
            np.copyto(area["ground"][index], ground, where=ground >= 0, casting="unsafe")
            np.copyto(area["surface"][index], surface, where=plots > 1, casting="unsafe")
            area["reserved"][index] |= plots != 0
            if seen.contains(town.x, town.y):
                area.add_markers(self.marker, town.x, town.y)
            if len(doors := town.doors[inside(seen, *town.doors.T)]):
                area.add_markers("door", *doors.T)

    def preview(self, area: Area) -> None:
        context, roof = area.context, area.surface(self.roof_kind)
        if area.stride <= FURTHEST_PREVIEW:
            for town in self.towns_in(context, covered(area)):
                rows, cols = np.nonzero(town.plots >= TownPlot.LANE.value)
                plots, x, y = town.plots[rows, cols], cols + town.rect.x, rows + town.rect.y
                for layer, value, shown in (
                    ("ground", area.kind(self.field_kind), plots == TownPlot.FIELD),
                    ("surface", area.surface(self.street_kind), plots <= TownPlot.SQUARE),
                    ("surface", roof, plots >= TownPlot.ROOF),
                ):
                    draw_dots(area, layer, value, x[shown], y[shown])
        elif area.stride <= _FURTHEST_DOTS:
            cols, rows = np.array(list(covered(area).coarse(self.spacing).grown(1).points())).T
            x, y, settled = self.hopes(context, cols, rows)
            settled &= self.suits(context, Probe(x, y)) >= Going.FLAT
            draw_dots(area, "surface", roof, x[settled], y[settled], 16 // area.stride)

    def towns_in(self, context: Context, rect: Rect) -> list[Town]:
        """The towns that touch `rect`."""
        shires = context.plan(self.name).near(rect)
        towns = {(town.x, town.y): town for towns in shires for town in towns}
        return [town for town in towns.values() if (town.rect & rect).area]

    def places(self, context: Context, rect: Rect) -> list[tuple[int, int]]:
        """The stage's markers in `rect`, found without reading a tile."""
        centres = [(town.x, town.y) for town in self.towns_in(context, rect)]
        return [centre for centre in centres if rect.contains(*centre)]

    def suits(self, context: Context, probe: Probe) -> Bytes:
        """The `Going` by the fields alone."""
        land = probe.holds(context, self.land)
        flat = land & probe.holds(context, self.where) if self.where else land
        fertile = flat & probe.holds(context, self.fertile) if self.fertile else flat
        return land.view(np.uint8) * np.uint8(Going.OPEN) + flat + fertile

    def hopes(self, context: Context, col: ArrayLike, row: ArrayLike) -> tuple[Ints, Ints, Mask]:
        """Where each shire's town would stand if the land allowed, and if it is to have one."""
        col, row, size = np.asarray(col), np.asarray(row), self.spacing
        draws = np.arange(3).reshape(-1, *[1] * col.ndim)
        across, down, luck = context.prepared.dice.fractions(col, row, draws)
        left, top = shire_corner(col, row, size)
        x = left + ((0.2 + 0.6 * across) * size).astype(np.int64)
        y = top + ((0.2 + 0.6 * down) * size).astype(np.int64)
        return x, y, luck < self.chance

    def _pins_land(self, context: Context, col: int, row: int) -> list[MadeLand]:
        def is_land(probe: Probe) -> Mask:
            on_map = inside(context.bounds, probe.x, probe.y) if context.bounds else True
            return probe.holds(context, self.land) & on_map

        own = (pin for pin in self.pins if shire_at(pin.x, pin.y, self.spacing) == (col, row))
        return [made for pin in own for made in made_land(pin, context.seed, is_land)]

    def _made_land(self, context: Context, rect: Rect) -> Iterator[MadeLand]:
        """The land that pins make, cut to `rect` and to the map."""
        for shire in context.plan(f"{self.name} made land").near(rect) if self.pins else ():
            for own, mask, going in shire:
                if (seen := own & rect & (context.bounds or rect)).area:
                    yield MadeLand(seen, mask[seen.within(own)], going)

    def _prospect(self, context: Context, col: int, row: int) -> Prospect:
        rect = shire_rect(col, row, self.spacing).grown(MARGIN)
        x, y, settled = self.hopes(context, col, row)
        on_pins_land = any(made.mask.any() for made in self._made_land(context, rect))
        return Prospect(self._land(context, rect), (int(x), int(y)), bool(settled), on_pins_land)

    def _survey_shire(self, context: Context, col: int, row: int) -> Survey:
        return self._survey(context, context.plan(f"{self.name} prospect").region(col, row).land)

    def _land(self, context: Context, rect: Rect) -> Survey:
        """The going by the fields alone."""
        going = self._sampled(context, rect)
        if context.bounds:
            on_map, index = np.zeros_like(going), (context.bounds & rect).within(rect)
            on_map[index] = going[index]
            going = on_map
        return Survey(rect, going)

    def _survey(self, context: Context, land: Survey) -> Survey:
        """The going with rivers and lakes, and with the land that pins make."""
        rect, going = land.rect, land.going.copy()
        if self.rivers and going.any():
            wetness = wetness_grid(context.plan(self.rivers), *rect)
            wet = np.flatnonzero(wetness != 0)
            going.put(wet, np.minimum(going.take(wet), wetness.take(wet) == Wetness.RIVER.value))
        for made in self._made_land(context, rect):
            going[made.rect.within(rect)][made.mask] = made.going
        return Survey(rect, going)

    def _sampled(self, context: Context, rect: Rect) -> Bytes:
        """Each tile takes the worst of the four samples around it."""
        step = self.step
        if step == 1:
            return self.suits(context, Probe.on_grid(rect, 1))
        col, row, cols, rows = rect.coarse(step)
        tiles = Rect(col * step, row * step, cols * step, rows * step)
        samples = self.suits(context, Probe.on_grid(Rect(*tiles[:2], cols + 1, rows + 1), step))
        worst: Bytes = over_squares(np.minimum, samples, 2)
        return worst.repeat(step, axis=1).repeat(step, axis=0)[rect.within(tiles)]

    def _towns(self, context: Context, col: int, row: int) -> list[Town]:
        """The shire's own town, and the pinned ones that touch it. One inside replaces its own."""
        shire = shire_rect(col, row, self.spacing)
        pinned = [
            self._lay(context, self._survey(context, self._land(context, site.rect)), site)
            for site in (pin.site for pin in self.pins)
            if (site.rect & shire.grown(MARGIN)).area
        ]
        prospect: Prospect = context.plan(f"{self.name} prospect").region(col, row)
        if not prospect.settled or any(shire.contains(town.x, town.y) for town in pinned):
            return pinned
        # A town keeps off the border, which is left to the gates.
        whole, room = context.plan(f"{self.name} survey").region(col, row), shire.grown(-MARGIN)
        survey = Survey(room, whole.going[room.within(whole.rect)].copy())
        for town in pinned:
            survey.going[(town.rect & room).within(room)] = Going.BLOCKED
        size = context.rng(col, row).random()
        wish = self.min_radius + int(size * size * (self.max_radius - self.min_radius + 1))
        site = choose_site(survey, prospect.hope, wish, self.min_radius)
        return [self._lay(context, survey, site), *pinned] if site else pinned

    def _lay(self, context: Context, survey: Survey, site: Site) -> Town:
        seed = context.seed.derive(f"town {site.x},{site.y}")
        return lay_town(survey, site, seed, thin=self.thin, fields=self.farmland)
