"""Dungeons, caves, floods, paths, hand-made maps and repair."""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

import tileloom as tl
from sweeps import FAR, Call, Job, Sized

WARREN = {"min_leaf": 3, "max_leaf": 3, "min_room": 1, "loop_chance": 1}
STUBS = {"stub_attempts": 10**6, "max_stubs": 10**6}
LEGEND = {"~": "water", ".": "sand", "v": "grass", "=": "bridge", "+": "door"}


def field(side: int) -> np.ndarray:
    return np.zeros((side, side), dtype=bool)


def rubble(side: int, share: float = 0.3) -> np.ndarray:
    """Random walls, with room to get out of two corners."""
    solid = np.random.default_rng(1).random((side, side)) < share
    solid[:8, :8] = solid[-8:, -8:] = False
    return solid


def snake(side: int) -> np.ndarray:
    """One corridor, up and down every other column."""
    solid = field(side)
    solid[:-1, 1:-1:4] = solid[1:, 3:-1:4] = True
    return solid


def checkers(side: int) -> np.ndarray:
    return np.add.outer(range(side), range(side)) % 2 == 1


def tolls(side: int) -> np.ndarray:
    return 1 + _dice(side, 250)


class Level:
    """A `Carver` as a game would write it."""

    def __init__(self, side: int) -> None:
        self.rows = [bytearray(side) for _ in range(side)]

    def width(self) -> int:
        return len(self.rows[0])

    def height(self) -> int:
        return len(self.rows)

    def open(self, x: int, y: int) -> bool:
        return self.rows[y][x] == 1

    def carve(self, x: int, y: int) -> None:
        self.rows[y][x] = 1


def cases() -> Iterator[Sized | Call]:
    for part in _dungeons, _caves, _floods, _maps:
        yield from part()


