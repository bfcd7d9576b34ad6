"""Lattices, where an area counts nodes, and the blocks and cities built on them."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

import tileloom as tl
from sweeps import FAR, Call, Job, Sized

TINY = {"main_min_span": 24, "main_max_span": 24, "min_span": 8, "max_span": 8}
HUGE = {"main_min_span": 1024, "main_max_span": 1024, "min_span": 128, "max_span": 128}
DENSE = HUGE | {"min_span": 8, "max_span": 8}


def cases() -> Iterator[Sized | Call]:
    yield Sized("`Lattice.fixed`", lambda side: partial(tl.Lattice.fixed, 1, side, side, thin=1))
    yield Sized("`lattice.grow`, far away", lambda s: _grow([tl.Rect(FAR, -FAR, s, s)]))
    yield Sized("`lattice.grow`, one column", lambda s: _grow([tl.Rect(0, 0, 1, s * s)]), 256)
    yield Sized("`lattice.grow`, 4x4 at a time", lambda s: _grow(_square(s).pieces(4, 4)), 128)
    yield Sized("`lattice.edges`, each one's length", _lengths, 128)
    for name, ask in {
        "node": lambda lattice: lattice.node(50, -50),
        "cell": lambda lattice: lattice.cell(1e12, -1e12),
        "cells_around": lambda lattice: lattice.cells_around(1e12, -1e12, 500),
        "lines.pos": lambda lattice: lattice.lines.pos(FAR, 3),
        "node_positions": lambda lattice: lattice.node_positions,
    }.items():
        yield Call(f"`lattice.{name}`", partial(_ask, ask))
    yield Sized("`lines.xs`", lambda side: partial(tl.GridLines("sweep").xs, -FAR, side * side))
    yield Sized("`thinned_links`", lambda side: partial(tl.thinned_links, 1, _square(side), 0.15))
    yield Sized(
        "`cut_blocks`, blocks of 3x3",
        lambda side: partial(
            tl.cut_blocks, "sweep", _square(side), min_span=4, max_span=4, street_width=1
        ),
    )
    for style in "rows", "gardens", "square", "park":
        yield Sized(f"`lay_block`, {style}", partial(_lay, style))
    for name, spans in {"the least spans": TINY, "the greatest": HUGE, "both": DENSE}.items():
        yield Sized(f"`City`, {name}", partial(_city, spans))
    yield Call("`City`, both, the next chunk of a row", _chunks)
    for stride in 2, 4, 8, 32, 256:
        yield Call(f"`preview` of `city`, 256², stride {stride}", partial(_preview, stride))


def _square(side: int) -> tl.Rect:
    return tl.Rect(-side // 2, -side // 2, side, side)


def _grow(pieces: list[tl.Rect]) -> Job:
    lattice = tl.Lattice("sweep", thin=0.1)
    return lambda: [lattice.grow(piece) for piece in pieces]


def _lengths(side: int) -> Job:
    lattice = tl.Lattice.fixed("sweep", side, side)
    return lambda: sum(edge.length for edge in lattice.edges)


def _ask(ask: Callable[[tl.Lattice], object]) -> Job:
    return partial(ask, tl.Lattice.fixed("sweep", 1024, 1024))


def _lay(style: str, side: int) -> Job:
    return partial(tl.lay_block, tl.Xoroshiro128PP("sweep"), side, side, style)


def _city(spans: dict[str, int], side: int) -> Job:
    return partial(tl.World([tl.City(**spans)], "sweep", threads=1).read, FAR, 0, side, side)


def _chunks() -> Job:
    world, columns = tl.World([tl.City(**DENSE)], "sweep", threads=1), itertools.count(0, 64)
    return lambda: world.read(next(columns), 100, 64, 64)


def _preview(stride: int) -> Job:
    world, span = tl.load("city", "sweep", threads=1), 256 * stride
    return lambda: (world.clear_cache(), tl.preview(world, FAR, 0, span, span, size=256))
