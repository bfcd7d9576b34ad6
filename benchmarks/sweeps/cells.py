"""Cells of every size, each modifier, Python modifiers, look-ups and previews."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import tileloom as tl
from sweeps import FAR, Call, Job, Sized

KINDS = ["water", "sand", "grass"]
SHORES = [
    [tl.Fill(kind="grass"), tl.Border(kind="sand")],
    [tl.Fill(kind="grass"), tl.SelectiveBorder(kind="sand", around="grass")],
    [tl.Fill(kind="water"), tl.SelectiveExternalBorder(kind="sand", around="grass")],
]


@tl.modifier(kinds=["water"], reach=0)
def pond(cell: tl.CellView) -> None:
    x, y = cell.coordinates()
    dx, dy = x - cell.origin[0], y - cell.origin[1]
    cell.ground[dx * dx + dy * dy < 12 + 8 * cell.random()] = cell.kind("water")


def cases() -> Iterator[Sized | Call]:
    yield Sized("`Cells` of size 2", partial(_read, SHORES, size=2), 512)
    yield Sized("`Cells` of size 7, fully warped", partial(_read, SHORES, size=7, warp=7))
    yield Sized("`Cells` of size 1,024, fully warped", partial(_read, SHORES, size=1024, warp=1024))
    yield Sized("`Cells`, a lone outbreak 64 steps deep", partial(_read, SHORES, lone=True))
    yield Sized("`Cells`, 16 infections", partial(_read, SHORES, layers=16), 512)
    for name, biome, side in [
        ("`Voronoi` of 256 points", tl.Voronoi(kinds=KINDS, points=256), 512),
        ("`Pattern` of 64 waves", tl.Pattern(kinds=KINDS, waves=64), 1024),
        ("`CropCircle`", tl.CropCircle(kinds=KINDS, wavelength=1), 1024),
        ("64 nested borders", [SHORES[0][0], *[SHORES[1][1]] * 63], 512),
        ("a Python modifier", pond, 512),
    ]:
        yield Sized(f"`Cells`, {name}", partial(_read, [biome], size=20), side)
    yield Sized("`Cells`, a Python modifier, size 5", partial(_read, [pond], size=5), 128)
    yield Sized("`Cells`, a bounded map of 999 cells", partial(_bounded, count=999))
    yield Sized("`island`, with wider bounds", _island)

    yield Sized("`cells.within`", _within)
    yield Call("`cells.at`, the next tile", partial(_look_up, lambda cell: cell, 1))
    yield Call("`cells.at`, a lone tile", partial(_look_up, lambda cell: cell, 10_007))
    for member in "neighbours", "polygon", "tiles", "box", "biomes":
        yield Call(f"`cell.{member}`", partial(_look_up, lambda c, m=member: getattr(c, m), 1))
    yield Call("`cells.by_id`", _by_id)
    for stride in 2, 4, 8, 32, 256:
        yield Call(f"`preview` of `islands`, 256², stride {stride}", partial(_preview, stride))


def _read(biomes: list, side: int, *, lone: bool = False, layers: int = 1, **cells: int) -> Job:
    spread = {"at": [(FAR, 0)], "decay": 1 / 32} if lone else {}
    stage = tl.Cells(infections=[tl.Infection(biomes=biomes, **spread)] * layers, **cells)
    return partial(tl.World([stage], "sweep", threads=1).read, FAR, -side // 2, side, side)


def _bounded(side: int, count: int) -> Job:
    stage = tl.Cells(count=count, infections=[tl.Infection(biomes=SHORES, decay=0.1)])
    bounds = 0, 0, side, side
    return lambda: tl.World([stage], "sweep", bounds=bounds, threads=1).read(*bounds)


def _island(side: int) -> Job:
    """The preset, scaled so that its cells keep their size."""
    (stage,), bounds = tl.load("island").recipe.stages, (1, 1, side, side)
    wider = stage.model_copy(update={"count": side * side // 55})
    return lambda: tl.World([wider], "sweep", bounds=bounds, threads=1).read(*bounds)


def _cells() -> tl.CellMap:
    return tl.cells_of(tl.load("dunes", "sweep", threads=1))


def _within(side: int) -> Job:
    return partial(_cells().within, -FAR, FAR, side, side)


def _look_up(ask: Callable[[tl.Cell], object], step: int) -> Job:
    cells, columns = _cells(), itertools.count(-FAR, step)
    return lambda: ask(cells.at(next(columns), 5))


def _by_id() -> Job:
    cells = _cells()
    return partial(cells.by_id, cells.at(FAR, FAR).id)


def _preview(stride: int) -> Job:
    world, span = tl.load("islands", "sweep", threads=1), 256 * stride
    return lambda: (world.clear_cache(), tl.preview(world, FAR, 0, span, span, size=256))