def _dungeons() -> Iterator[Sized | Call]:
    def dig(side: int, **settings: object) -> Job:
        return partial(tl.generate_dungeon, side, side, seed="sweep", **settings)

    yield Sized("`generate_dungeon`, a far region", partial(dig, region=(FAR, -FAR), floor=10**9))
    yield Sized("`generate_dungeon`, rooms of one tile, all loops", partial(dig, **WARREN))
    yield Sized("`generate_dungeon`, a million dead ends", partial(dig, **STUBS))
    yield Sized(
        "`generate_dungeon`, 256 tiles wide",
        lambda side: partial(tl.generate_dungeon, 256, side * side // 256, loop_chance=1),
    )
    for member in "rooms", "neighbours", "doors":
        yield Sized(f"`dungeon.{member}`", lambda s, m=member: partial(getattr, dig(s)(), m))
    yield Call("`dungeon.room_at` in 2048²", lambda: partial(dig(2048)().room_at, 1500, 1500))
    yield Sized("`carve_dungeon`, an array", lambda side: partial(tl.carve_dungeon, field(side)))
    yield Sized("`carve_dungeon`, a `Carver`", lambda side: partial(tl.carve_dungeon, Level(side)))
    yield Sized("`dungeon`, with wider bounds", partial(_bounded, "dungeon"))
    for size in 16, 48, 1024:
        yield Sized(f"`Dungeon`, regions of {size}", partial(_read, [tl.Dungeon(region_size=size)]))
    weights = {f"beast {number}": number for number in range(1024)}
    table = tl.SpawnTable(weights=weights, density=1)
    yield Sized("`table.roll`, 1,024 kinds, every tile", lambda s: partial(table.roll, ~field(s)))
    spawns = tl.Spawns(weights=weights, on=["land"])
    yield Sized("`Spawns`, 1,024 kinds", partial(_read, [tl.Terrain(), spawns]))


def _caves() -> Iterator[Sized | Call]:
    yield Sized("`caves`, with wider bounds", partial(_bounded, "caves"), 323)
    stages = [tl.Speckle(), tl.SmoothCaves(steps=64)]
    yield Sized("`Speckle` and `SmoothCaves`, 64 steps", partial(_read, stages))
    flooded = [tl.Biomes(), tl.Speckle(), tl.Pools(field="humidity", below=0.5)]
    yield Sized("`Speckle` and `Pools`", partial(_read, flooded))
    yield Sized("`Speckle` and `JoinPockets`, keeping every pocket", _joined, 323)
    yield Sized("`smooth_caves`", lambda side: partial(tl.smooth_caves, rubble(side, 0.45)))
    for name, walls in ("checkers", checkers), ("nearly all rock", partial(rubble, share=0.999)):
        yield Sized(f"`join_pockets`, {name}", partial(_on, walls, tl.join_pockets, widen=0.5))
    yield Sized("`find_groups`, checkers", partial(_on, checkers, tl.find_groups, diagonal=True))


def _floods() -> Iterator[Sized | Call]:
    for walls in field, rubble, snake:
        name = walls.__name__
        yield Sized(f"`flood_dist`, {name}", partial(_on, walls, tl.flood_dist, source=(0, 0)))
        yield Sized(f"`find_path`, {name}", partial(_across, walls, tl.find_path))
    yield Sized("`flood_dist`, from every open tile", _from_everywhere)
    yield Sized(
        "`flood_dist`, one row", lambda s: partial(tl.flood_dist, field(s).reshape(1, -1), (0, 0))
    )
    bumps = partial(_across, rubble, tl.steps_between, height=partial(_dice, faces=2))
    yield Sized("`steps_between`, heights", bumps)
    yield Sized("`find_path`, costs", partial(_across, rubble, tl.find_path, costs=tolls))
    slanting = partial(_across, field, tl.find_path, costs=tolls, diagonal=True)
    yield Sized("`find_path`, costs, diagonal", slanting)
    yield Sized("`flood_cost`", partial(_on, rubble, tl.flood_cost, source=(0, 0)))
    yield Sized("`reachable`, Python walls and steps", _ask_python, 256)
    for search in tl.steps_between, tl.find_path:
        yield Call(
            f"`{search.__name__}`, 10 steps in 2048²",
            lambda search=search: partial(search, field(2048), (900, 900), (905, 905)),
        )
    yield Call("`neighbors4`", lambda: partial(tl.neighbors4, (FAR, 0)))


def _maps() -> Iterator[Sized | Call]:
    with tempfile.TemporaryDirectory() as folder:
        for form in "txt", "csv", "png":
            yield Sized(f"`Map`, a {form} file", partial(_load_map, Path(folder, f"map.{form}")))
    pairs = [*itertools.product((0, 1), repeat=4), *itertools.product((0, 2), repeat=4)]
    no_diagonals = [pair for pair in pairs if not pair[0] == pair[3] != pair[1] == pair[2]]
    drawable = tl.DrawablePatterns(type="corner", patterns=no_diagonals, parents=[0, 0, 0])
    yield Sized(
        "`repair_terrains`, noise",
        lambda side: partial(tl.repair_terrains, _dice(side, 3), drawable),
    )
    terrains = {"land": 0, "sand": 0, "ice": 0, "water": 1, "mountain": 2}
    becomes = [tl.Kind(name=name) for name in ("land", "water", "mountain")]
    repair = tl.Repair(drawable=drawable, ground_terrains=terrains, becomes=becomes)
    yield Sized("`Terrain` and `Repair`", partial(_read, [tl.Terrain(), repair]))


def _dice(side: int, faces: int) -> np.ndarray:
    return np.random.default_rng(2).integers(0, faces, (side, side), dtype=np.uint8)


def _read(stages: list[tl.Stage], side: int) -> Job:
    return partial(tl.World(stages, "sweep", threads=1).read, FAR, -side // 2, side, side)


def _bounded(preset: str, side: int) -> Job:
    recipe, bounds = tl.load(preset).recipe, (0, 0, side, side)
    return partial(tl.World(recipe, "sweep", bounds=bounds, threads=1).read, *bounds)


def _joined(side: int) -> Job:
    stages, bounds = [tl.Speckle(), tl.JoinPockets(min_pocket=0)], (0, 0, side, side)
    return partial(tl.World(stages, "sweep", bounds=bounds, threads=1).read, *bounds)


def _on(walls: Callable, function: Callable, side: int, **options: object) -> Job:
    return partial(function, walls(side), **options)


def _across(walls: Callable, search: Callable, side: int, **options: object) -> Job:
    """From corner to corner. An option that is a function makes its grid from the side."""
    rules = {name: given(side) if callable(given) else given for name, given in options.items()}
    return partial(search, walls(side), (0, 0), (side - 1, side - 1), **rules)


def _from_everywhere(side: int) -> Job:
    solid = rubble(side)
    return partial(tl.flood_dist, solid, np.argwhere(~solid)[:, ::-1])


def _ask_python(side: int) -> Job:
    rows, goal = rubble(side).tolist(), (side - 1, side - 1)
    return lambda: tl.reachable(
        lambda x, y: rows[y][x], (0, 0), goal, size=(side, side), step=lambda here, there: True
    )


def _load_map(file: Path, side: int) -> Job:
    grid, legend = _dice(side, len(LEGEND)), LEGEND
    if file.suffix == ".png":
        legend = {
            f"#{value:02x}{value:02x}{value:02x}": n for value, n in enumerate(LEGEND.values())
        }
        file.write_bytes(tl.encode_png(np.dstack([grid, grid, grid, grid | 255])))
    else:
        gap = "," if file.suffix == ".csv" else ""
        file.write_text("\n".join(map(gap.join, np.array(list(LEGEND))[grid].tolist())))
    return lambda: tl.World([tl.Map(file=file, legend=legend)], threads=1).read(0, 0, side, side)
